"""What is recorded of OpenGL work with known answers."""

import statistics

import gl_support
import support
from gl_support import DESKTOP, ES, FRAMES, SCISSOR, spans, totals


class Work(gl_support.TestCase):
    def test_every_api_has_frames_times_and_zones(self):
        for api, env in [(api, {}) for api in DESKTOP + ES] + [("egl-es2", gl_support.ES_2_ONLY)]:
            with self.subTest(api=api, env=env):
                capture = self.play(api, "plain", env=env)
                frames = capture.rows("frames")
                self.assertEqual([row["gpu_ns"] > 0 for row in frames], [True] * FRAMES)
                pixels = None if api in ES else SCISSOR
                for kind in "submit", "pass":
                    self.assertEqual([row["pixels"] for row in spans(capture, kind)], [pixels] * FRAMES)
                swap = "glXSwapBuffers" if api.startswith("glx") else "eglSwapBuffers"
                self.assertEqual({name: row["count"] for name, row in capture.zones().items()},
                                 {swap: FRAMES, "glCompileShader": 2, "glLinkProgram": 1})
                self.assert_nothing_lost(capture)
                if api in ES:
                    self.assert_says(capture, "Pixels are not counted in OpenGL ES")
                else:
                    self.assertEqual(capture.sources()["gpu"]["state"], "ok")

    @gl_support.on_llvmpipe_only("it needs Mesa's switches")
    def test_without_timer_queries(self):
        for api, env, pixels in (("glx-compat", gl_support.GL_2_ONLY, FRAMES * SCISSOR),
                                 ("egl-es3", gl_support.NO_ES_TIMERS, None)):
            with self.subTest(api):
                capture = self.play(api, "plain", env=env)
                self.assertEqual([row["gpu_ns"] for row in capture.rows("frames")], [None] * FRAMES)
                self.assertEqual(totals(capture, "pass", "count", "total_ns", "pixels"),
                                 {"window": (FRAMES, None, pixels)})
                self.assert_says(capture, "because it has no timestamps")

    def test_swaps_with_damage(self):
        capture = self.play("egl-core", "damage")
        swaps = capture.recording.stdout.split()
        self.assertTrue(swaps)
        self.assertEqual(len(capture.rows("frames")), len(swaps))
        self.assertLessEqual(set(swaps), set(capture.zones()))

    def test_passes_and_groups(self):
        capture = self.play("glx-core", "passes")
        self.assertEqual(totals(capture, "pass", "count", "pixels"),
                         {"shadow map": (FRAMES, FRAMES * 300),
                          "scene: 200x100 RGBA8": (FRAMES, FRAMES * SCISSOR),
                          "frame: window": (FRAMES, FRAMES * 30)})
        self.assertEqual(totals(capture, "label", "pixels", "labels"),
                         {"frame": (FRAMES * (SCISSOR + 330), None), "scene": (FRAMES * SCISSOR, "frame"),
                          "sky": (FRAMES * 10, "frame"), "menu": (FRAMES * 20, "frame")})
        self.assertEqual([(row["pixels"], row["draws"]) for row in spans(capture, "submit")],
                         [(SCISSOR + 330, 5)] * FRAMES)
        for label, inner in zip(spans(capture, "label")[::4], spans(capture, "pass")[2::3]):
            self.assertLessEqual(label["start_ns"], inner["start_ns"])
            self.assertGreaterEqual(label["start_ns"] + label["duration_ns"],
                                    inner["start_ns"] + inner["duration_ns"])

    @gl_support.on_llvmpipe_only("a GPU may time them rightly")
    def test_groups_between_draws_are_not_trusted(self):
        capture = self.record(support.program("gl_workloads"), "glx-core", "passes",
                              env=gl_support.environment())
        reliable = totals(capture, "label", "reliable")
        self.assertEqual((reliable["sky"], reliable["menu"]), ((False,), (False,)))
        self.assertEqual(reliable["scene"], totals(capture, "pass", "reliable")["shadow map"])

    def test_groups_that_outlast_a_frame(self):
        capture = self.play("glx-core", "long-groups")
        pieces = [(row["name"], row["continued"]) for row in spans(capture, "label")]
        for name, later in ("level", FRAMES), ("marker", FRAMES - 1), ("cut", 0):
            self.assertEqual([more for known, more in pieces if known == name], [False] + [True] * later)
        self.assertEqual({name for name, _ in pieces}, {"level", "marker", "cut"})

    def test_framebuffers_are_named_as_they_change(self):
        names = ["64x32 RGBA8", "80x40 RGBA16F", "120x50 SRGBA8 + D24 + S8 x4", "window"]
        passes = spans(self.play("glx-core", "targets"), "pass")
        self.assertEqual([(row["name"], row["pixels"]) for row in passes],
                         list(zip(names, [1, 2, SCISSOR, 3])))
        passes = spans(self.play("egl-es3", "targets"), "pass")
        self.assertEqual([row["name"] for row in passes], names)

    def test_dispatches_and_blits(self):
        capture = self.play("glx-core", "compute")
        self.assertEqual(totals(capture, "dispatch", "count", "pixels"), {"particles": (FRAMES, None)})
        self.assertEqual(totals(capture, "transfer", "count"), {"post: glBlitFramebuffer": (FRAMES,)})
        self.assertEqual([row["pixels"] for row in spans(capture, "submit")], [64] * FRAMES)

    def test_counting_by_draw_or_not_at_all(self):
        capture = self.play("glx-core", "passes", "--gpu-counts", "draws")
        self.assertEqual([row["pixels"] for row in spans(capture, "draw")],
                         [100, 200, SCISSOR, 10, 20] * FRAMES)
        self.assertEqual({row["pixels"] for row in spans(capture, "submit")}, {SCISSOR + 330})
        capture = self.play("glx-core", "passes", "--gpu-counts", "off")
        self.assertEqual({(row["pixels"], row["draws"]) for row in capture.rows("gpu-spans")},
                         {(None, None)})

    def test_isolated_passes_come_out_one_to_four(self):
        ratios = []
        while len(ratios) < 5 and not any(3 < ratio < 5 for ratio in ratios):
            capture = self.play("glx-core", "one-to-four", "--gpu", "isolated",
                                env={"LP_NUM_THREADS": "1"})
            light, heavy = (min(row["duration_ns"] for row in spans(capture, "pass") if row["name"] == name)
                            for name in ("light", "heavy"))
            ratios.append(heavy / light)
        self.assertTrue(3 < ratios[-1] < 5, ratios)

    def test_a_frames_time_is_its_work_and_not_its_idling(self):
        for scenario in "idle-and-busy", "busy-computing":
            with self.subTest(scenario):
                capture = self.play("glx-core", scenario)
                by_cpu = [int(line) for line in capture.recording.stdout.split()]
                shares = [row["gpu_ns"] / taken
                          for row, taken in zip(capture.rows("frames"), by_cpu, strict=True)]
                self.assertLess(statistics.median(shares), 1.02)
                self.assertGreater(max(shares), 0.9)

    def test_a_pause_before_the_swap_is_left_out_once_it_is_known(self):
        for mode in "passes", "isolated":
            with self.subTest(mode):
                capture = self.play("glx-core", "pauses-after-drawing", "--gpu", mode)
                for kind in "submit", "pass":
                    times = [row["duration_ns"] for row in spans(capture, kind)]
                    self.assertEqual(len(times), FRAMES)
                    self.assertLess(statistics.median(times), 50e6)
                self.assertNotIn(" GPU-bound", self.summary().replace("nor GPU-bound", ""))

    def test_a_pause_between_draws_is_doubted_and_is_not_a_busy_gpu(self):
        for mode in "passes", "isolated":
            with self.subTest(mode):
                capture = self.play("glx-core", "pauses-between-draws", "--gpu", mode)
                submits = spans(capture, "submit")[1:]
                if gl_support.ON_HARDWARE and mode == "passes":
                    # Its driver may hold all commands back until the swap, and so leave the pause out.
                    self.assertEqual([row for row in submits if row["duration_ns"] > 50e6
                                      and row["reliable"] is not False], [])
                    continue
                self.assertEqual([row["reliable"] for row in submits], [False] * (FRAMES - 1))
                self.assertIn("waited for the game's next command", str(capture.report("gpu")["notes"]))
                self.assertNotIn("GPU-bound", self.summary())
                self.assertRegex(self.summary(), r"GPU busy (\d+% to|at least) \d+%")

    def test_slow_work_is_not_taken_for_a_pause(self):
        for scenario in "one-to-four", "busy-computing":
            for mode in "passes", "isolated":
                with self.subTest(scenario=scenario, mode=mode):
                    submits = spans(self.play("glx-core", scenario, "--gpu", mode), "submit")
                    self.assertLess([row["reliable"] for row in submits].count(False), len(submits) / 4)

    def summary(self):
        return " ".join(support.run(support.FRAMELENS, "report", self.path).stdout.split())

    def test_a_transfer_does_not_hold_the_pause_after_it(self):
        transfers = spans(self.play("glx-core", "loading"), "transfer")
        self.assertEqual(len(transfers), 5)
        self.assertLess(min(row["duration_ns"] for row in transfers), 100e6)

    @gl_support.on_llvmpipe_only("a GPU takes time even for a lone fence")
    def test_only_the_isolated_mode_waits_for_the_gpu(self):
        threaded = {"LP_NUM_THREADS": "1"}
        self.assertGreater(int(self.play("glx-core", "runs-ahead", env=threaded).recording.stdout), 0)
        isolated = self.play("glx-core", "runs-ahead", "--gpu", "isolated", "--gpu-counts", "draws",
                             env=threaded)
        self.assertEqual(int(isolated.recording.stdout), 0)


class Lifetimes(gl_support.TestCase):
    def test_each_window_is_a_series(self):
        for api in "glx-core", "egl-es3":
            capture = self.play(api, "two-windows")
            self.assertEqual(sorted(len(capture.rows("frames", "--series", series)) for series in (0, 1)),
                             [FRAMES, 2 * FRAMES])

    def test_a_new_window_goes_on_with_the_series_of_a_destroyed_one(self):
        for api in "glx-core", "egl-core":
            self.assertEqual(len(self.play(api, "new-windows").rows("frames")), 3 * FRAMES)

    def test_threads_with_contexts_that_never_swap(self):
        for api in "glx-core", "egl-compat":
            capture = self.play(api, "threads")
            self.assertEqual(totals(capture, "pass", "count", "pixels"),
                             {"window": (FRAMES, FRAMES * SCISSOR), "finishes": (4, 400),
                              "flushes": (4, 400), "just ends": (1, 400)})
            self.assertEqual(len(totals(capture, "submit", "count")), 4)
            self.assert_nothing_lost(capture)

    def test_a_context_that_moves_between_threads(self):
        for api in "glx-core", "egl-core":
            capture = self.play(api, "moving-context")
            submits = spans(capture, "submit")
            self.assertEqual([(row["name"], row["pixels"]) for row in submits],
                             [("context 0", SCISSOR)] * FRAMES)
            self.assertEqual(len({row["tid"] for row in submits}), FRAMES)

    def test_a_forked_child_leaves_its_parents_work_alone(self):
        capture = self.play("glx-core", "forks")
        self.assertEqual([row["pixels"] for row in spans(capture, "submit")], [SCISSOR] * FRAMES)

    def test_the_last_results_are_kept(self):
        for api in "glx-core", "egl-compat":
            for scenario in "released-then-destroyed", "destroyed-while-current", "exits":
                with self.subTest(api=api, scenario=scenario):
                    capture = self.play(api, scenario)
                    self.assertEqual(totals(capture, "submit", "pixels"), {"context 0": (SCISSOR,)})
                    self.assert_nothing_lost(capture)

    def test_work_is_finished_before_its_display_closes(self):
        for api in "glx-core", "egl-core":
            capture = self.play(api, "closes-display")
            self.assertEqual(len(capture.rows("frames")), FRAMES)
            self.assertEqual(capture.sources()["gpu"]["lost"], 0)
            self.assertEqual(len(spans(capture, "submit")), FRAMES + 1)

    def test_endless_work_is_cut_into_submits(self):
        capture = self.play("glx-core", "many-draws", "--gpu-counts", "draws", "--on-full", "wait")
        count, pixels = totals(capture, "submit", "count", "pixels")["context 0"]
        self.assertGreater(count, 1)
        self.assertEqual(pixels, 20_000)

    def test_an_exception_passes_through_a_hook(self):
        capture = self.play("glx-core", "throwing-callback")
        self.assertEqual(capture.recording.stdout, "caught\n")
        self.assertEqual(len(capture.rows("frames")), FRAMES)


if __name__ == "__main__":
    support.main()
