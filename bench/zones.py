"""The cost of a zone, beside the floor and LTTng-UST."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, FRAMELENS, Figures, Run, Word, run, source_of

LOOP = BUILD / "bench/zone_loop"
ZONES = 100_000_000
FEW_ZONES = 10_000_000
IRREGULAR_ZONES = 2_000_000
LTTNG_ZONES = 5_000_000


def record(folder: Path, count: int, program: Word) -> tuple[Run, float, int]:
    """Records with the default flags. Also gives the peak memory in MB and the file's size."""
    capture, peak = folder / "zones.flens", folder / "peak"
    done = run("/usr/bin/time", "-f", "%M", "-o", peak, FRAMELENS, "record", "-o", capture, "--",
               program, count)
    if source_of(capture, "zones")["records"] != count:
        sys.exit(f"{capture} does not hold {count} zones")
    size = capture.stat().st_size
    capture.unlink()
    return done, int(peak.read_text()) / 1024, size


@contextlib.contextmanager
def lttng_daemon(env: dict[str, str]) -> Iterator[int]:
    daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"], env=env)
    try:
        while subprocess.run(["lttng", "--no-sessiond", "list"], env=env, capture_output=True).returncode:
            time.sleep(0.1)
        if daemon.poll() is not None:
            sys.exit("another lttng-sessiond is running: stop it first")
        yield daemon.pid
    finally:
        daemon.terminate()
        daemon.wait()


def cpu_ns_beneath(pid: int) -> float:
    """CPU time so far of a daemon's threads and children."""
    total = 0.0
    for task in Path(f"/proc/{pid}/task").iterdir():
        total += int((task / "schedstat").read_text().split()[0])
        total += sum(cpu_ns_beneath(int(child)) for child in (task / "children").read_text().split())
    return total


def lttng(folder: Path) -> Figures:
    env = {**os.environ, "LTTNG_HOME": str(folder)}
    program, trace = BUILD / "bench/lttng_loop", folder / f"lttng-{time.monotonic_ns()}"
    figures = {"lttng_off_ns": run(program, ZONES, env=env).printed("thread_ns") / ZONES}
    with lttng_daemon(env) as daemon:
        for step in (["create", "bench", f"--output={trace}"],
                     ["enable-channel", "-u", "--subbuf-size=4M", "--num-subbuf=8", "zones"],
                     ["enable-event", "-u", "-c", "zones", "bench:*"], ["start"]):
            run("lttng", *step, env=env)
        run(program, 1, env=env)  # Setting up the buffers is not a cost of zones.
        before_ns = cpu_ns_beneath(daemon)
        done = run(program, LTTNG_ZONES, env=env)
        run("lttng", "stop", env=env)
        daemon_ns = cpu_ns_beneath(daemon) - before_ns
        if re.search(r"Discarded events: +[1-9]", run("lttng", "list", "bench", env=env).stdout):
            sys.exit("LTTng lost events: run this on a quiet machine")
        run("lttng", "destroy", env=env)
    size = sum(file.stat().st_size for file in trace.rglob("*") if file.is_file())
    return {**figures, "lttng_thread_ns": done.printed("thread_ns") / LTTNG_ZONES,
            "lttng_total_ns": (done.cpu_ns + daemon_ns) / LTTNG_ZONES,
            "lttng_bytes": size / LTTNG_ZONES}


def one_round(folder: Path) -> Figures:
    floor_ns = run(LOOP, ZONES, "floor").printed("thread_ns") / ZONES
    loop, peak_mb, _ = record(folder, ZONES, LOOP)
    size = record(folder, IRREGULAR_ZONES, BUILD / "bench/irregular_zones")[2]
    return {"floor_ns": floor_ns,
            "thread_ns": loop.printed("thread_ns") / ZONES,
            "total_ns": loop.cpu_ns / ZONES,
            "off_ns": run(LOOP, 10 * ZONES).printed("thread_ns") / (10 * ZONES),
            "bytes": size / IRREGULAR_ZONES,
            "peak_mb": peak_mb,
            "few_peak_mb": record(folder, FEW_ZONES, LOOP)[1],
            **lttng(folder)}
