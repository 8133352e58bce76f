"""Shaders and pipelines in a capture, and the work that each pipeline did."""

import collections
import os
import signal

from support import FRAMELENS, Capture, TestCase, main, program, run, wait_until
from vulkan_support import environment, findings, on_lavapipe_only, validating

QUIET = ("--no-samples", "--no-switches", "--no-self-test")
USES = {"small": 15, "large": 5, "alone": 10, "mix": 10, "unused": 0}


def code_in(path):
    """For each shader: its size, and how many bytes of it the capture has."""
    sizes, held = {}, collections.Counter()
    for line in run(program("vulkan_dump_rows"), path, "code").stdout.splitlines():
        name, size, piece = line.split("\t")
        sizes[name] = int(size)
        held[name] += int(piece)
    return [(sizes[name], held[name]) for name in sizes]


class PipelinesTest(TestCase):
    def uses(self, *words, flags=(), **options):
        options.setdefault("env", environment())
        return self.record(program("vulkan_pipeline_uses"), *words, flags=(*QUIET, *flags),
                           **options)

    def pipelines(self, capture, *flags):
        return capture.by("pipelines", "name", *flags)

    def test_draws_are_counted_and_time_is_divided_by_them(self):
        for counts in ("passes", "off"):
            capture = self.uses(flags=("--gpu-counts", counts), env=validating())
            self.assertEqual(findings(capture.recording), [])
            rows = self.pipelines(capture)
            self.assertEqual({name: row["uses"] for name, row in rows.items()}, USES)
            self.assertEqual({name: row["time_from"] for name, row in rows.items()},
                             {"small": "draw share", "large": "draw share", "alone": "own passes",
                              "mix": "dispatches", "unused": None})
            work = {row["name"].split(" ")[0]: row for row in capture.rows("gpu")}
            small, large = rows["small"]["total_ns"], rows["large"]["total_ns"]
            self.assertEqual(small + large, work["128x128"]["total_ns"])
            self.assertAlmostEqual(small, 3 * large, delta=20)
            self.assertEqual(rows["alone"]["total_ns"], work["128x64"]["total_ns"])
            self.assertEqual(rows["mix"]["total_ns"], work["mix"]["total_ns"])
            self.assertIs(rows["mix"]["reliable"], work["mix"]["reliable"])
            self.assertIsNone(rows["unused"]["total_ns"])
            self.assertEqual(rows["unused"]["state"], "R8G8B8A8_UNORM blended writing R, 4 samples")

    @on_lavapipe_only("a GPU's draws have reliable times")
    def test_draws_without_reliable_times_are_weighed_by_their_invocations(self):
        rows = self.pipelines(self.uses(flags=("--gpu-counts", "draws")))
        self.assertEqual({name: row["uses"] for name, row in rows.items()}, USES)
        self.assertEqual(rows["large"]["time_from"], "invocation share")
        self.assertGreater(rows["large"]["total_ns"], 20 * rows["small"]["total_ns"])

    def test_state_is_read_only_where_vulkan_says_that_it_counts(self):
        capture = self.record(program("vulkan_pipeline_states"), flags=QUIET, env=environment())
        rows = self.pipelines(capture)
        rest = "2 attributes, 4 bindings"
        self.assertEqual(rows["pass"]["state"], f"R16G16_UNORM, {rest}, 1 constant")
        self.assertEqual(rows["shadow"]["state"], f"D32_SFLOAT, {rest}")
        self.assertEqual(rows["discard"]["state"], f"no rasterisation, {rest}")
        self.assertEqual(rows["linked"]["state"], f"R32G32_SFLOAT, {rest}, 1 constant, linked")
        self.assertEqual(rows["linked"]["shaders"], "lit.vert + lit.frag")
        self.assertEqual(collections.Counter(row["kind"] for row in rows.values()),
                         {"graphics": 17, "compute": 2, "library": 4})
        calls = capture.zones()["vkCreateComputePipelines"]
        self.assertEqual(rows["small sum"]["creation_ns"], rows["large sum"]["creation_ns"])
        self.assertTrue(0 < 2 * rows["small sum"]["creation_ns"] <= 1.01 * calls["total_ns"])
        self.assertEqual(len(code_in(self.path)), 3)

    def test_each_module_is_kept_once_and_whole(self):
        size = 3_000_004
        self.uses("modules", 5, size)
        self.assertEqual([each for each in code_in(self.path) if each[0] > 10_000],
                         [(size, size)] * 5)

    def test_code_can_be_left_out(self):
        capture = self.uses(flags=("--no-shader-code",))
        self.assertEqual(code_in(self.path), [(0, 0)] * 3)
        self.assertEqual(self.pipelines(capture)["small"]["uses"], 15)

    def test_a_stopped_recorder_does_not_hold_up_the_game(self):
        """A limit on the size of files makes the log small, so that it wraps and fills."""
        done = self.folder / "done"
        script = f'echo; read go; ulimit -f 4096; "$0" modules 20 400000 && touch {done}'
        recorder = self.start(FRAMELENS, "record", "-o", self.path, *QUIET, "--ring-size", "1M",
                              "--", "bash", "-c", script, program("vulkan_pipeline_uses"),
                              env=environment())
        recorder.stdout.readline()
        os.kill(recorder.pid, signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        wait_until(done.exists, "the game to end")
        os.kill(recorder.pid, signal.SIGCONT)
        self.assertEqual(recorder.wait(), 0)
        self.assertEqual([each for each in code_in(self.path) if each[0] > 10_000],
                         [(400_000, 400_000)] * 10)
        self.assertIn("shaders or pipelines are missing", str(Capture(self.path).report("pipelines")))

    def test_merging_keeps_one_copy_and_adds_up_the_work(self):
        first, merged = self.folder / "first.flens", self.folder / "merged.flens"
        self.uses()
        self.path.rename(first)
        self.uses()
        run(FRAMELENS, "merge", first, self.path, "-o", merged)
        run(FRAMELENS, "validate", merged)
        self.assertEqual(code_in(merged), code_in(first))
        self.assertEqual({name: (row["uses"], row["creations"])
                          for name, row in self.pipelines(Capture(merged)).items()},
                         {name: (2 * uses, 2) for name, uses in USES.items()})


if __name__ == "__main__":
    main()
