"""The cost of a hooked call, beside the floor for a zone and uftrace."""

import json
import re
import shutil
import sys
import time
from pathlib import Path

from measure import BUILD, FRAMELENS, ROOT, Figures, Run, Word, run, source_of

LOOP = BUILD / "bench/call_loop"
CALLS = 50_000_000
UFTRACE_CALLS = 5_000_000


def record(capture: Path, *words: Word) -> Run:
    """With the default flags, so samples are taken too."""
    capture.unlink(missing_ok=True)
    return run(FRAMELENS, "record", "-o", capture, *words)


def loop(capture: Path, *flags: Word) -> Run:
    done = record(capture, *flags, "--", LOOP, CALLS)
    rows = json.loads(run(FRAMELENS, "report", capture, "functions", "--function", "step",
                          "--format", "json").stdout)["rows"]
    if [row["calls"] for row in rows] != [CALLS]:
        sys.exit(f"{capture} does not hold {CALLS} calls")
    return done


def uftrace(folder: Path) -> Figures:
    trace = folder / "uftrace"
    done = run("uftrace", "record", "-d", trace, "--no-libcall", "--no-event", "-P", ".", LOOP, UFTRACE_CALLS)
    if not re.search(rf"\b{UFTRACE_CALLS} +step\b", run("uftrace", "report", "-d", trace).stdout):
        sys.exit(f"uftrace did not record {UFTRACE_CALLS} calls")
    size = sum(file.stat().st_size for file in trace.glob("*.dat"))
    shutil.rmtree(trace)
    return {"uftrace_ns": done.printed("thread_ns") / UFTRACE_CALLS,
            "uftrace_total_ns": done.cpu_ns / UFTRACE_CALLS, "uftrace_bytes": size / UFTRACE_CALLS}


def start_up(capture: Path, compiler: str) -> Figures:
    """All that a recording of cc1plus, with nothing to compile, takes longer with hooks."""
    seconds = []
    for flag in ("--no-switches", "--functions"):
        start = time.monotonic()
        record(capture, flag, "--no-samples", "--", compiler, "-quiet", "-o", "/dev/null")
        seconds.append(time.monotonic() - start)
    counts = re.findall(r"([\d,]+) of ([\d,]+) functions", source_of(capture, "functions")["detail"])[0]
    hooked, functions = (float(count.replace(",", "")) for count in counts)
    return {"start_s": seconds[1] - seconds[0], "hooked": hooked, "functions": functions}


def one_round(folder: Path) -> Figures:
    capture = folder / "calls.flens"
    floor_ns = run(BUILD / "bench/zone_loop", CALLS, "floor").printed("thread_ns") / CALLS
    graph = loop(capture, "--callgraph")
    summary = loop(capture, "--functions")
    counted = loop(capture, "--functions", "--count-tiny")
    compiler, source = run("g++", "-print-prog-name=cc1plus").stdout.strip(), folder / "source.ii"
    run("g++", "-std=c++20", "-E", ROOT / "tests/hooks/hazards.cpp", "-o", source)
    record(capture, "--callgraph", "--", compiler, "-quiet", "-fpreprocessed", "-std=c++20", "-O2", source,
           "-o", "/dev/null")
    size = capture.stat().st_size / source_of(capture, "functions")["records"]
    return {"floor_ns": floor_ns,
            "thread_ns": graph.printed("thread_ns") / CALLS,
            "counted_ns": counted.printed("thread_ns") / CALLS,
            "total_ns": graph.cpu_ns / CALLS,
            "summary_total_ns": summary.cpu_ns / CALLS,
            "bytes": size,
            **start_up(capture, compiler),
            **uftrace(folder)}
