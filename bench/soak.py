"""Ten minutes of a game with 256 threads, under a recording and a flight recorder at once."""

import subprocess
import sys
import time
from pathlib import Path

from measure import BUILD, FRAMELENS, Figures, run, source_of

SECONDS = 600
STEP_S = 5


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) / 256


def one_round(folder: Path) -> Figures:
    capture, last = folder / "whole.flens", folder / "last.flens"
    with subprocess.Popen([FRAMELENS, "record", "-o", capture, "--", BUILD / "bench/many_threads", str(SECONDS)],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as recorder:
        assert recorder.stdout is not None
        game = int(recorder.stdout.readline())
        with subprocess.Popen([FRAMELENS, "record", "-o", last, "--last", "10", "--pid", str(game)],
                              stderr=subprocess.DEVNULL) as flight:
            pids = {"recorder": recorder.pid, "flight": flight.pid, "game": game}
            readings: list[Figures] = []
            end = time.monotonic() + SECONDS - 2 * STEP_S
            while time.monotonic() < end:
                time.sleep(STEP_S)
                readings.append({name: resident_mb(pid) for name, pid in pids.items()})
        written = int(recorder.stdout.readline())
    for path in (capture, last):
        run(FRAMELENS, "validate", path)
    if (recorded := source_of(capture, "zones")["records"]) != written:
        sys.exit(f"the game wrote {written} zones, and the capture has {recorded}")
    fifth = len(readings) // 5
    return {"zones": written, **{f"{name}_{when}_mb": max(each[name] for each in part) for name in pids
                                 for when, part in (("early", readings[fifth:2 * fifth]), ("late", readings[-fifth:]))}}
