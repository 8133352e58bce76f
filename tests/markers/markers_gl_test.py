"""Milestones in OpenGL and OpenGL ES. The game fails if it ends with a GL error."""

import os

import support
from markers_support import (FINISH, ISOLATED, METHODS, MS, POLLED, SCISSOR, SCISSOR_PIXELS,
                             SEEN_LATE, SOFTWARE, TIMESTAMPS, SharedTests, counted, create, frame,
                             render, work)

ANY_SAMPLES_PASSED = 0x8C2F
INVALID_ENUM, INVALID_OPERATION = 0x500, 0x502


class GlMarkers(SharedTests, support.TestCase):
    api = "core"
    polled_doubts = SOFTWARE

    def environment(self, **extra):
        return {**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1", **extra}

    def test_latency_is_the_wait_for_the_first_marker(self):
        for method in METHODS:
            behind_work = [render("draw 256 256 4000"), "submit", frame("mark outside x")]
            played = self.play(create(method, ISOLATED), [frame(work("x", 4000)), behind_work] * 6)
            idle, busy = ([row["latency_ns"] for row in played.rows[first::2]
                           if row["latency_ns"] is not None] for first in (0, 1))
            self.assertGreater(max(busy), 10 * MS)
            self.assertLess(min(idle, default=0), max(busy) / 2)

    def test_only_an_isolated_marker_waits_for_the_work_before_it(self):
        script = ["begin", work("slow", 4000), "do print-gpu-is-idle", FINISH]
        for method in METHODS:
            env = self.environment(LP_NUM_THREADS="1")
            played = self.play(create(method, ISOLATED), [script] * 3, env=env)
            self.assertEqual(played.echoes, [1] * 3)
            self.assertIn(0, played.column("doubts"))
            played = self.play(create(method), [script] * 3, env=env)
            self.assertIn(0, played.echoes)
            self.assertEqual([doubts & SOFTWARE for doubts in played.column("doubts")], [SOFTWARE] * 3)

    def test_a_bracket_finds_the_number_of_samples(self):
        played = self.play(create(), frame(counted("msaa", 0, "msaa"), counted("plain", 0)))
        self.assertEqual(played.column("pixels"), [SCISSOR_PIXELS] * 2)

    def test_es_has_times_but_no_pixels(self):
        for version in ("2.0", "3.2"):
            for method in METHODS:
                played = self.play(create(method, ISOLATED), frame(counted()), api="es",
                                   env=self.environment(MESA_GLES_VERSION_OVERRIDE=version))
                self.assertEqual(played.column("method", "pixels"), [(METHODS[method], None)])
                self.assertGreater(played.rows[0]["since_start_ns"], 0)
                self.assert_problems(played, "OpenGL ES")

    def test_contexts_without_timestamps_are_polled(self):
        without = "-GL_ARB_timer_query -GL_EXT_disjoint_timer_query -GL_ARB_query_buffer_object"
        old = self.environment(MESA_GL_VERSION_OVERRIDE="2.1", MESA_EXTENSION_OVERRIDE=without)
        for api, pixels in (("compatibility", SCISSOR_PIXELS), ("es", None)):
            played = self.play(create(TIMESTAMPS), create(), frame(counted()), api=api, env=old)
            self.assertEqual(played.column("method", "pixels"), [("polled", pixels)])
            self.assertIn("has no timestamps", played.problems[0])

    def test_the_games_occlusion_query_goes_first(self):
        for method in METHODS:
            for target, result in ((0, 2 * SCISSOR_PIXELS), (ANY_SAMPLES_PASSED, 1)):
                played = self.play(create(method), frame(
                    f"do begin-query {target}", counted("within"), render(SCISSOR), "do end-query"),
                    "do print-query", frame(counted("after")))
                self.assertEqual(played.echoes, [result])
                self.assertEqual(played.column("pixels"), [None, SCISSOR_PIXELS])
                self.assertNotIn(None, played.column("since_start_ns"))
                self.assertIn("query of the game's", played.problems[0])

    def test_a_polled_marker_in_the_games_query_has_an_upper_bound(self):
        played = self.play(create(POLLED), frame("do begin-query", "mark outside within",
                                                 "do end-query", work("after", 1000)))
        self.assertEqual(played.column("doubts"), [SEEN_LATE | SOFTWARE] * 2)
        self.assertEqual(played.rows[1]["since_previous_ns"], 0)

    def test_a_query_of_the_games_in_a_bracket_spoils_the_count(self):
        played = self.play(create(), frame("pixels outside 1", "do begin-query", "do end-query",
                                           "do print-error", render(SCISSOR), "end-pixels x"))
        self.assertEqual(played.echoes, [INVALID_OPERATION])
        self.assertEqual(played.column("pixels"), [None])

    def test_the_error_flag_and_the_query_buffer_are_left_alone(self):
        for method in METHODS:
            played = self.play("do bind-query-buffer", "do make-error", create(method),
                               frame(counted()), "do print-error", frame(counted()),
                               "do print-error", "do print-query-buffer-is-bound")
            self.assertEqual(played.echoes, [INVALID_ENUM, 0, 1])
            self.assertEqual(played.column("pixels"), [SCISSOR_PIXELS] * 2)

    def test_an_abandoned_bracket_is_ended(self):
        played = self.play(create(), "begin", "pixels outside 1", frame(counted()))
        self.assertEqual(played.column("pixels"), [SCISSOR_PIXELS])

    def test_a_lost_context_gives_no_results(self):
        for method in METHODS:
            played = self.play(create(method), "begin", "do lose", counted(), FINISH)
            self.assertEqual(played.rows, [])
            self.assert_problems(played, "was lost")

    def test_no_context_and_no_loader(self):
        played = self.play("do no-context", create(), "do no-loader", create())
        self.assert_problems(played, "no OpenGL context", "loader is null")


if __name__ == "__main__":
    support.main()
