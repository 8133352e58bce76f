"""What the OpenGL preload adds to the CPU time of the thread that draws, and to a process's start.

Needs a display and the tests' programs (scripts/test builds them). Prints a Markdown table.
"""

import os
import tempfile
from pathlib import Path

from measure import BUILD, FRAMELENS, Word, run, source_of

WORKLOADS = BUILD / "tests/programs/gl_workloads"
PRELOAD = BUILD / "lib/framelens/libframelens_gl.so"
ROUNDS = 5
STARTS = 500


def frame_us(capture: Path, scenario: str) -> tuple[float, float]:
    """Without the preload, and with it."""
    game: tuple[Word, ...] = (WORKLOADS, "glx-core", scenario)
    record: tuple[Word, ...] = (FRAMELENS, "record", "-o", capture, "--no-samples", "--no-switches",
                                "--no-self-test", "--")
    plain, recorded = [], []
    for _ in range(ROUNDS):
        plain.append(run(*game).printed("frame_ns"))
        recorded.append(run(*record, *game).printed("frame_ns"))
        source_of(capture, "gpu")
    return min(plain) / 1000, min(recorded) / 1000


def start_us(preload: str) -> float:
    env = {**os.environ, "LD_PRELOAD": preload}
    return min(run("/bin/true", env=env).cpu_ns for _ in range(STARTS)) / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        frame, passes, draws = (frame_us(Path(folder, "gl.flens"), f"cost-of-{what}")
                                for what in ("frames", "passes", "draws"))
    rows = {"Frame with one pass": frame,
            "Further pass": ((passes[0] - frame[0]) / 20, (passes[1] - frame[1]) / 20),
            "Further draw": ((draws[0] - frame[0]) / 1000, (draws[1] - frame[1]) / 1000),
            "Start of a process without OpenGL": (start_us(""), start_us(str(PRELOAD)))}
    print("| CPU time for | Without, µs | Added, µs |\n|---|---|---|")
    for what, (plain, recorded) in rows.items():
        print(f"| {what} | {plain:.2f} | {recorded - plain:.2f} |")


if __name__ == "__main__":
    main()
