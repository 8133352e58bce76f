"""The CPU time that the overlay adds to a frame of vkcube, beside MangoHud's."""

import json
import os
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from measure import FRAMELENS, Figures, Word, run

FRAMES = 2000
TURNS = 3
# Both show the rate, the frame time, its graph, and the load of CPU and GPU.
MANGOHUD = {"MANGOHUD": "1", "MANGOHUD_CONFIG": "fps,frame_timing,cpu_stats,gpu_stats"}
ALIKE: list[Word] = ["--panels", "fps,graph"]


def cube(frames: int = FRAMES) -> list[Word]:
    return ["vkcube", "--c", frames, "--present_mode", 0]


def check_that_it_shows(folder: Path, env: dict[str, str]) -> None:
    run(FRAMELENS, "record", "--overlay", "-o", folder / "cube.flens", "--", *cube(500), env=env)
    costs = json.loads(run(FRAMELENS, "report", folder / "cube.flens", "overlay", "--format", "json").stdout)
    if costs["rows"][0]["frames"] < 400:
        sys.exit("the overlay is missing from vkcube's frames, so its figures would flatter")


def one_round(folder: Path) -> Figures:
    """Each figure is of the whole process tree, from start to end, so the recorder is in it."""
    plain = {**os.environ, "XDG_CONFIG_HOME": str(folder)}
    check_that_it_shows(folder, plain)

    def frame_us(*before: Word, env: dict[str, str] = plain) -> float:
        return run(*before, *cube(), env=env).cpu_ns / FRAMES / 1e3

    contenders: dict[str, Callable[[], float]] = {
        "alike": lambda: frame_us(FRAMELENS, "overlay", *ALIKE, "--"),
        "mangohud": lambda: frame_us(env={**plain, **MANGOHUD}),
        "control": frame_us,
        "full": lambda: frame_us(FRAMELENS, "overlay", "--"),
        "unsampled": lambda: frame_us(FRAMELENS, "overlay", "--no-samples", "--no-switches", "--")}
    # Each is compared with the mean of the plain runs before and after it.
    nones = [frame_us()]
    added: dict[str, list[float]] = {name: [] for name in contenders}
    for name in [*contenders] * TURNS:
        cost_us = contenders[name]()
        nones.append(frame_us())
        added[name].append(cost_us - statistics.mean(nones[-2:]))
    return {name: statistics.median(each) for name, each in {**added, "none": nones}.items()}
