"""CPU samples and context switches, on programs with known answers and against perf."""

import os
import re
import shutil
import unittest
from pathlib import Path

import support
from support import SOURCE, program, run

needs_perf_events = unittest.skipUnless(support.has_perf_events(), "the kernel refuses perf events")
PYTHON = ["/usr/bin/python3.11", SOURCE / "tests/programs/python_workload.py", "2"]


def share_beneath(capture, *outermost):
    """The share of samples whose stacks reach one of these functions."""
    roots = [row for row in capture.rows("samples", "--by", "top-down") if row["depth"] == 0]
    return sum(row["total_share"] for row in roots if re.fullmatch("|".join(outermost), row["function"]))


@needs_perf_events
class KnownAnswers(support.TestCase):
    def test_functions_threads_lines_and_trees(self):
        capture = self.record(program("hot_loop"))
        functions = capture.by("samples", "function")
        total = capture.sources()["samples"]["records"]
        self.assertEqual(sum(row["self_samples"] for row in capture.rows("samples")), total)
        self.assertAlmostEqual(functions["heavy"]["self_samples"], 600, delta=90)
        self.assertAlmostEqual(functions["light"]["self_samples"], 200, delta=40)
        self.assertEqual(functions["heavy"]["module"], "hot_loop")
        self.assertAlmostEqual(functions["descend"]["total_samples"], functions["heavy"]["total_samples"], delta=3)
        self.assertTrue(functions["inlined_step"]["inlined"])
        self.assertAlmostEqual(functions["inlined_step"]["total_samples"], 600, delta=90)

        threads = capture.by("samples", "function", "--by", "thread")
        self.assertEqual((threads["heavy"]["thread"], threads["light"]["thread"]), ("hot_loop", "helper"))
        self.assertNotIn("heavy", capture.by("samples", "function", "--thread", "help*"))

        line = capture.rows("samples", "--by", "line")[0]
        self.assertIn("volatile int i", Path(line["file"]).read_text().splitlines()[line["line"] - 1])

        down = [row["function"] for row in capture.rows("samples", "--by", "top-down")]
        self.assertEqual(down[0], "_start")
        self.assertEqual(down[down.index("main"):][:25],
                         ["main", *["descend"] * 21, "heavy", "inlined_step", "burn_ms"])
        up = [row["function"] for row in capture.rows("samples", "--by", "bottom-up")]
        self.assertEqual(up[:4], ["burn_ms", "inlined_step", "heavy", "descend"])

    def test_a_split_debug_file_in_a_folder_of_its_own(self):
        game, debug = self.folder / "game", self.folder / "symbols/game.debug"
        debug.parent.mkdir()
        run("objcopy", "--only-keep-debug", program("hot_loop"), debug)
        run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program("hot_loop"), game)
        self.assertIn("most in game", self.record(game).sources()["symbols"]["detail"])
        capture = self.record(game, flags=["--debug-folder", debug.parent])
        game.unlink()
        debug.unlink()
        self.assertEqual(capture.rows("samples")[0]["function"], "heavy")

    def test_plugins_that_take_each_others_addresses(self):
        plugins = [program("libplugin_first.so"), program("libplugin_second.so")]
        functions = self.record(program("load_plugins"), *plugins).by("samples", "function")
        for name in ("first", "second"):
            self.assertAlmostEqual(functions[f"{name}_work"]["self_samples"], 200, delta=40)
            self.assertEqual(functions[f"{name}_work"]["module"], f"libplugin_{name}.so")

    def test_a_plugin_that_is_copied_over_itself(self):
        live = self.folder / "live.so"
        copies = [f"!sleep 0.6; cp {program(f'libplugin_{name}.so')} {live}" for name in ("first", "second", "first")]
        capture = self.record(program("load_plugins"), *[word for copy in copies for word in (copy, live)])
        functions = capture.by("samples", "function")
        self.assertAlmostEqual(functions["first_work"]["self_samples"], 400, delta=80)
        self.assertAlmostEqual(functions["second_work"]["self_samples"], 200, delta=40)

    def test_file_local_functions_of_one_name(self):
        for name, time_ms in (("a", 300), ("b", 100)):
            (self.folder / f"{name}.c").write_text(
                f'#include "common.h"\nstatic void update(void) {{ burn_ms({time_ms}); }}\n'
                f"void {name}(void) {{ update(); }}\n")
        (self.folder / "main.c").write_text("void a(void), b(void);\nint main(void) { a(); b(); }\n")
        run("cc", "-g", f"-I{SOURCE}/include", f"-I{SOURCE}/tests/programs", "a.c", "b.c", "main.c", cwd=self.folder)
        rows = self.record(self.folder / "a.out").rows("samples", "--top", "2")
        self.assertEqual([(row["function"], Path(row["scope_file"]).name) for row in rows],
                         [("update", "a.c"), ("update", "b.c")])

    def test_stacks_get_past_a_buffer_that_was_never_touched(self):
        capture = self.record(program("big_buffer"))
        self.assertGreater(capture.sources()["samples"]["records"], 400)
        self.assertLess(share_beneath(capture, r"\[incomplete stack\]"), 0.5)

    def test_generated_code(self):
        capture = self.record(program("jit"))
        for path in set(capture.recording.stdout.split()):
            os.unlink(path)
        functions = capture.by("samples", "function")
        for name, samples in (("late", 300), ("first", 200), ("second", 100)):
            self.assertAlmostEqual(functions[f"script:{name}"]["self_samples"], samples, delta=samples / 5)
        self.assertGreater(functions["main"]["total_samples"], 500)

    def test_preempted_or_blocked_and_on_which_core(self):
        capture = self.record(program("waits"))
        for competitor in capture.rows("threads", "--thread", "competitor"):
            self.assertGreater(competitor["running_ns"], 140e6)
            self.assertGreater(competitor["ready_ns"], 50e6)
            self.assertGreater(competitor["preemptions"], 5 * competitor["blocks"])
        [sleeper] = capture.rows("threads", "--thread", "sleeper")
        self.assertAlmostEqual(sleeper["blocks"], 21, delta=1)
        self.assertGreater(sleeper["blocked_ns"], 195e6)
        self.assertEqual({row["cpu"] for row in capture.rows("switches", "--thread", "sleeper")},
                         {int(capture.recording.stdout)})

    def test_a_slow_frame_shows_its_own_cause(self):
        capture = self.record(program("frames"), "busy")
        summary = capture.summary()
        self.assertIn("bound: CPU-bound", summary)
        self.assertIn("(frame 25)", summary)
        self.assertNotIn("load_level", summary)
        self.assertEqual(capture.rows("samples", "--frame", "25")[0]["function"], "hitch")
        self.assertEqual(capture.rows("samples", "--frame", "0")[0]["function"], "load_level")
        self.assertEqual(list(capture.zones("--frame", "25")), ["hitch", "update"])
        self.assertEqual(list(capture.zones("--frame", "1-24")), ["update"])

    def test_a_sleeping_game_is_not_called_cpu_bound(self):
        self.assertIn("bound: waiting", self.record(program("frames"), "idle").summary())

    def test_no_samples(self):
        sources = self.record(program("waits"), flags=["--no-samples"]).sources()
        self.assertEqual((sources["samples"]["state"], sources["samples"]["records"]), ("off", 0))
        self.assertEqual(sources["context-switches"]["state"], "ok")


@needs_perf_events
class Python(support.TestCase):
    def test_stacks_are_whole_also_after_an_exec(self):
        for wrapper in ([], ["env"]):
            capture = self.record(*wrapper, *PYTHON)
            self.assertGreater(capture.sources()["samples"]["records"], 1000)
            self.assertGreaterEqual(share_beneath(capture, "_start"), 0.99)
            # An unwinder that only claimed success would not pass through here.
            self.assertGreaterEqual(capture.by("samples", "function")["Py_BytesMain"]["total_samples"],
                                    0.98 * capture.sources()["samples"]["records"])

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_top_functions_agree_with_perf_on_the_same_run(self):
        data = self.folder / "perf.data"
        capture = self.record("perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", "4000", "-o", data,
                              "--", *PYTHON, flags=["--sample-rate", "3001"])
        report = run("perf", "report", "-i", data, "--stdio", "-n", "--sort", "symbol", "--dsos", "python3.11")
        theirs = {}
        for count, name in re.findall(r"^ +[\d.]+% +(\d+) +\[\.\] (\w+)", report.stdout, re.MULTILINE):
            theirs[name] = theirs.get(name, 0) + int(count)
        ours = {row["function"]: row["self_samples"] for row in capture.rows("samples")
                if row["module"] == "python3.11"}
        self.assertGreater(len(theirs), 20)
        self.assertEqual(next(iter(ours)), next(iter(theirs)))
        for name in list(theirs)[:8]:
            self.assertAlmostEqual(ours[name] / sum(ours.values()), theirs[name] / sum(theirs.values()),
                                   delta=0.03, msg=name)


if __name__ == "__main__":
    support.main()
