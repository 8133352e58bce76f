"""The commands' contract: help, exit statuses, formats, columns and what happens to files."""

import csv
import io
import json

import support
from support import FRAMELENS, program, run

PROMISED_COLUMNS = {
    "summary": "topic text",
    "sources": "source state records lost",
    "frames": "index start_ns duration_ns gpu_ns",
    "zones": "name count total_ns self_ns",
    "samples": "function module self_samples total_samples",
    "gpu": "kind name count total_ns pixels reliable",
}


class Usage(support.TestCase):
    def test_every_command_has_help_with_an_example(self):
        for command in ([], ["record"], ["report"], ["doctor"], ["validate"]):
            self.assertRegex(run(FRAMELENS, *command, "--help").stdout, r"Examples?:\n  framelens ")
        self.assertRegex(run(FRAMELENS, "--version").stdout, r"^framelens \d+\.\d+\.\d+\n$")

    def test_bad_usage_exits_with_2_and_says_what_is_wrong(self):
        for words, complaint in [
            ("", "name a command"),
            ("recrod", "no command 'recrod'"),
            ("record", "either -- COMMAND or --pid"),
            ("record ./game --fast", "put -- before"),
            ("record --pid 1 -- true", "either"),
            ("record --bogus -- true", "--bogus"),
            ("record --on-full explode -- true", "drop, wait"),
            ("record --duration -1 -- true", "--duration"),
            ("record --duration nan -- true", "--duration"),
            ("record --ring-size 1 -- true", "32K"),
            ("record --debug-folder /no/such -- true", "/no/such"),
            ("report", "FILE"),
            ("report x zonez", "zones"),
            ("report x --format xml", "text, csv, json"),
            ("report x --frame 9-3", "--frame"),
            ("report x --top -1", "--top"),
            ("report x zones --by line", "samples"),
            ("report x --from 2 --to 1", "later"),
        ]:
            with self.subTest(words):
                done = run(FRAMELENS, *words.split(), status=2, cwd=self.folder)
                self.assertIn(complaint, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_doctor_agrees_with_a_recording(self):
        rows = json.loads(run(FRAMELENS, "doctor", "--format", "json").stdout)["rows"]
        states = {row["topic"]: row["state"] for row in rows}
        sampled = self.record(program("hot_loop")).sources()["samples"]["records"] > 0
        self.assertEqual(states["samples"] != "missing", sampled)
        self.assertEqual(states["vulkan"], "ok")
        self.assertIn("gpu timing", states)
        without_driver = run("env", "VK_ICD_FILENAMES=/no/such", "VK_DRIVER_FILES=/no/such", FRAMELENS, "doctor")
        self.assertRegex(without_driver.stdout, r"vulkan +missing .*install")


class OutputFile(support.TestCase):
    def test_a_command_that_cannot_start_costs_no_earlier_capture(self):
        self.record("true")
        before = self.path.read_bytes()
        script = self.folder / "windows.sh"
        script.write_bytes(b"#!/bin/sh\r\ntrue\r\n")
        script.chmod(0o755)
        for command, hint in (("no-such-game", "PATH"), (self.path, "chmod"), (script, "line end")):
            done = run(FRAMELENS, "record", "-o", self.path, "--", command, status=1)
            self.assertRegex(done.stderr, f"cannot run {command}: .*{hint}")
            self.assertEqual(self.path.read_bytes(), before)

    def test_a_place_that_cannot_be_written_stops_it_before_the_game(self):
        precious = self.folder / "save.dat"
        precious.write_text("level 9")
        for path in (self.folder / "no/folder.flens", self.folder, precious):
            done = run(FRAMELENS, "record", "-o", path, "--", "echo", "ran", status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(str(path), done.stderr)
        self.assertEqual(precious.read_text(), "level 9")

    def test_two_recordings_cannot_share_a_file(self):
        self.start_steady()
        self.assertIn("another recording", run(FRAMELENS, "record", "-o", self.path, "--", "true", status=1).stderr)

    def test_the_default_name_keeps_the_capture_before(self):
        for word in ("first", "second"):
            run(FRAMELENS, "record", "--", "true", word, cwd=self.folder)
        self.assertIn("true first", support.Capture(self.folder / "capture.flens.old").summary())
        self.assertIn("true second", support.Capture(self.folder / "capture.flens").summary())


class Reports(support.TestCase):
    def setUp(self):
        super().setUp()
        self.capture = self.record(program("frames"), "busy")

    def test_every_view_has_the_same_rows_in_csv_and_json(self):
        self.assertLessEqual(set(PROMISED_COLUMNS), set(support.view_names()))
        for view in support.view_names():
            with self.subTest(view):
                report = self.capture.report(view)
                self.assertEqual((list(report), report["view"]), (["view", "rows", "notes"], view))
                text = run(FRAMELENS, "report", self.path, view, "--format", "csv").stdout
                heading, *rows = csv.reader(io.StringIO(text))
                self.assertLessEqual(set(PROMISED_COLUMNS.get(view, "").split()), set(heading))
                self.assertEqual(len(rows), len(report["rows"]))
                for fields, row in zip(rows, report["rows"]):
                    self.assertEqual(heading, list(row))
                    for field, value in zip(fields, row.values()):
                        self.assertEqual(field if isinstance(value, str) else json.loads(field or "null"), value)

    def test_record_prints_the_summary_that_report_does(self):
        summary = run(FRAMELENS, "report", self.path).stdout
        self.assertIn(summary, self.capture.recording.stderr)
        self.assertLessEqual(len(summary.splitlines()), 24)

    def test_frames_follow_each_other_and_have_no_gpu_time(self):
        frames = self.capture.rows("frames")
        self.assertEqual(len(frames), 41)
        for before, after in zip(frames, frames[1:]):
            self.assertEqual(before["start_ns"] + before["duration_ns"], after["start_ns"])
        self.assertEqual({row["gpu_ns"] for row in frames}, {None})
        fps = 40e9 / sum(row["duration_ns"] for row in frames[1:])
        self.assertIn(f"{fps:.1f} FPS: 40 frames", self.capture.summary())

    def test_selections(self):
        frames = self.capture.rows("frames")
        self.assertEqual(self.capture.rows("frames", "--top", "3"), frames[:3])
        self.assertEqual(self.capture.rows("frames", "--frame", "7-9"), frames[7:10])
        start, end = ((frames[index]["start_ns"] - frames[0]["start_ns"]) / 1e9 for index in (7, 10))
        self.assertEqual(self.capture.rows("frames", "--from", f"{start:.9f}", "--to", f"{end:.9f}"), frames[7:10])
        for flags, complaint in (("--frame 41", "0 to 40"), ("--thread nobody", "no thread"),
                                 ("--series 1", "no frame series"), ("--from 1h", "end")):
            self.assertIn(complaint, run(FRAMELENS, "report", self.path, *flags.split(), status=1).stderr)

    def test_reads_a_pipe_and_fails_when_the_result_cannot_be_written(self):
        piped = run("sh", "-c", 'cat "$1" | "$0" report /dev/stdin', FRAMELENS, self.path)
        self.assertEqual(piped.stdout, run(FRAMELENS, "report", self.path).stdout)
        run("sh", "-c", '"$0" report "$1" > /dev/full', FRAMELENS, self.path, status=1)


if __name__ == "__main__":
    support.main()
