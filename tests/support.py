"""What the end-to-end tests share: running the built command, and reading its reports."""

import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FRAMELENS_BUILD", SOURCE / "build/release"))
FRAMELENS = BUILD / "bin/framelens"
TIMEOUT_S = 240

# The tests share their driver self-tests with each other, and not with the user.
CACHE_HOME = BUILD.resolve() / "tests/cache"
os.environ["XDG_CACHE_HOME"] = str(CACHE_HOME)
os.environ["XDG_CONFIG_HOME"] = str(BUILD.resolve() / "tests/no-config")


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


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@functools.cache
def has_perf_events():
    """Asks perf, so that a fault of ours cannot pass for a refusal by the kernel."""
    return run("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode == 0


def view_names():
    listing = run(FRAMELENS, "report", "--help").stdout.split("Views:")[1].split("\n\n")[0]
    return re.findall(r"^  (\S+)", listing, re.MULTILINE)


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

    def has_frames(self):
        """Also for a capture that is still being written."""
        done = run(FRAMELENS, "report", self.path, "frames", "--format", "csv", status=None)
        return len(done.stdout.splitlines()) > 2

    def zones(self, *flags):
        return self.by("zones", "name", *flags)

    def sources(self):
        return self.by("sources", "source")

    def summary(self):
        return "\n".join(f"{row['topic']}: {row['text']}" for row in self.rows("summary"))


class Viewer:
    def __init__(self, process, url):
        self.process = process
        self.url = url
        self.port = urlsplit(url).port
        self.root = urlsplit(url).path

    def request(self, target, method="GET", body=None, **headers):
        """Returns the response, with its body in `data`."""
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)) as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            response.data = response.read()
            return response

    def ask(self, route, body=None, **parameters):
        target = f"{self.root}api/{route}?{urlencode(parameters, doseq=True)}"
        return json.loads(self.request(target, "GET" if body is None else "POST", body).data)

    def rows(self, view, **parameters):
        table = self.ask("table", view=view, count=50_000, **parameters)
        return [dict(zip((column["name"] for column in table["columns"]), row)) for row in table["rows"]]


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

    def start_display(self, screen="800x600x24"):
        """An X server for this test alone. Returns its name."""
        server = self.start("Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-noreset", "-screen", 0, screen)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)  # Unlike a kill, this lets it remove its socket.
        return ":" + server.stdout.readline().strip()

    def view(self, path, *flags, **options):
        viewer = self.start(FRAMELENS, "view", path, "--no-open", *flags, **options)
        return Viewer(viewer, viewer.stdout.readline().rstrip("\n"))

    def start_steady(self, *flags, stubborn=False):
        """Starts recording a game that runs until told. Returns the recorder and the game's id."""
        recorder = self.start(FRAMELENS, "record", "-o", self.path, *flags, "--", program("steady"),
                              *["stubborn"] * stubborn)
        return recorder, int(recorder.stdout.readline())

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
