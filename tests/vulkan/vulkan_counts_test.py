"""Pixels, statistics, labels and transfers, on the workloads of draw_workloads.cpp."""

import csv
import io
import re

import support
from support import FRAMELENS, program, run
from vulkan_support import environment, findings, gpu_counts, on_lavapipe_only, validating

DRAWS = program("vulkan_draws")


def own_lines(done):
    return re.findall(r"^(?:checksum|query) \d+$", done.stdout, re.MULTILINE)


def by_height(capture, *columns):
    """Of each pass, a column's value or a tuple of several."""
    rows = {int(re.search(r"128x(\d+)", row["name"])[1]): tuple(row[name] for name in columns)
            for row in capture.rows("gpu") if row["kind"] == "pass"}
    return {height: values if len(values) > 1 else values[0] for height, values in rows.items()}


def spans(capture, kind, column):
    return [row[column] for row in capture.rows("gpu-spans") if row["kind"] == kind]


def labels(capture):
    return {row["name"]: row for row in capture.rows("gpu") if row["kind"] == "label"}


class CountsTest(support.TestCase):
    def workload(self, name, *flags):
        """Records under validation, and checks that the game's results are its own."""
        capture = self.record(DRAWS, name, flags=["--no-samples", "--no-self-test", *flags],
                              env=validating())
        plain = run(DRAWS, name, env=validating())
        self.assertEqual(findings(plain), [])
        self.assertEqual(findings(capture.recording), [])
        self.assertEqual(own_lines(capture.recording), own_lines(plain))
        self.assertEqual(capture.sources()["gpu"]["lost"], 0)
        return capture

    def in_every_mode(self, name):
        for flags in ([], ["--gpu", "isolated"], ["--gpu-counts", "draws"]):
            yield self.workload(name, *flags)

    def assert_says(self, capture, words):
        self.assertIn(words, " ".join(capture.report("gpu")["notes"]))


class Counts(CountsTest):
    def test_pixels_are_exact_in_every_shape_of_pass(self):
        for capture in self.in_every_mode("shapes"):
            self.assertEqual(by_height(capture, "pixels", "draws", "vertices", "primitives",
                                       "vertex_invocations"),
                             {37: (3737, 1, 3, 1, 3), 2: (202, 1, 3, 1, 3), 3: (303, 2, 6, 2, 6),
                              4: (404, 1, 3, 1, 3), 5: (505, 1, 3, 1, 3), 6: (0, 0, 0, 0, 0)})
            self.assertGreaterEqual(by_height(capture, "fragment_invocations")[37], 3737)
            self.assertEqual(spans(capture, "dispatch", "compute_invocations"), [5 * 64])
            self.assertEqual(spans(capture, "dispatch", "pixels"), [None])
            self.assertEqual(sum(spans(capture, "submit", "pixels")), 101 * (37 + 2 + 3 + 4 + 5))
            self.assertEqual(capture.sources()["gpu"]["state"], "ok")

    def test_dispatches_before_any_graphics_pipeline(self):
        capture = self.workload("early_dispatches")
        direct, indirect = spans(capture, "dispatch", "compute_invocations")
        self.assertEqual(direct, 2 * 3 * 64)
        if indirect is None:
            self.assert_says(capture, "can crash this lavapipe")
        else:
            self.assertEqual(indirect, direct)

    def test_what_the_commands_do_not_tell_is_not_guessed(self):
        capture = self.workload("traps")
        self.assertEqual(by_height(capture, "pixels", "vertices"), {37: (None, 3)})
        self.assert_says(capture, "without attachments")
        skipped, after = spans(capture, "dispatch", "compute_invocations")
        self.assertIsNone(skipped)
        self.assert_says(capture, "conditional dispatches are not counted")
        self.assertEqual(after, 2 * 64)

    def test_a_reset_gives_the_queries_back(self):
        capture = self.record(DRAWS, "resets", flags=["--no-samples", "--no-self-test"],
                              env=environment())
        self.assertEqual(capture.sources()["gpu"]["state"], "ok")

    def test_counting_can_be_turned_off(self):
        capture = self.workload("shapes", "--gpu-counts", "off")
        self.assertEqual(set(by_height(capture, "pixels", "draws", "vertices").values()),
                         {(None, None, None)})
        self.assertEqual(len(by_height(capture, "total_ns")), 6)
        self.assertIn("--gpu-counts", str(capture.report("gpu-counts")["notes"]))

    def test_every_view_of_a_multiview_pass_counts(self):
        for capture in self.in_every_mode("multiview"):
            self.assertEqual(by_height(capture, "count", "pixels"), {1: (2, 1600), 2: (2, 56)})
            self.assertEqual(spans(capture, "label", "pixels"), [20] * 80)

    def test_draws_have_rows_only_on_request(self):
        capture = self.workload("draw_calls")
        self.assertEqual(by_height(capture, "draws", "pixels"), {1: (6, 21), 37: (1, 3737)})
        self.assertEqual(gpu_counts(capture, "draw"), {})

        capture = self.workload("draw_calls", "--gpu-counts", "draws")
        self.assertEqual(sorted(spans(capture, "draw", "pixels")), [1, 2, 3, 4, 5, 6, 3737])
        names = gpu_counts(capture, "draw")
        self.assertEqual(names.pop("terrain"), 1)
        self.assertRegex(str(names), r"^{'shader [0-9a-f]{8} \+ shader [0-9a-f]{8}': 6}$")

    def test_secondaries(self):
        for capture in self.in_every_mode("secondaries"):
            self.assertEqual(by_height(capture, "count", "pixels"),
                             {1: (2, 200), 2: (6, 6 * 202), 3: (1, 303)})
            label = labels(capture)["in a secondary"]
            self.assertEqual((label["count"], label["pixels"]), (4, 200))
            self.assertIsNotNone(label["total_ns"])

    def test_what_a_shared_secondary_draws_is_unknown_and_not_zero(self):
        for capture in self.in_every_mode("shared_secondary"):
            self.assertEqual(by_height(capture, "pixels", "draws"), {1: (None, 2), 2: (202, 1)})
            label = labels(capture)["twice"]
            self.assertEqual((label["count"], label["total_ns"], label["reliable"]), (2, None, None))
            self.assert_says(capture, "without the flag")

    def test_each_run_of_a_buffer_has_its_own_counts(self):
        for capture in self.in_every_mode("repeats"):
            self.assertEqual(spans(capture, "pass", "pixels"), [10, 20, 30, 40, 50])

    def test_the_parts_of_a_suspended_pass_add_up(self):
        for capture in self.in_every_mode("suspended"):
            self.assertEqual(by_height(capture, "count", "pixels"), {1: (1, 303)})
            self.assertEqual({name: (row["pixels"], row["total_ns"] is not None)
                              for name, row in labels(capture).items()},
                             {"whole": (303, True), "first": (101, False), "middle": (101, False),
                              "last": (101, False)})

    def test_the_games_own_queries_are_left_alone(self):
        for capture in self.in_every_mode("own_queries"):
            self.assertEqual(own_lines(capture.recording)[:6],
                             [f"query {count}" for count in (20, 0, 303, 3, 0, 3)])
            self.assertEqual(by_height(capture, "pixels", "vertices"),
                             {1: (None, 9), 2: (4, 6), 3: (None, 3),
                              4: (24, None), 5: (4, 6), 6: (606, None)})
            self.assertEqual(spans(capture, "dispatch", "compute_invocations"), [3 * 64, 6 * 64])
            self.assert_says(capture, "occlusion query of the game's")

    def test_queries_are_still_reset_after_the_recorder_has_died(self):
        recorder = self.start(FRAMELENS, "record", "-o", self.path, "--no-samples", "--ring-size",
                              "32K", "--", DRAWS, "outlives", env=validating())
        self.assertEqual(recorder.stdout.readline(), "waiting\n")
        recorder.kill()
        recorder.wait()
        recorder.stdin.close()
        self.assertEqual("waiting\n" + recorder.stdout.read(),
                         run(DRAWS, "outlives", env=environment()).stdout)


class Labels(CountsTest):
    def test_they_nest_across_buffers_and_submits(self):
        for capture in self.in_every_mode("labels"):
            tree = {(row["labels"], row["name"]): (row["depth"], row["count"], row["pixels"])
                    for row in capture.rows("gpu-tree")
                    if row["kind"] in ("label", "pass") and "level" in f"{row['labels']}{row['name']}"}
            self.assertEqual(tree, {
                (None, "level"): (0, 1, 446),
                ("level", "frame"): (1, 2, 446),
                ("level / frame", "opaque"): (2, 2, 446),
                ("level / frame / opaque", "opaque: 128x1 R8G8B8A8_UNORM"): (3, 2, 42),
                ("level / frame / opaque", "opaque: 128x2 R8G8B8A8_UNORM"): (3, 2, 404),
                ("level / frame / opaque", "trees"): (3, 2, 40),
                ("level / frame", "post"): (2, 2, 0)})
            self.assertEqual(labels(capture)["post"]["compute_invocations"], 2 * 2 * 64)

            rows = capture.rows("gpu-spans")
            for row in (row for row in rows if row["labels"]):
                end_ns = row["start_ns"] + row["duration_ns"]
                self.assertTrue(any(
                    " / ".join(filter(None, (outer["labels"], outer["name"]))) == row["labels"]
                    and outer["submit"] == row["submit"] and outer["start_ns"] <= row["start_ns"]
                    and (end_ns <= outer["start_ns"] + outer["duration_ns"] or row["kind"] == "draw"
                         or row["name"] == "trees")
                    for outer in rows if outer["kind"] == "label"), row)

    def test_odd_text_stays_text(self):
        self.workload("labels")
        output = run(FRAMELENS, "report", self.path, "gpu-tree", "--format", "csv").stdout
        rows = list(csv.DictReader(io.StringIO(output)))
        self.assertEqual([(row["depth"], row["labels"]) for row in rows if row["name"] == "x" * 255],
                         [("1", 'a b, "c" <\ufffd>')])

    def test_labels_that_never_end_do_not_pile_up(self):
        capture = self.workload("unbalanced_labels")
        self.assertEqual(labels(capture)["never ended"]["count"], 200)
        self.assertLess(max(row["depth"] for row in capture.rows("gpu-tree")), 40)
        self.assert_says(capture, "End each label")


class Names(CountsTest):
    def test_objects_lend_their_names(self):
        capture = self.workload("object_names")
        self.assertEqual(gpu_counts(capture, "pass"),
                         {"128x1 minimap": 1, "128x2 albedo": 1, "128x3 cascade 0": 1})
        self.assertEqual(gpu_counts(capture, "transfer")["fill instances"], 1)

    def test_every_kind_of_transfer(self):
        buffer = "buffer of up to 1 MiB"
        self.assertEqual(gpu_counts(self.workload("transfers"), "transfer"), {
            f"copy to {buffer}": 3, f"fill {buffer}": 1, f"update {buffer}": 1,
            "upload to target": 2, "copy to target": 1, "blit to target": 1, "resolve to target": 1,
            "read back source": 2, "read back target": 1, "clear 128x128 R8G8B8A8_UNORM": 3,
            "clear 64x64 R8G8B8A8_UNORM": 1, "read back 64x64 R8G8B8A8_UNORM": 1})


class CpuSide(CountsTest):
    def test_waits_and_compilation_are_zones(self):
        capture = self.workload("own_queries")
        self.assertEqual({name: row["count"] for name, row in capture.zones().items()},
                         {"vkWaitForFences": 6, "vkGetQueryPoolResults": 2,
                          "vkCreateComputePipelines": 1, "vkCreateGraphicsPipelines": 1})

    def test_each_span_knows_its_submit(self):
        capture = self.workload("repeats")
        rows = capture.rows("gpu-spans")
        submits = {row["submit"]: row for row in rows if row["kind"] == "submit"}
        passes = [row for row in rows if row["kind"] == "pass"]
        self.assertEqual([row["submit"] - passes[0]["submit"] for row in passes], [0, 1, 1, 1, 2])
        for row in rows:
            self.assertEqual(row["submitted_ns"], submits[row["submit"]]["submitted_ns"])
            self.assertEqual(row["tid"], capture.rows("processes")[0]["pid"])
            self.assertEqual(row["latency_ns"], row["start_ns"] - row["submitted_ns"])
            self.assertGreater(row["latency_ns"], 0)

    @on_lavapipe_only("it has one heap, and no padding")
    def test_heaps_count_the_games_memory_alone(self):
        (heap,) = self.workload("repeats").rows("counters")
        self.assertEqual(heap["name"], "GPU memory bytes, heap 0 (device)")
        images, buffer = 2 * 4 * (64 * 64 + 128 * 128), 4 * (1024 * 64 + 2 * 64 * 64 + 3)
        self.assertAlmostEqual(heap["max"], images + buffer, delta=4096)
        self.assertEqual((heap["count"], heap["last"]), (6, 0))

    def test_isolation_is_said(self):
        capture = self.workload("shapes", "--gpu", "isolated")
        self.assert_says(capture, "--gpu isolated ran one piece")
        self.assertIn("isolated: they ran one at a time", capture.summary())
        self.assertNotIn("one at a time", self.workload("shapes").summary())


if __name__ == "__main__":
    support.main()
