"""The Vulkan layer, on the workloads of workloads.cpp."""

import re
import shutil
import signal
from collections import Counter, namedtuple

import support
from support import BUILD, FRAMELENS, Capture, program, run, wait_until
from vulkan_support import environment, findings, gpu_counts, validating

WORKLOADS = program("vulkan_workloads")
LIBRARY = "lib/framelens/libframelens_vulkan.so"
KILLED = 128 + signal.SIGKILL
SET_UP_SUBMITS = 2  # One to make the image, and one for the checksum.
SUBMIT, PASS, DISPATCH = range(3)

Span = namedtuple("Span", "submit kind start_ns end_ns")


def printed(output, name):
    return [int(value) for value in re.findall(rf"^{name} (\d+)$", output, re.MULTILINE)]


def raw_rows(path, table):
    lines = (line.split("\t") for line in run(program("vulkan_dump_rows"), path).stdout.splitlines())
    return [tuple(map(int, line[1:])) for line in lines if line[0] == table]


def spans_of(path, kind):
    return [Span(*row) for row in raw_rows(path, "span") if row[1] == kind]


def dispatch_counts(capture):
    """By name, without the shader's hash."""
    return {re.sub(r"shader [0-9a-f]{8} ", "", name): count
            for name, count in gpu_counts(capture, "dispatch").items()}


def clears(widths):
    return {f"{width}x1 R8G8B8A8_UNORM": count for width, count in widths.items()}


class LayerTest(support.TestCase):
    def record(self, *command, env=None, **options):
        return super().record(*command, flags=["--no-samples", "--no-self-test"],
                              env=env or environment(), **options)

    def workload(self, name, lost=0, env=None):
        """Records a workload under validation, and checks what must hold for every one."""
        capture = self.record(WORKLOADS, name, env=env or validating())
        self.assertEqual(findings(capture.recording), [])
        plain = run(WORKLOADS, name, env=environment())
        self.assertEqual(printed(capture.recording.stdout, "checksum"),
                         printed(plain.stdout, "checksum"))
        self.assertEqual(capture.sources()["gpu"]["lost"], lost)

        submits = {span.submit: span for span in spans_of(self.path, SUBMIT)}
        self.assertEqual(sorted(submits), sorted(row[0] for row in raw_rows(self.path, "submit")))
        for span in spans_of(self.path, PASS) + spans_of(self.path, DISPATCH):
            self.assertLessEqual(submits[span.submit].start_ns, span.start_ns)
            self.assertLessEqual(span.end_ns, submits[span.submit].end_ns)
        return capture


class Timing(LayerTest):
    def test_every_kind_of_pass(self):
        capture = self.workload("passes")
        self.assertEqual(gpu_counts(capture, "pass"),
                         clears({**dict.fromkeys(range(1, 10), 1), 10: 3}))
        self.assertEqual(gpu_counts(capture, "submit"), {"queue 0.0": 2 + SET_UP_SUBMITS})

    def test_passes_that_cannot_be_timed_are_counted_and_explained(self):
        capture = self.workload("endless_suspension", lost=2)
        self.assertEqual(gpu_counts(capture, "pass"), clears({1: 1}))
        self.assertIn("suspended", str(capture.report("sources")))

    def test_every_kind_of_dispatch(self):
        self.assertEqual(dispatch_counts(self.workload("dispatches")),
                         {"1x1x1": 200, "2x1x1": 2, "3x1x1": 2, "indirect": 2, "4x1x1": 6,
                          "5x1x1": 2})

    def test_the_games_names_and_labels_are_used(self):
        capture = self.workload("names")
        self.assertEqual(gpu_counts(capture, "pass"),
                         {"lighting: 1x1 R8G8B8A8_UNORM": 1, "shadows": 1})
        self.assertEqual(dispatch_counts(capture), {"frame: 1x1x1": 1, "particles": 1})

    def test_each_run_of_a_buffer_has_its_own_times(self):
        output = self.workload("repeats").recording.stdout
        spans = sorted(spans_of(self.path, DISPATCH), key=lambda span: span.start_ns)
        limits = zip(printed(output, "before"), printed(output, "after"))
        self.assertEqual([sum(before < span.start_ns and span.end_ns < after for span in spans)
                          for before, after in limits], [1, 1, 1, 3, 20, 5])
        self.assertEqual(len(spans), 31)
        for earlier, later in zip(spans, spans[1:]):
            self.assertLess(earlier.start_ns, earlier.end_ns)
            self.assertLessEqual(earlier.end_ns, later.start_ns)

    def test_every_kind_of_submit(self):
        capture = self.workload("submits")
        self.assertEqual(dispatch_counts(capture), {"1x1x1": 6, "2x1x1": 2})
        self.assertEqual(gpu_counts(capture, "submit"), {"queue 0.0": 4 + SET_UP_SUBMITS})

    def test_work_that_waits_for_a_later_signal_blocks_nothing(self):
        output = self.workload("wait_before_signal").recording.stdout
        spans = spans_of(self.path, DISPATCH)
        self.assertEqual(len(spans), 30)
        self.assertGreater(min(span.start_ns for span in spans), printed(output, "before")[0])
        self.assertLess(max(span.end_ns for span in spans), printed(output, "after")[0])

    def test_threads_and_devices(self):
        self.assertEqual(dispatch_counts(self.workload("threads")), {"1x1x1": 200})
        self.assertEqual(sorted(raw_rows(self.path, "queue")), [(0, 1), (1, 1)])
        by_queue_and_thread = Counter(row[1:] for row in raw_rows(self.path, "submit"))
        self.assertEqual(sorted(by_queue_and_thread.values()), [1, 2, 50, 50, 50, 50])

    def test_windows_keep_their_numbers(self):
        self.workload("windows")
        self.assertEqual(sorted(raw_rows(self.path, "frame")),
                         [(0, number) for number in range(15)] + [(1, number) for number in range(6)])

    def test_memory_stays_flat(self):
        capture = self.record(WORKLOADS, "memory")
        self.assertEqual(dispatch_counts(capture), {"1x1x1": 3300})
        early, late = printed(capture.recording.stdout, "heap")
        # Keeping one block of queries a round would take 1.5 MB.
        self.assertLess(late - early, 200_000)

    def test_validation_sees_the_layers_commands(self):
        plain = run(WORKLOADS, "dispatches_after_end", env=validating())
        self.assertIn("vkCmdDispatch", plain.stdout)
        self.assertNotIn("vkCmdWriteTimestamp", plain.stdout)
        capture = self.record(WORKLOADS, "dispatches_after_end", env=validating())
        self.assertIn("vkCmdWriteTimestamp", capture.recording.stdout)


class Endings(LayerTest):
    def test_finished_work_is_kept(self):
        for name, status in (("exits", 0), ("destroys", KILLED), ("crashes", KILLED)):
            with self.subTest(name):
                capture = self.record(WORKLOADS, name, status=status)
                self.assertEqual(dispatch_counts(capture), {"1x1x1": 1})
                self.assertEqual(capture.sources()["gpu"]["lost"], 0)

    def test_exit_does_not_wait_for_work_that_cannot_finish(self):
        capture = self.record(WORKLOADS, "exits_blocked")
        self.assertEqual(dispatch_counts(capture), {})
        self.assertEqual(capture.sources()["gpu"]["lost"], 3)

    def start_recording(self, name):
        return self.start(FRAMELENS, "record", "-o", self.path, "--no-samples", "--", WORKLOADS,
                          name, env=environment())

    def test_an_idle_game_is_reported(self):
        self.start_recording("idles")

        def has_dispatch():
            dump = run(program("vulkan_dump_rows"), self.path, status=None).stdout
            return re.search(rf"^span\t\d+\t{DISPATCH}\t", dump, re.MULTILINE)

        wait_until(has_dispatch, "the dispatch")
        self.assertEqual(dispatch_counts(Capture(self.path)), {"1x1x1": 1})

    def test_the_game_outlives_the_recorder(self):
        recorder = self.start_recording("outlives")
        self.assertEqual(recorder.stdout.readline(), "waiting 1\n")
        recorder.kill()
        recorder.wait()
        recorder.stdin.close()
        plain = run(WORKLOADS, "outlives", env=environment())
        self.assertEqual("waiting 1\n" + recorder.stdout.read(), plain.stdout)


class Loading(LayerTest):
    def test_the_library_exports_one_symbol_and_needs_only_libc(self):
        symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", BUILD / LIBRARY)
        self.assertEqual(symbols.stdout.split(), ["vkNegotiateLoaderLayerInterfaceVersion"])
        needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", BUILD / LIBRARY).stdout)
        self.assertEqual(set(needed) - {"ld-linux-x86-64.so.2"}, {"libc.so.6"})

    def test_the_users_own_settings_do_not_keep_it_out(self):
        for settings in ({"XDG_DATA_DIRS": "/usr/share"}, {"XDG_DATA_DIRS": ""},
                         {"VK_LAYER_PATH": str(self.folder)},
                         {"VK_IMPLICIT_LAYER_PATH": str(self.folder)},
                         {"VK_LOADER_LAYERS_DISABLE": "~implicit~"}):
            with self.subTest(settings):
                capture = self.record(WORKLOADS, "exits", env=environment(**settings))
                self.assertEqual(dispatch_counts(capture), {"1x1x1": 1})

    def test_a_moved_install_records_inside_another_recording(self):
        prefix = self.folder / "moved to here"
        for folder in ("lib/framelens", "share/framelens"):
            shutil.copytree(BUILD / folder, prefix / folder)
        (prefix / "bin").mkdir()
        shutil.copy(FRAMELENS, prefix / "bin")
        inner = self.folder / "inner.flens"
        outer = self.record(prefix / "bin/framelens", "record", "-o", inner, "--no-samples", "--",
                            WORKLOADS, "exits")
        self.assertEqual(dispatch_counts(Capture(inner)), {"1x1x1": 1})
        self.assertEqual(dispatch_counts(outer), {"1x1x1": 1})


if __name__ == "__main__":
    support.main()
