"""Milestones in Vulkan. Its games run under synchronization validation."""

import support
from markers_support import (FINISH, INSIDE_PASS, ISOLATED, METHODS, MS, POLLED, SCISSOR,
                             SCISSOR_PIXELS, SEEN_LATE, TIMESTAMPS, SharedTests, counted, create,
                             frame, render, work)
from vulkan.vulkan_support import environment, findings, validating

COMPUTE_QUEUE, TRANSFER_QUEUE = 2, 4


class VulkanMarkers(SharedTests, support.TestCase):
    api = "vulkan"

    def environment(self):
        return validating()

    def test_validation_is_watching(self):
        with self.assertRaisesRegex(AssertionError, "vkCmdPipelineBarrier"):
            self.play(create(TIMESTAMPS, ISOLATED), "begin", render("mark outside wrong"))

    def test_the_example_game_places_some(self):
        example = support.BUILD / "bin/framelens-example"
        if not example.exists():
            self.skipTest("the example is not built")
        capture = self.record(example, "--frames", 12, env=validating(), flags=["--no-samples"])
        self.assertEqual(findings(capture.recording), [])
        self.assertEqual([(row["frame"], row["name"]) for row in capture.rows("milestones")],
                         [(index, name) for index in range(12) for name in
                          ("sparks moved", "shadows cast", "scene lit", "image ready")])

    def test_the_layer_yields_to_a_bracket(self):
        for method in METHODS:
            played, capture = self.play_recorded(
                create(method), [frame(counted(), render("draw 10 10 1", target="multiview"))] * 3)
            self.assertEqual(played.column("pixels"), [SCISSOR_PIXELS] * 3)
            self.assertEqual(sum(row["count"] for row in capture.rows("gpu")
                                 if row["kind"] == "pass"), 6)

    def test_queries_are_reused_with_no_help_from_the_games_waits(self):
        """An idle queue would hide from validation a hazard between one frame and the next."""
        for method in METHODS:
            running = ["begin", counted(), "end", "submit", "collect", "sleep 10"]
            played = self.play(create(method, frames=2), [running] * 30, "idle", frame(counted()))
            self.assertEqual(set(played.column("pixels")), {SCISSOR_PIXELS})
            self.assertEqual(played.rows[-1]["frame"], 30)

    def test_a_frame_may_span_submits(self):
        for method in METHODS:
            played = self.play(create(method, frames=2), [frame(
                "submit", counted("a"), "submit", "collect", work("b", 1), counted("c"),
                "submit")] * 4)
            self.assertEqual(played.column("name", "pixels"),
                             [("a", SCISSOR_PIXELS), ("b", None), ("c", SCISSOR_PIXELS)] * 4)
            self.assertNotIn(None, played.column("since_start_ns"))
            self.assert_problems(played)

    def test_latency_is_the_wait_for_the_first_marker(self):
        for method in METHODS:
            played = self.play(create(method), [frame("sleep 200", "mark outside x")] * 8)
            known = [row for row in played.rows if row["latency_ns"] is not None]
            self.assertGreaterEqual(min(row["latency_ns"] for row in known), 199 * MS)
            self.assertLess(min(row["since_start_ns"] for row in known), 100 * MS)

    def test_without_calibration_only_the_latency_is_unknown(self):
        played = self.play("do no-calibration", create(), frame(work("sky", 1)))
        self.assertEqual(played.column("latency_ns"), [None])
        self.assertGreater(played.rows[0]["since_start_ns"], 0)

    def test_multiview(self):
        for method in METHODS:
            played = self.play(create(method, milestones=5, frames=1), [frame(
                render("mark multiview a", "pixels multiview 1", SCISSOR, "end-pixels b",
                       "mark multiview no room", target="multiview"), counted("c"))] * 2)
            self.assertEqual(played.column("name", "pixels"),
                             [("a", None), ("b", 2 * SCISSOR_PIXELS), ("c", SCISSOR_PIXELS)] * 2)
            self.assertNotIn(None, played.column("since_start_ns"))
            self.assert_problems(played, "max_milestones", "max_milestones")

    def test_a_polled_marker_in_a_pass_has_an_upper_bound(self):
        played = self.play(create(POLLED), frame(
            render(SCISSOR, "mark inside early", "draw 256 256 1000"), "mark outside pass",
            render("draw 256 256 1000", "mark inside last")))
        early, whole, last = played.rows
        self.assertEqual(early["since_start_ns"], whole["since_start_ns"])
        self.assertGreater(last["since_start_ns"], whole["since_start_ns"])
        self.assertEqual(played.column("doubts"), [INSIDE_PASS | SEEN_LATE] * 3)

    def test_frames_that_are_never_submitted_give_their_queries_back(self):
        dropped = ["begin", counted("dropped"), "end", "do discard"]
        for method in METHODS:
            played = self.play(create(method, frames=2), frame(counted("first")), [dropped] * 5,
                               frame(counted("no slot")), frame(counted("again")))
            timed = [row for row in played.rows if row["since_start_ns"] is not None]
            self.assertEqual([(row["frame"], row["name"], row["pixels"]) for row in timed],
                             [(0, "first", SCISSOR_PIXELS), (7, "again", SCISSOR_PIXELS)])
            self.assertIn("never submitted", " ".join(played.problems))

    def test_a_dropped_buffer_neither_hangs_nor_gives_old_results(self):
        played = self.play(create(TIMESTAMPS, frames=1), frame(counted("old"), counted("old")),
                           frame("submit", counted("middle"), "do discard", counted("after")),
                           frame("do discard", "mark outside no start"),
                           env=environment())
        self.assertEqual(played.column("name", "pixels")[2:],
                         [("middle", None), ("after", SCISSOR_PIXELS)])
        self.assertEqual([time is None for time in played.column("since_start_ns")[2:]],
                         [True, False])
        self.assert_problems(played, "Submit every command buffer", "it was not submitted")

    def test_a_queue_that_stops_for_good(self):
        """That is all that the markers see of a lost device."""
        for method in METHODS:
            played, capture = self.play_recorded(
                create(method, frames=2, wait_us=1000),
                ["begin", counted(), "end", "do discard", "collect"] * 6)
            self.assertEqual(set(played.column("since_start_ns", "pixels")) - {(None, None)}, set())
            self.assertIn("the device is lost", played.problems[-1])
            self.assertEqual(len(capture.rows("milestones")) + capture.sources()["gpu"]["lost"], 6)

    def test_timestamps_wrap(self):
        """With 31 bits they do so every 2.1 s. A second set, with all 64, is the reference."""
        played = self.play(create(TIMESTAMPS), "do valid-bits 31", create(TIMESTAMPS),
                           [frame("submit", "sleep 250", "mark outside x")] * 10)
        pairs = list(zip(played.rows[::2], played.rows[1::2]))
        self.assertEqual(len(pairs), 10)
        for whole, wrapped in pairs:
            if whole["since_start_ns"] < 1500 * MS:
                self.assertAlmostEqual(wrapped["since_start_ns"], whole["since_start_ns"],
                                       delta=200 * MS)

    def test_a_queue_without_timestamps_is_polled(self):
        played = self.play("do valid-bits 0", create(), create(TIMESTAMPS), frame(counted()))
        self.assertEqual(played.column("method", "pixels"), [("polled", SCISSOR_PIXELS)])
        self.assert_problems(played, "has no timestamps")

    def test_without_precise_occlusion_pixels_are_unknown(self):
        for method in METHODS:
            played = self.play("do flags 0", create(method), frame(counted()))
            self.assertEqual(played.column("pixels"), [None])
            self.assertIsNotNone(played.rows[0]["since_start_ns"])
            self.assert_problems(played, "occlusionQueryPrecise")

    def test_queues_that_cannot_draw(self):
        played = self.play(f"do queue-flags {TRANSFER_QUEUE}", create(),
                           f"do queue-flags {COMPUTE_QUEUE}", create(POLLED), create(),
                           frame("pixels outside 1", "end-pixels x"))
        self.assert_problems(played, "transfer-only", "polling needs", "cannot count samples")
        self.assertEqual(played.column("method", "pixels"), [("timestamps", None)])

    def test_bad_devices(self):
        played = self.play("do no-memory", create(), "do family 7", create(), "do no-device",
                           create(), frame(counted()))
        self.assert_problems(played, "no memory", "no such queue family", "FramelensVulkanQueue")
        self.assertEqual(played.rows, [])

    def test_wrong_command_buffers(self):
        played = self.play(create(), "begin", "null-commands 1", "mark outside null", "begin",
                           "null-commands 0", counted("no samples", samples=0), FINISH,
                           "begin", "pixels outside 1", "do discard", "end-pixels elsewhere")
        self.assertEqual(played.column("name", "pixels"), [("no samples", None)])
        self.assert_problems(played, "buffer was null", "buffer was null", "number of samples",
                             "in which the bracket began")


if __name__ == "__main__":
    support.main()
