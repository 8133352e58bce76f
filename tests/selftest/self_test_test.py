"""The self-test tells which of a software driver's times are right, and the views say so."""

import shutil
import statistics

import support
from self_test_support import PROGRAM, cache_file, doctor, environment, results_in, settle
from support import CACHE_HOME, FRAMELENS, Capture, run

UNITS = (1, 4, 4, 1)
MIXED = "dispatches-and-passes"
MIXED_WORK = (1, 0, 1, 0)  # As the program numbers a dispatch and a pass.


def setUpModule():
    settle()


class Verdicts(support.TestCase):
    """With the stored results of the drivers that the other tests use."""

    def record_mixed(self, api, mode, rounds):
        return self.record(PROGRAM, api, "", rounds, MIXED, env=environment(),
                           flags=["--gpu", mode, "--no-samples", "--no-switches"])

    @staticmethod
    def pieces(capture, view):
        return [row for row in capture.rows(view) if f"[{MIXED} " in row["name"]]

    def error_of(self, capture):
        """The worst piece's, against the same work when it ran alone, by the CPU's clock."""
        lines = [line.split("\t") for line in capture.recording.stdout.splitlines()]
        spans = self.pieces(capture, "gpu-spans")
        errors = []
        for i, work in enumerate(MIXED_WORK):
            reported = [row["duration_ns"] for row in spans if f"[{MIXED} {i}]" in row["name"]]
            alone = [int(line[3]) for line in lines if line[:3] == ["alone", str(work), str(i)]]
            errors.append(min(abs(pick(reported) / pick(alone) - 1)
                              for pick in (min, statistics.median)))
        return max(errors)

    def record_until_right(self, api, mode):
        """A busy machine can spoil a recording, but cannot put a wrong one right."""
        for _ in range(6):
            capture = self.record_mixed(api, mode, 40)
            if self.error_of(capture) <= 0.25:
                return capture
        self.fail(f"a time is off by {self.error_of(capture):.0%}")

    def check_isolated_mixed_work(self, api):
        capture = self.record_until_right(api.lower(), "isolated")
        self.assertEqual([row["reliable"] for row in self.pieces(capture, "gpu")], [True] * 4)
        verdict, units = results_in(cache_file(CACHE_HOME, api))["isolated", "mixed"]
        self.assertEqual(verdict, "truthful")
        for found, truth in zip(units, UNITS):
            self.assertAlmostEqual(found, truth, delta=truth / 4)

    def check_pipelined_mixed_work(self, api):
        capture = self.record_mixed(api, "passes", 3)
        if all(row["reliable"] for row in self.pieces(capture, "gpu")):
            self.record_until_right(api, "passes")
            return
        for view in ("gpu", "gpu-tree", "gpu-spans"):
            with self.subTest(view):
                self.assertEqual({row["reliable"] for row in self.pieces(capture, view)}, {False})
                self.assertRegex("\n".join(capture.report(view)["notes"]),
                                 "the self-test found .* Record with --gpu isolated")
        self.assertIn("use --gpu isolated", capture.summary())

    def test_isolated_vulkan_is_right_and_reliable(self):
        self.check_isolated_mixed_work("Vulkan")

    def test_isolated_opengl_is_right_and_reliable(self):
        self.check_isolated_mixed_work("OpenGL")

    def test_pipelined_vulkan_is_right_or_flagged_in_every_view(self):
        self.check_pipelined_mixed_work("vulkan")

    def test_pipelined_opengl_is_right_or_flagged_in_every_view(self):
        self.check_pipelined_mixed_work("opengl")

    def test_opengl_has_a_verdict_on_every_kind_of_time(self):
        results = results_in(cache_file(CACHE_HOME, "OpenGL"))
        self.assertEqual({check for (_, check), (verdict, _) in results.items()
                          if verdict == "unmeasured"} - {"fragments"}, set())
        self.assertEqual(len(results), 14)

    def test_opengl_is_found_without_a_display(self):
        states = {row["topic"]: row["state"] for row in doctor(DISPLAY="", WAYLAND_DISPLAY="")}
        self.assertEqual(states["opengl"], "ok")

    def test_zink_is_left_to_the_vulkan_driver(self):
        rows = doctor(LIBGL_ALWAYS_SOFTWARE=1, MESA_LOADER_DRIVER_OVERRIDE="zink")
        self.assertRegex({row["topic"]: row["text"] for row in rows}["opengl"], "^zink.*on Vulkan")

    def test_the_doctor_notices_a_preload_that_stays_out(self):
        states = {row["topic"]: row["state"] for row in doctor(FRAMELENS_NO_GL=1)}
        self.assertEqual(states["opengl"], "missing")

    def test_times_inside_a_pass_are_flagged_even_when_isolated(self):
        capture = self.record(PROGRAM, "vulkan", "", 2, "draws", env=environment(),
                              flags=["--gpu", "isolated", "--gpu-counts", "draws"])
        draws = [row for row in capture.rows("gpu") if row["kind"] == "draw"]
        self.assertEqual({row["reliable"] for row in draws}, {False})

    def test_the_doctor_shows_the_ratios_and_the_remedy(self):
        text = "\n".join(f"{row['topic']}: {row['text']}" for row in doctor())
        self.assertRegex(text, "gpu timing: Vulkan on llvmpipe.*record with --gpu isolated")
        self.assertRegex(text, r"--gpu passes: .*WRONG: .*mixed \d")
        self.assertRegex(text, r"--gpu isolated: truthful: [^;]*mixed \d\.\d:\d\.\d:\d\.\d:\d\.\d")

    def test_the_work_is_valid_vulkan(self):
        sequences = ("submits", "passes-on-one-target", "labelled-kinds", "dispatches", "transfers",
                     "labelled-draws")
        done = run(PROGRAM, "vulkan", "", 1, *sequences, env=environment(
            VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation",
            VK_LAYER_ENABLES="VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"))
        self.assertNotIn("Validation ", done.stdout + done.stderr)

    def test_no_graphics_library_is_needed_to_start(self):
        for binary in (FRAMELENS, PROGRAM):
            self.assertNotRegex(run("readelf", "-d", binary).stdout, "libvulkan|libE?GL|libX11")


class Cache(support.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(CACHE_HOME / "framelens", self.folder / "framelens")
        self.file = cache_file(self.folder, "Vulkan")
        self.driver = environment()["VK_ICD_FILENAMES"]

    def record_submits(self, *flags):
        """Only the game is told of the driver. Returns whether its submits are reliable."""
        capture = self.record("env", f"VK_ICD_FILENAMES={self.driver}", PROGRAM, "vulkan", "", 0,
                              flags=["--gpu", "isolated", *flags],
                              env=environment(XDG_CACHE_HOME=self.folder, VK_ICD_FILENAMES="/none"))
        return capture.by("gpu", "kind")["submit"]["reliable"]

    def spoil_the_verdicts(self):
        self.file.write_text(self.file.read_text().replace("truthful", "wrong"))

    def test_a_damaged_file_is_replaced_and_the_next_recording_uses_it(self):
        whole = results_in(self.file).keys()
        self.file.write_bytes(self.file.read_bytes()[:400] + b"\0\xff")
        self.assertIsNone(self.record_submits("--no-self-test"))
        for _ in range(8):
            reliable = self.record_submits()
            if b"\xff" not in self.file.read_bytes() and results_in(self.file).keys() == whole:
                break
        self.assertIs(reliable, True)
        self.assertEqual(results_in(self.file).keys(), whole)

        self.spoil_the_verdicts()
        stored = self.file.read_text()
        self.assertIs(self.record_submits(), False)
        self.assertEqual(self.file.read_text(), stored)

    def test_the_doctor_tests_again_only_when_asked(self):
        self.spoil_the_verdicts()
        stored = self.file.read_text()
        self.assertIn("try another driver", str(doctor(XDG_CACHE_HOME=self.folder)))
        self.assertEqual(self.file.read_text(), stored)
        doctor("--retest", XDG_CACHE_HOME=self.folder)
        self.assertNotEqual(self.file.read_text(), stored)

    def test_a_killed_recorder_leaves_the_stored_results(self):
        recorder = self.start(FRAMELENS, "record", "-o", self.path, "--gpu", "isolated", "--",
                              "vkcube", env=environment(XDG_CACHE_HOME=self.folder))
        capture = Capture(self.path)
        support.wait_until(lambda: capture.has_frames() and capture.rows("gpu"), "GPU work")
        recorder.kill()
        self.assertEqual({row["reliable"] for row in capture.rows("gpu")}, {True})


if __name__ == "__main__":
    support.main()
