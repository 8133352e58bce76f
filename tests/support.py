"""What the end-to-end tests share: running the built command, and reading its reports."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FRAMELENS_BUILD", SOURCE / "build/release"))
FRAMELENS = BUILD / "bin/framelens"
SANITIZED = bool(os.environ.get("FRAMELENS_SANITIZE"))
TIMEOUT_S = 240


def program(name):
    """A program built from tests/programs."""
    return BUILD / "tests/programs" / name


def run(*command, status=0, **options):
    """Runs a command to its end, and checks its exit status unless `status` is None."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8",
                          errors="replace", timeout=TIMEOUT_S, **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{done.args} exited with {done.returncode}, not {status}\n"
                             f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}")
    return done


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)


class Capture:
    def __init__(self, path, recording=None):
        self.path = path
        self.recording = recording

    def report(self, view, *flags):
        done = run(FRAMELENS, "report", self.path, view, "--format", "json", *flags)
        return json.loads(done.stdout)

    def rows(self, view, *flags):
        return self.report(view, *flags)["rows"]

    def by(self, view, column, *flags):
        return {row[column]: row for row in self.rows(view, *flags)}

    def zones(self, *flags):
        return self.by("zones", "name", *flags)

    def sources(self):
        return self.by("sources", "source")

    def summary(self):
        return "\n".join(f"{row['topic']}: {row['text']}" for row in self.rows("summary"))


class TestCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="framelens-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "test.flens"

    def record(self, *command, flags=(), status=0, **options):
        """Records a command, and checks that the file obeys the format."""
        done = run(FRAMELENS, "record", "-o", self.path, *flags, "--", *command, status=status,
                   **options)
        run(FRAMELENS, "validate", self.path)
        return Capture(self.path, done)

    def start(self, *command, **options):
        """Starts a command in a process group of its own, which ends with the test."""
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   encoding="utf-8", start_new_session=True, **options)
        self.addCleanup(self._end, process)
        return process

    @staticmethod
    def _end(process):
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        with process:
            pass


def main():
    """Runs the calling file's tests. Exit status 77 tells CTest that all were skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
