"""The cost of a sample that is unwound and symbolised, beside perf."""

import re
from pathlib import Path

from measure import FRAMELENS, ROOT, Figures, run, source_of

SECONDS = 10
PYTHON = ("/usr/bin/python3.11", ROOT / "tests/programs/python_workload.py", SECONDS)


def one_round(folder: Path) -> Figures:
    """Each tool's CPU time is that of recording and reporting, less the interpreter's own."""
    capture, data = folder / "python.flens", folder / "perf.data"
    recording = run(FRAMELENS, "record", "-o", capture, "--", *PYTHON)
    report = run(FRAMELENS, "report", capture, "samples")
    samples = source_of(capture, "samples")["records"]
    ours_ns = recording.cpu_ns - recording.printed("process_ns") + report.cpu_ns

    recording = run("perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", 1000, "--call-graph",
                    "dwarf", "-o", data, "--", *PYTHON)
    record_ns = recording.cpu_ns - recording.printed("process_ns")
    report_ns = run("perf", "report", "-i", data, "--stdio").cpu_ns
    # This is perf at its cheapest, with neither the inlined frames nor the lines that we give.
    bare_ns = run("perf", "report", "-i", data, "--stdio", "--no-inline", "-g", "none").cpu_ns
    counts = re.findall(r"SAMPLE events: +(\d+)", run("perf", "report", "-i", data, "--stats").stdout)
    perf_samples = int(counts[0])
    figures = {"sample_us": ours_ns / samples / 1000,
               "sample_bytes": capture.stat().st_size / samples,
               "perf_us": (record_ns + report_ns) / perf_samples / 1000,
               "bare_perf_us": (record_ns + bare_ns) / perf_samples / 1000,
               "perf_bytes": data.stat().st_size / perf_samples}
    data.unlink()
    return figures
