"""The text of `perf script`."""

import collections
import re
import unittest

import support
from exchange.import_support import TestCase
from support import has_perf_events, run

SCRIPT = """# a comment
Render 2 10/11 [001] 5.000001:     250000 cpu-clock:u:
\t    1234 mix+0x4 (inlined)
\t    1234 _ZN4game4drawEi+0x14 (/games/My Game (1)/game)
\t    1100 main+0x20 (/games/My Game (1)/game)

Render 2 10/11 [001] 5.000251:     250000 cpu-clock:u:
\tffffffff81000010 [unknown] ([kernel.kallsyms])
\t    1100 main+0x20 (/games/My Game (1)/game)

            game 10/10 [000] 5.000000500:     250000 cpu-clock:u:      1100 main+0x20 (/games/My Game (1)/game)
            game 10/10 [000] 5.0003: sched:sched_switch: prev_comm=game prev_pid=10
"""


def self_samples(capture):
    counts = collections.Counter()
    for row in capture.rows("samples"):
        counts[row["function"]] += row["self_samples"]
    return +counts


class PerfScript(TestCase):
    def test_stacks_threads_and_events(self):
        for content in (SCRIPT, SCRIPT.replace("\n", "\r\n").encode("utf-16"), SCRIPT.replace("\t", "    ")):
            capture = self.imported(content)
            self.assertEqual({row["function"]: (row["self_samples"], row["total_samples"], row["module"])
                              for row in capture.rows("samples")},
                             {"main": (1, 3, "game"), "game::draw": (1, 1, "game"), "mix": (0, 1, "game"),
                              "[kernel]": (1, 1, "[kernel]")})
            self.assertEqual({(row["thread"], row["pid"], row["tid"]) for row in capture.rows("samples", "--by", "thread")},
                             {("Render 2", 10, 11), ("game", 10, 10)})
            self.assertIn("left out 1 of sched:sched_switch", capture.recording.stderr)

    def test_strange_lines_are_counted(self):
        self.assertIn("1 line, from line 13", self.imported(SCRIPT + "Warning: lost\n").recording.stderr)

    @unittest.skipUnless(has_perf_events(), "the kernel refuses perf events")
    def test_it_agrees_with_perf_report(self):
        data = self.folder / "perf.data"
        for flags in (["-g"], []):
            run("perf", "record", "-N", "-e", "cpu-clock:u", "--user-callchains", *flags, "-o", data, "--", "python3.11-dbg", "-c",
                "sum(len(str(n)) for n in range(400000))")
            report = run("perf", "report", "-i", data, "--stdio", "--no-children", "--no-inline", "-g", "none",
                         "-F", "sample,sym").stdout
            expected = collections.Counter()
            for count, name in re.findall(r"^ +(\d+) +\[.\] (\S+)", report, re.MULTILINE):
                expected[name] += int(count)
            found = self_samples(self.imported(run("perf", "script", "--no-inline", "-i", data).stdout))
            self.assertEqual(found.total(), expected.total())
            named = {name: count for name, count in expected.items() if name.startswith("_Py") and "." not in name}
            self.assertGreater(len(named), 3)
            self.assertEqual({name: found[name] for name in named}, named)

    def test_a_thread_that_looks_like_a_comment_and_an_idle_core(self):
        capture = self.imported("".join(f"{thread} 5.00{time}: cpu-clock:\n\t10 {function} (/game)\n\n" for time, (thread, function)
                                        in enumerate([("main 1/1", "update"), ("#1 worker 1/2", "job"), ("swapper 0/0", "idle")])))
        self.assertEqual({row["function"]: row["total_samples"] for row in capture.rows("samples")}, {"update": 1, "job": 1})
        self.assertIn("left out 1 sample of idle cores", capture.recording.stderr)

    def test_a_real_file(self):
        path = self.real("traces/forks.perf-script.txt")
        leaves = re.findall(r"cpu-clock: \n\t +\w+ (\S+)", path.read_text())
        found = self_samples(self.imported(path))
        self.assertEqual(found.total(), path.read_text().count(" cpu-clock: ") - path.read_text().count("swapper "))
        self.assertEqual(found["gamma"], leaves.count("_Z5gammav"))


if __name__ == "__main__":
    support.main()
