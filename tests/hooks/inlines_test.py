"""The Inline Weight, from each kind of DWARF."""

import unittest

import hooks_support
import support
from hooks_support import HERE

# Places, containers and weight.
EXPECTED = {"math::blend": (2, 2, 144), "math::outer": (2, 1, 20), "math::inner": (2, 1, 20)}


class Inlines(hooks_support.TestCase):
    def capture(self, *flags, compiler="g++"):
        return self.hooked(self.build("inlined.cpp", "-O2", *flags, compiler=compiler), flags=["--functions"])

    def test_weights(self):
        for compiler in ("g++", "clang++-19"):
            for flags in (["-gdwarf-4"], ["-gdwarf-5"], ["-g", "-flto"]):
                with self.subTest(compiler=compiler, flags=flags):
                    rows = self.capture(*flags, compiler=compiler).rows("inlines")
                    self.assertEqual({row["function"]: (row["inlined_count"], row["containers"], row["weight"])
                                      for row in rows if row["function"].startswith("math::")}, EXPECTED)
                    weights = [row["weight"] for row in rows]
                    self.assertEqual(weights, sorted(weights, reverse=True))
                    self.assertEqual({row["sampled_ns"] for row in rows}, {None})

    def test_sites_and_summary(self):
        capture = self.capture("-g")
        lines = (HERE / "inlined.cpp").read_text().splitlines()
        sites = capture.by("inline-sites", "container", "--function", "math::blend")
        self.assertEqual({name: row["calls"] for name, row in sites.items()}, {"first": 36, "second": 36})
        self.assertIn("In first.", lines[sites["first"]["line"] - 1])
        self.assertEqual([(row["container"], row["via"], row["depth"])
                          for row in capture.rows("inline-sites", "--function", "*inner")],
                         [("twice", "math::outer", 1)] * 2)
        self.assertIn("inlines: math::blend (weight 144, 2 places)", capture.summary())

    def test_without_dwarf_it_says_what_to_do(self):
        capture = self.capture()
        report = capture.report("inlines")
        self.assertEqual(report["rows"], [])
        self.assertIn("build with -g", " ".join(report["notes"]))
        self.assertIn("build with -g", capture.summary())

    @unittest.skipUnless(support.has_perf_events(), "perf events are refused")
    def test_samples_show_where_the_time_really_went(self):
        game = self.build("inlined.cpp", "-O2", "-g", compiler="g++")
        capture = self.record(game, "busy", flags=["--functions", "--gpu", "off"])
        rows = capture.by("inlines", "function")
        self.assertEqual(rows["math::churn"]["weight"], 1)
        in_busy = capture.by("samples", "function")["busy"]["self_samples"]
        self.assertGreater(in_busy, 20)
        self.assertGreater(rows["math::churn"]["samples"], 0.9 * in_busy)
        self.assertEqual(rows["math::churn"]["sampled_ns"], rows["math::churn"]["samples"] * 1_000_000)
        self.assertLess(rows["math::blend"]["samples"], 3)


if __name__ == "__main__":
    support.main()
