"""The Vulkan layer on devices that have more than lavapipe, or less, or that fail."""

import re
import signal

import support
from fake_support import (SET_UP_SUBMITS, WORKLOADS, FakeTest, faking, printed, size_in, sizes_of,
                          spans_of)
from support import FRAMELENS, SOURCE, program, run

DEVICE_LOST = -4
ODD_CLOCK = "bits=36 period=52.083332"


class Queries(FakeTest):
    def check_tangle(self, capture):
        """Each pass and dispatch is there, in order, and each count is right or unknown."""
        self.assert_nothing_lost(capture)
        expected = [(kind, *map(int, numbers))
                    for kind, *numbers in map(str.split, capture.recording.stdout.splitlines())
                    if kind in ("pass", "dispatch")]
        spans = [row for row in capture.rows("gpu-spans") if row["kind"] in ("pass", "dispatch")]
        self.assertEqual([(span["kind"], size_in(span)) for span in spans],
                         [work[:2] for work in expected])
        counted = 0
        for span, (_, size, *counts) in zip(spans, expected):
            truth = dict(zip(("draws", "pixels"), counts)) or {"compute_invocations": 64 * size}
            for name, value in truth.items():
                self.assertIn(span[name], (value, None), f"{name} of {span}")
                counted += name == "pixels" and bool(span[name])
        return counted

    def run_each_workload(self, source, command, *flags):
        text = (SOURCE / "tests/vulkan" / source).read_text()
        names = set(re.findall(r"(?<!#define )\bWORKLOAD\((\w+)\)", text))
        self.assertIn("repeats", names)
        # One never ends, one is a mistake on purpose, and one submits nothing.
        for name in sorted(names - {"idles", "dispatches_after_end", "resets"}):
            with self.subTest(name):
                status = 128 + signal.SIGKILL if name in ("destroys", "crashes") else 0
                capture = self.record_on(ODD_CLOCK, program(command), name, flags=flags,
                                         status=status)
                self.assertNotIn("impossible", capture.sources()["gpu"]["detail"])

    def test_the_timing_workloads(self):
        self.run_each_workload("workloads.cpp", "vulkan_workloads")

    def test_the_drawing_workloads(self):
        self.run_each_workload("draw_workloads.cpp", "vulkan_draws")

    def test_the_drawing_workloads_by_draw(self):
        self.run_each_workload("draw_workloads.cpp", "vulkan_draws", "--gpu-counts", "draws")

    def test_random_tangles(self):
        for seed, flags in enumerate(("", "", "--gpu-counts draws", "--gpu isolated",
                                      "--gpu-counts off")):
            with self.subTest(seed=seed, flags=flags):
                capture = self.workload(ODD_CLOCK, "tangle", seed, flags=flags.split(),
                                        validate=True)
                self.assertEqual(self.check_tangle(capture) > 50, "off" not in flags)

    def test_without_the_barrier_that_a_software_driver_gets(self):
        capture = self.workload("hardware", "tangle", 5, validate=True)
        self.assertNotIn("software", capture.sources()["gpu"]["detail"])
        self.assertGreater(len(spans_of(capture, "pass")), 50)

    def test_batches_that_are_not_timed_still_get_their_resets(self):
        capture = self.workload("", "runs_ahead", 4200)
        source = capture.sources()["gpu"]
        self.assertIn("thousands", source["detail"])
        pixels = [span["pixels"] for span in spans_of(capture, "pass")]
        self.assertEqual(set(pixels), {7})
        self.assertGreaterEqual(len(pixels) + source["lost"], 4200)

    def test_after_the_recorder_has_died(self):
        # The layer learns of it when a ring is full.
        recorder = self.start(FRAMELENS, "record", "-o", self.path, "--no-samples",
                              "--no-self-test", "--ring-size", "32K", "--",
                              program("vulkan_draws"), "outlives", env=faking(""))
        self.assertEqual(recorder.stdout.readline(), "waiting\n")
        recorder.kill()
        recorder.wait()
        recorder.stdin.close()
        self.assertNotIn("fake driver", recorder.stderr.read())
        self.assertIn("checksum", recorder.stdout.read())

    def test_vkcube(self):
        capture = self.record_on(ODD_CLOCK, "vkcube", "--c", 40, "--present_mode", 0, validate=True)
        self.assert_nothing_lost(capture)
        self.assertEqual(sizes_of(capture, "pass"), {500: 40})


class Queues(FakeTest):
    def test_a_thread_on_each_queue(self):
        # The workload's own threads share a buffer, so synchronization is not validated.
        env = {**faking("queues", validate=True), "VK_LAYER_ENABLES": ""}
        capture = self.workload("queues", "queues", env=env)
        submits = spans_of(capture, "submit")
        self.assertEqual({row["name"]: row["count"] for row in capture.rows("gpu")
                          if row["kind"] == "submit" and row["total_ns"] is not None},
                         {"queue 0.0": 20 + SET_UP_SUBMITS, "queue 0.1": 20, "queue 1.0": 20,
                          "queue 1.1": 20})
        self.assertEqual(sizes_of(capture, "dispatch"), dict.fromkeys((1, 2, 3, 4), 20))
        self.assertEqual(sizes_of(capture, "pass"), {1: 20, 2: 20})

        # The fake runs one batch at a time, so the queues' clocks must agree on an order.
        dispatches = spans_of(capture, "dispatch")
        limits = [printed(capture.recording, "before")[0],
                  *(span[edge] for span in dispatches for edge in ("start_ns", "end_ns")),
                  printed(capture.recording, "after")[0]]
        self.assertEqual(limits, sorted(limits))
        queue_names = {span["submit"]: span["name"] for span in submits}
        self.assertEqual({(size_in(span), queue_names[span["submit"]]) for span in dispatches},
                         {(1, "queue 0.0"), (2, "queue 0.1"), (3, "queue 1.0"), (4, "queue 1.1")})
        self.assertEqual(len({(span["queue"], span["tid"]) for span in dispatches}), 4)

        for span in dispatches:
            self.assertEqual(span["compute_invocations"], 64 * size_in(span))
        for span in spans_of(capture, "pass"):
            self.assertEqual(span["pixels"], size_in(span))
        self.assertEqual(len(spans_of(capture, "transfer")), 80 + SET_UP_SUBMITS)

        source = capture.sources()["gpu"]
        self.assertEqual(source["lost"], 40)
        self.assertIn("transfer-only", source["detail"])
        self.assertIn("no timestamps", source["detail"])

    def test_a_buffer_that_moves_between_queues(self):
        capture = self.workload("queues", "moving_buffer")
        self.assert_nothing_lost(capture)
        self.assertIn("several queues", capture.sources()["gpu"]["detail"])
        limits = list(zip(*(printed(capture.recording, name) for name in ("before", "after"))))
        for kind in ("pass", "dispatch"):
            spans = spans_of(capture, kind)
            self.assertEqual([sum(before < span["start_ns"] and span["end_ns"] < after
                                  for span in spans) for before, after in limits], [1] * 10 + [10])
            queues = [span["queue"] for span in spans]
            self.assertNotEqual(queues[0], queues[1])
            self.assertEqual(queues, queues[:2] * 10)
        self.assertEqual([span["pixels"] for span in spans_of(capture, "pass")], [7] * 20)


class Features(FakeTest):
    def test_counts_that_the_device_cannot_give_are_unknown(self):
        for lacks in ("nothing", "precise", "statistics", "precise,statistics"):
            with self.subTest(lacks):
                capture = self.workload(f"lacks={lacks}", "frames", validate=True)
                self.assert_nothing_lost(capture)
                precise, statistics = "precise" not in lacks, "statistics" not in lacks
                rows = {row["kind"]: row for row in capture.rows("gpu")}
                self.assertEqual((rows["pass"]["count"], rows["pass"]["draws"]), (3, 3))
                self.assertEqual(rows["pass"]["pixels"], 21 if precise else None)
                self.assertEqual(rows["pass"]["vertices"], 9 if statistics else None)
                self.assertEqual(rows["dispatch"]["compute_invocations"], 192)
                notes = str(capture.report("gpu-counts")["notes"])
                self.assertEqual("occlusionQueryPrecise" in notes, not precise)
                self.assertEqual("pipelineStatisticsQuery" in notes, not statistics)

    def test_ray_tracing(self):
        capture = self.workload("extensions", "rays")
        self.assert_nothing_lost(capture)
        for command, amounts in (("BuildAccelerationStructures", [500]), ("TraceRays", [1, 600]),
                                 ("TraceRaysIndirect", [700]), ("TraceRaysIndirect2", [800])):
            self.assertEqual(printed(capture.recording, f"vkCmd{command}KHR"), amounts)

        spans = spans_of(capture, "dispatch")
        self.assertEqual(len(spans), 6 * 5)
        build, one_ray, many_rays, indirect, indirect2, compute = (spans[n::6] for n in range(6))
        shader = re.search(r"[0-9a-f]{8}", one_ray[0]["name"])[0]
        for runs, name in ((build, "acceleration structures"), (one_ray, f"{shader} 1x1x1"),
                           (many_rays, f"{shader} 30x10x2"), (indirect, f"{shader} indirect"),
                           (indirect2, f"{shader} indirect"), (compute, "3x1x1")):
            self.assertEqual([name in span["name"] for span in runs], [True] * 5, runs[0])
        self.assertNotIn(shader, compute[0]["name"])
        # The stand-ins are compute work, which must not be counted.
        self.assertEqual([span["compute_invocations"] for span in spans[:6]], [None] * 5 + [192])
        least = min(span["duration_ns"] for span in one_ray)
        for runs in (build, many_rays, indirect, indirect2):
            self.assertGreater(min(span["duration_ns"] for span in runs), least)

    def test_mesh_shaders(self):
        for counting in ("passes", "draws"):
            with self.subTest(counting):
                capture = self.workload("extensions", "meshes", flags=["--gpu-counts", counting])
                self.assert_nothing_lost(capture)
                self.assertEqual({size_in(span): (span["draws"], span["pixels"], span["vertices"])
                                  for span in spans_of(capture, "pass")},
                                 {3: (1, 3, 3), 5: (3, 15, None), 7: (6, 42, None),
                                  9: (2, 18, None)})
                self.assertIn("mesh shaders", capture.sources()["gpu"]["detail"])


class DeviceLoss(FakeTest):
    def lose_at(self, call, number, kept):
        """The first device runs dispatch 1 until it is lost, and the next one dispatch 2."""
        capture = self.workload(f"lose={call}:{number}", "recovers")
        self.assertEqual(printed(capture.recording, call), [DEVICE_LOST])
        self.assertEqual(sizes_of(capture, "dispatch"), {1: kept, 2: 20})
        self.assertGreaterEqual(len(capture.rows("frames")), kept + 19)
        self.assertIn("device was lost", capture.sources()["gpu"]["detail"])
        self.assertIn("device was lost", str(capture.report("summary")))
        return capture.sources()["gpu"]["lost"]

    # Two submits come before the first frame's.
    def test_at_a_submit(self):
        self.assertEqual(self.lose_at("submit", 2 + 12, kept=11), 1)

    def test_at_a_wait(self):
        self.assertEqual(self.lose_at("wait", 2 + 12, kept=11), 1)

    def test_at_a_present(self):
        self.assertEqual(self.lose_at("present", 12, kept=12), 0)

    def test_with_much_in_flight_and_a_game_that_gives_up(self):
        capture = self.record_on("lose=wait:103", WORKLOADS, "runs_ahead", 200, status=1)
        self.assertIn(f"Vulkan error {DEVICE_LOST}", capture.recording.stderr)
        self.assertEqual(sizes_of(capture, "dispatch"), {1: 100})
        self.assertEqual(capture.sources()["gpu"]["lost"], 100)
        self.assertIn("device was lost", capture.sources()["gpu"]["detail"])


class Refusals(FakeTest):
    def test_nothing_can_be_timed(self):
        # The numbers spare the game's own objects, which come first but for its command pool.
        for refusal in ("refuse=vkCreateQueryPool:0", "refuse=vkAllocateMemory:2",
                        "refuse=vkCreateBuffer:1", "refuse=vkMapMemory:1",
                        "refuse_one=vkCreateCommandPool:1"):
            with self.subTest(refusal):
                capture = self.workload(refusal, "frames")
                source = capture.sources()["gpu"]
                self.assertEqual(spans_of(capture, "submit"), [])
                self.assertGreaterEqual(source["lost"], 3 + SET_UP_SUBMITS)
                self.assertIn("no memory", source["detail"])

    def test_memory_runs_out_on_the_way(self):
        capture = self.workload("refuse=vkAllocateMemory:3", "runs_ahead", 400)
        source = capture.sources()["gpu"]
        self.assertIn("no memory", source["detail"])
        kept = len(spans_of(capture, "dispatch"))
        self.assertTrue(0 < kept < 400, kept)
        self.assertGreaterEqual(kept + source["lost"], 400)

    def test_queries_run_out_on_the_way(self):
        # There is a pool for each of the four types of query, but no second one.
        capture = self.workload("refuse=vkCreateQueryPool:4", "frames", 700)
        source = capture.sources()["gpu"]
        self.assertIn("no memory", source["detail"])
        dispatches = spans_of(capture, "dispatch")
        self.assertTrue(0 < len(dispatches) < 2100, len(dispatches))
        self.assertLessEqual({span["compute_invocations"] for span in dispatches}, {64, None})
        # A lost submit counts once, and elsewhere each lost span does.
        frames = len({span["submit"] for span in dispatches})
        self.assertGreaterEqual(source["lost"], max(frames * 700 - len(dispatches), 3 - frames))

    def test_some_types_of_query_are_missing(self):
        # The game makes the second pool.
        for pools in (2, 3, 4):
            with self.subTest(pools):
                capture = self.workload(f"refuse=vkCreateQueryPool:{pools}", "tangle", 1)
                self.assertIn("no memory", capture.sources()["gpu"]["detail"])
                passes = spans_of(capture, "pass")
                self.assertGreater(len(passes), 20)
                for span in passes:
                    one_view = span["draws"] * size_in(span)
                    self.assertIn(span["pixels"], (one_view, 2 * one_view, None))

    def test_no_fence(self):
        capture = self.workload("refuse=vkCreateFence:1", "runs_ahead", 200)
        self.assertEqual(sizes_of(capture, "dispatch"), {1: 200})


class Waits(FakeTest):
    def test_the_layer_adds_none(self):
        def waits(done):
            """Until the game begins to destroy its device."""
            return re.findall(r"^waits in (\w+)$", done.stdout.split("checksum")[0], re.MULTILINE)

        for command, own in (((WORKLOADS, "runs_ahead", 200), 3), ((WORKLOADS, "frames", 200), 5),
                             ((WORKLOADS, "moving_buffer"), 14), ((WORKLOADS, "read_clock"), 4),
                             ((program("vulkan_workloads"), "repeats"), 8)):
            with self.subTest(command[1]):
                plain = waits(run(*command, env=faking("log_waits queues")))
                self.assertEqual(len(plain), own)
                self.assertEqual(waits(self.record_on("log_waits queues", *command).recording),
                                 plain)


if __name__ == "__main__":
    support.main()
