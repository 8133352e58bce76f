"""record --functions and --callgraph: what is hooked, what is reported, and what may go wrong."""

import os
import re
import signal
import unittest

import hooks_support
import support
from hooks_support import QUIET, SDK, calls, edges
from support import FRAMELENS, Capture, run

MILLISECOND = 1_000_000


class GameTest(hooks_support.TestCase):
    def setUp(self):
        super().setUp()
        self.game = self.build("game.c", "-O2", "-g", *SDK, "-Wl,-rpath,$ORIGIN/../elsewhere", name="bin/game")


class Reports(GameTest):
    def test_each_frame_has_its_own_calls(self):
        for mode in ("--functions", "--callgraph"):
            capture = self.hooked(self.game, "frames", flags=[mode])
            self.assertEqual(calls(capture, "--frame", 0), {"main": 1, "frames": 1, "repeat": 1, "tiny": 1000})
            for frame in (1, 7, 10):
                self.assertEqual(calls(capture, "--frame", frame),
                                 {"main": 0, "frames": 0, "physics": frame, "nap": frame, "render": 1,
                                  "repeat": frame + 1, "tiny": 10 * frame + 1})
            physics = capture.by("functions", "function")["physics"]
            self.assertEqual((physics["calls"], physics["calls_per_frame"]), (55, 5.5))
            self.assertEqual(physics["total_per_frame_ns"], physics["total_ns"] // 10)
        self.assertEqual(edges(capture, "--frame", 7)["physics", "repeat"], 7)

    def test_times_add_up_and_agree_with_the_frames(self):
        capture = self.hooked(self.game, "frames")
        rows = capture.by("functions", "function")
        nap = rows["nap"]
        self.assertTrue(2 * MILLISECOND <= nap["min_ns"] <= nap["mean_ns"] <= nap["max_ns"], nap)
        self.assertAlmostEqual(nap["mean_ns"] * 55, nap["total_ns"], delta=100)
        self.assertEqual(sum(row["raw_self_ns"] for row in rows.values()), rows["main"]["raw_total_ns"])
        self.assertLess(rows["repeat"]["total_ns"], rows["repeat"]["raw_total_ns"])
        frame = capture.rows("frames")[7]
        self.assertAlmostEqual(capture.by("functions", "function", "--frame", 7)["main"]["raw_total_ns"],
                               frame["duration_ns"], delta=1000)
        # The recorder's sums and the tree, which is made from the spans, are two reckonings.
        tree = capture.by("callgraph", "function", "--by", "top-down")
        for name in ("main", "physics", "nap"):
            self.assertEqual(tree[name]["raw_total_ns"], rows[name]["raw_total_ns"])
            self.assertAlmostEqual(tree[name]["total_ns"], rows[name]["total_ns"], delta=50)
        spans = capture.rows("call-spans", "--function", "nap", "--frame", 7)
        self.assertEqual([row["depth"] for row in spans], [3] * 7)
        self.assertTrue(all(0 < row["start_ns"] - frame["start_ns"] < frame["duration_ns"] for row in spans))

    def test_the_hooks_cost_is_taken_off(self):
        def share_left():
            row = self.hooked(self.game, "flood", 2000, flags=["--functions"]).by("functions", "function")["repeat"]
            return row["total_ns"] / row["raw_total_ns"]
        self.assertLess(min(share_left() for _ in range(5)), 0.5)

    def test_tree_and_callers_and_callees(self):
        capture = self.hooked(self.game, "frames")
        self.assertEqual([(row["depth"], row["function"], row["calls"])
                          for row in capture.rows("callgraph", "--by", "top-down", "--function", "render")],
                         [(0, "render", 10), (1, "repeat", 10), (2, "tiny", 10)])
        found = edges(capture, "--function", "repeat")
        self.assertEqual(found, {("frames", "repeat"): 1, ("physics", "repeat"): 55, ("render", "repeat"): 10,
                                 ("repeat", "tiny"): 1560})
        self.assertEqual(list(found)[-1], ("repeat", "tiny"))

    def test_a_fiber_that_waits_takes_no_time(self):
        capture = self.hooked(self.game, "fibers")
        rows = capture.by("functions", "function")
        naps = [row["raw_duration_ns"] for row in capture.rows("call-spans", "--function", "nap")]
        self.assertGreaterEqual(rows["waiting_fiber"]["raw_total_ns"], naps[1])
        self.assertLess(rows["waiting_fiber"]["raw_self_ns"], naps[0])
        self.assertEqual([row["resumed"] for row in capture.rows("call-spans", "--function", "waiting_fiber")],
                         [False, True])

    def test_a_call_ends_with_its_thread(self):
        rows = self.hooked(self.game, "quit").by("functions", "function")
        self.assertLessEqual(rows["quitter"]["raw_total_ns"], rows["quit"]["raw_self_ns"] + 100 * MILLISECOND)

    def test_threads_wait_for_room_and_lose_nothing(self):
        capture = self.hooked(self.game, "threads", 20_000, flags=["--functions", "--ring-size", "64K"])
        rows = capture.rows("functions", "--by", "thread", "--function", "tiny")
        self.assertEqual([row["calls"] for row in rows], [20_000] * 40)
        self.assertEqual(calls(capture, "--thread", rows[0]["tid"]), {"worker": 1, "repeat": 1, "tiny": 20_000})

    def test_a_summary_does_not_grow_with_the_calls(self):
        sizes = []
        for count in (1000, 10_000_000):
            capture = self.hooked(self.game, "flood", count, flags=["--functions"])
            self.assertEqual(calls(capture)["tiny"], count)
            sizes.append(self.path.stat().st_size)
        self.assertLess(sizes[1], sizes[0] + 10_000)
        self.assertIn("--count-tiny", " ".join(capture.report("functions")["notes"]))
        self.assertIn("record with --callgraph", " ".join(capture.report("callgraph")["notes"]))

    def test_the_summary_fits_a_screen(self):
        self.record(self.game, "frames", flags=["--functions"])
        lines = run(FRAMELENS, "report", self.path).stdout.splitlines()
        self.assertLessEqual(len(lines), 23)
        self.assertRegex("\n".join(lines), r"ms/frame  nap \(self time, 55 calls\)")

    @unittest.skipUnless(support.has_perf_events(), "perf events are refused")
    def test_sampled_stacks_are_whole(self):
        capture = self.record(self.game, "spin", flags=["--functions", "--gpu", "off", "--sample-rate", 4000])
        rows = capture.by("samples", "function")
        in_hooks = sum(row["self_samples"] for row in rows.values() if row["module"] == "libframelens_hooks.so")
        self.assertGreater(in_hooks, 100)
        for name in ("repeat", "middle", "spin", "main"):
            self.assertGreater(rows[name]["total_samples"], 0.97 * in_hooks, name)
        tree = capture.rows("samples", "--by", "top-down")
        path, paths = [], set()
        for row in tree:
            path[row["depth"]:] = [row["function"]]
            if row["function"] in ("repeat", "tiny"):
                paths.add(tuple(path[path.index("main"):]))
        self.assertLessEqual(paths, {("main", "spin", "middle", "repeat"), ("main", "spin", "middle", "repeat", "tiny")})
        self.assertNotIn("[jit]", {row["module"] for row in rows.values()})


class Choices(GameTest):
    def test_a_glob_chooses_what_is_hooked(self):
        capture = self.hooked(self.game, "frames", flags=["--functions=re*", "--functions=nap",
                                                          "--exclude-function", "render"])
        self.assertEqual(calls(capture), {"repeat": 66, "nap": 55})
        unhooked = capture.rows("unhooked")
        reasons = {row["function"] or row["module"]: row["reason"] for row in unhooked}
        self.assertEqual([reasons[name] for name in ("render", "physics", "_start", "libc.so.6")],
                         ["excluded", "not-chosen", "not-an-entry", "module-not-chosen"])
        symbols = [line.split() for line in run("nm", "-S", self.game).stdout.splitlines()]
        self.assertEqual({row["function"] for row in unhooked if row["module"] == "game"} | {"repeat", "nap"},
                         {words[3] for words in symbols if len(words) == 4 and words[2] in "tT"})

    def test_a_glob_chooses_the_roots_of_the_call_graph(self):
        capture = self.hooked(self.game, "frames", flags=["--callgraph=phys*"])
        self.assertEqual(edges(capture), {(None, "physics"): 55, ("physics", "nap"): 55,
                                          ("physics", "repeat"): 55, ("repeat", "tiny"): 550})
        self.assertEqual(calls(capture), {"physics": 55, "nap": 55, "repeat": 55, "tiny": 550})

    def test_a_named_root_is_timed_whatever_else_is_only_counted(self):
        capture = self.hooked(self.game, "frames", flags=["--callgraph=physics", "--count-only", "*"])
        self.assertEqual({row["function"]: (row["calls"], row["untimed"]) for row in capture.rows("functions")},
                         {"physics": (55, None), "nap": (55, "count-only"), "repeat": (55, "count-only"),
                          "tiny": (550, "count-only")})
        self.assertEqual(capture.sources()["functions"]["state"], "ok")

    def test_a_root_that_cannot_be_timed_is_warned_of(self):
        source = self.hooked(self.game, "frames", flags=["--callgraph=load", "--callgraph=nap"]).sources()["functions"]
        self.assertEqual(source["state"], "partial")
        self.assertIn("nothing is recorded beneath load, which", source["detail"])
        capture = self.hooked(self.build("entries.c", "-O1"), flags=["--callgraph=one_byte"])
        self.assertRegex(capture.sources()["functions"]["detail"], "beneath one_byte.*unhooked view")

    def test_each_glob_that_matches_nothing_is_warned_of(self):
        plugin = self.build("plugin.c", "-O2", "-shared", "-fPIC", name="elsewhere/libother.so")
        good = ["--functions=plug*", "--callgraph=plugin_run", "--exclude-function=render", "--count-only=tiny",
                "--hook-module=libother*", "--exclude-module=libc.so*"]
        self.assertEqual(self.hooked(self.game, "plugins", plugin, flags=good).sources()["functions"]["state"], "ok")
        flags = [word.split("=")[0] for word in good]
        capture = self.hooked(self.game, "plugins", plugin, flags=[*good, *(f"{flag}=typo" for flag in flags)])
        self.assertEqual(re.findall(r"(--[a-z-]+)[= ]'(.*?)' matches no", capture.sources()["functions"]["detail"]),
                         [(flag, "typo") for flag in flags])

    def test_counting_without_timing(self):
        capture = self.hooked(self.game, "frames", flags=["--callgraph", "--count-tiny", "--count-only", "render"])
        rows = capture.by("functions", "function")
        self.assertEqual({name: (row["calls"], row["untimed"], row["total_ns"]) for name, row in rows.items()
                          if row["untimed"]}, {"tiny": (1560, "tiny", None), "render": (10, "count-only", None)})
        self.assertEqual(edges(capture)["repeat", "tiny"], 1560)

    def test_libraries_from_dlopen(self):
        everything = {"plugin_start": 3, "plugin_run": 6, "plugin_step": 9}
        own = self.build("plugin.c", "-O2", "-shared", "-fPIC", name="bin/libown.so")
        self.build("plugin.c", "-O2", "-shared", "-fPIC", name="elsewhere/libother.so")
        for library, flags, expected in ((own, [], everything), (own, ["--exclude-module", "libown*"], {}),
                                         ("libother.so", [], {}),
                                         ("libother.so", ["--hook-module", "libother.so"], everything),
                                         ("libother.so", ["--hook-module", "*/elsewhere/*"], everything)):
            with self.subTest(library=library, flags=flags):
                capture = self.hooked(self.game, "plugins", library, flags=["--functions", *flags])
                self.assertEqual(calls(capture, "--function", "plugin_*"), expected)

    def test_every_library_with_libc(self):
        capture = self.hooked(self.game, "frames", flags=["--callgraph", "--hook-module", "*"])
        self.assertEqual(edges(capture)["nap", "usleep"], 55)
        self.assertEqual({row["module"] for row in capture.rows("functions")}, {"game", "libc.so.6"})

    def test_a_game_behind_a_script(self):
        capture = self.hooked("sh", "-c", '"$0" flood 5; exec "$0" flood 6', self.game)
        self.assertEqual(calls(capture)["tiny"], 11)
        self.assertEqual(edges(capture)[None, "main"], 2)

    def test_bad_usage(self):
        for words, complaint in ((["--functions", "--pid", os.getpid()], "started here"),
                                 (["--count-tiny", "--", "true"], "add --functions"),
                                 (["--functions", "tiny", "--", "true"], "unexpected argument 'tiny'"),
                                 (["--functions", "--count-only", "", "--", "true"], "give a name")):
            self.assertIn(complaint, run(FRAMELENS, "record", "-o", self.path, *words, status=2).stderr)
        capture = self.record("true", flags=QUIET)
        self.assertIn("--function goes", run(FRAMELENS, "report", self.path, "zones", "--function", "f", status=2).stderr)
        for view in ("functions", "callgraph", "inlines", "unhooked"):
            self.assertIn("record with --functions", capture.report(view)["notes"][0])
        self.assertIn("check the GLOB", self.hooked("true", flags=["--functions=none"]).sources()["functions"]["detail"])


class Trouble(GameTest):
    def test_signals_in_the_middle_of_hooks(self):
        for jumps in ([], ["jump"]):
            capture = self.record(self.game, "storm", *jumps, flags=[*QUIET, "--callgraph", "--ring-size", "256K"])
            rounds, signals = map(int, capture.recording.stdout.split())
            found = calls(capture)
            self.assertEqual((found["on_timer"], found["in_handler"]), (signals, 3 * signals))
            if not jumps:
                self.assertEqual((found["repeat"], found["tiny"]), (rounds, 100 * rounds))
            self.assertEqual({edge for edge in edges(capture) if edge[1] != "on_timer"},
                             {(None, "main"), ("main", "storm"), ("storm", "repeat"), ("repeat", "tiny"),
                              ("on_timer", "in_handler")})
            self.assertEqual(capture.sources()["functions"]["state"], "ok")

    def test_libunwind_that_dlopen_brings_in(self):
        plugin = self.build("throwing_plugin.cpp", "-O2", "-shared", "-fPIC", "-Wl,--no-as-needed",
                            "-l:libunwind.so.8", compiler="g++", name="bin/libthrowing.so")
        for preload, untimed in (("", "libunwind"), ("libgcc_s.so.1", None)):
            capture = self.hooked(self.game, "plugins", plugin, env={**os.environ, "LD_PRELOAD": preload})
            rows = capture.by("functions", "function")
            self.assertEqual((rows["plugin_throw"]["calls"], rows["plugin_throw"]["untimed"]), (6, untimed))
            self.assertIsNone(rows["plugins"]["untimed"])
            self.assertEqual("dlopen brought in libunwind" in capture.summary(), untimed is not None)

    def test_a_killed_game_loses_no_call(self):
        rows = self.record(self.game, "die", flags=["--functions"], status=137).by("functions", "function")
        self.assertEqual((rows["tiny"]["calls"], rows["die"]["unfinished"], rows["die"]["mean_ns"]), (1000, 1, None))

    def test_the_game_outlives_the_recorder(self):
        for flags in ([], ["--duration", "0.3", "--keep-running"]):
            recorder = self.start(FRAMELENS, "record", "-o", self.path, "--callgraph", *QUIET, *flags, "--",
                                  self.game, "steady")
            recorder.stdout.readline()
            self.assertEqual(recorder.stdout.readline(), "1500000\n")
            if flags:
                support.wait_until(lambda: run(FRAMELENS, "validate", self.path, status=None).returncode == 0,
                                   "the capture")
            else:
                recorder.send_signal(signal.SIGKILL)
            self.assertEqual(recorder.communicate("xx", timeout=support.TIMEOUT_S)[0], "1500000\n" * 2)

    def test_threads_without_a_ring_are_counted_as_lost(self):
        capture = self.record(self.game, "no_descriptors", 100, flags=[*QUIET, "--functions"])
        source = capture.sources()["functions"]
        self.assertEqual(source["lost"], 40 * 102)
        self.assertIn("ulimit", source["detail"])

    def test_a_stray_write_harms_neither_side(self):
        capture = self.record(self.game, "scribble", flags=[*QUIET, "--callgraph"])
        self.assertEqual(capture.recording.stdout, "1500000\n")
        self.assertIn("stray write", capture.sources()["functions"]["detail"])
        capture.rows("callgraph")

    def test_a_damaged_capture_gives_what_is_left(self):
        self.hooked(self.game, "flood", 1_000_000)
        content = bytearray(self.path.read_bytes())
        content[len(content) // 2] ^= 1
        self.path.write_bytes(content)
        report = Capture(self.path).report("callgraph")
        self.assertIn("damaged", report["notes"][0])
        self.assertTrue(0 < sum(row["calls"] for row in report["rows"] if row["callee"] == "tiny") < 1_000_000)


class Programs(hooks_support.TestCase):
    def test_every_kind_of_first_instruction(self):
        capture = self.hooked(self.build("entries.c", "-O1"))
        reasons = {row["function"]: row["reason"] for row in capture.rows("unhooked") if row["function"]}
        self.assertEqual(reasons, {"loops_with_call": "loops-to-entry", "counts_down": "immovable",
                                   "entered_late": "jumped-into", "one_byte": "too-short",
                                   "_start": "not-an-entry"})
        printed = {line.split()[0] for line in capture.recording.stdout.splitlines()}
        self.assertEqual(calls(capture), {**{name: 3 for name in printed - set(reasons)},
                                          "main": 1, "untouched": 3, "doubled": 27})

    def test_more_call_sites_than_stubs(self):
        capture = self.hooked(self.build("entries.c", "-O1"), "everywhere", flags=["--functions"])
        self.assertEqual(calls(capture)["untouched"], 270_003)
        self.assertIn("counted but not timed", capture.summary())

    def test_a_static_program_is_said_to_have_no_hooks(self):
        source = self.hooked(self.build("entries.c", "-static")).sources()["functions"]
        self.assertEqual(source["state"], "unavailable")
        self.assertIn("linked dynamically", source["detail"])

    def test_code_without_function_bounds_is_warned_of(self):
        bare = "-fno-asynchronous-unwind-tables"
        for flags, warned in ((["-s", bare], True), (["-s", bare, "-Wl,--export-dynamic-symbol=tiny"], True),
                              (["-s"], False), ([bare], False)):
            with self.subTest(flags=flags):
                source = self.hooked(self.build("game.c", "-O2", *flags, *SDK), "flood", 5).sources()["functions"]
                self.assertEqual("game has no known function bounds" in source["detail"], warned)
                self.assertNotIn("GLOB", source["detail"])

    def test_a_module_with_a_managed_runtime_is_only_counted(self):
        capture = self.hooked(self.build("game.c", "-O2", "-Dnap=mono_jit_init", *SDK), "flood", 5)
        self.assertEqual({row["untimed"] for row in capture.rows("functions")}, {"managed-runtime"})

    def test_with_nongnu_libunwind_calls_are_only_counted(self):
        game = self.build("hazards.cpp", "-std=c++20", "-O2", "-Wl,--no-as-needed", "-l:libunwind.so.8",
                          compiler="g++")
        capture = self.hooked(game, "only")
        self.assertEqual(capture.by("functions", "function")["thrower"]["untimed"], "libunwind")
        self.assertEqual(calls(capture)["thrower"], 4)


if __name__ == "__main__":
    support.main()
