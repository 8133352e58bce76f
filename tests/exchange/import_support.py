"""What the tests of `framelens import` share."""

import os
from pathlib import Path

import support
from support import FRAMELENS, Capture, run


class TestCase(support.TestCase):
    def real(self, name):
        path = Path(os.environ.get("FRAMELENS_TEST_DATA", "/nonexistent"), name)
        if not path.exists():
            self.skipTest(f"FRAMELENS_TEST_DATA has no {name}")
        return path

    def place(self, content):
        if isinstance(content, Path):
            return content
        (self.folder / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / "input"

    def imported(self, content, *flags):
        done = run(FRAMELENS, "import", self.place(content), "-o", self.path, *flags)
        run(FRAMELENS, "validate", self.path)
        return Capture(self.path, done)

    def refused(self, content, *flags):
        self.path.unlink(missing_ok=True)
        done = run(FRAMELENS, "import", self.place(content), "-o", self.path, *flags, status=1)
        self.assertFalse(self.path.exists())
        return done.stderr


def durations(capture, *flags):
    """Of the frames after start-up."""
    return [row["duration_ns"] for row in capture.rows("frames", *flags)[1:]]
