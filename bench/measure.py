"""Runs the programs of the benchmarks, and reads what they cost."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
FRAMELENS = BUILD / "bin/framelens"

Word = str | int | Path
Figures = dict[str, float]


@dataclass
class Run:
    stdout: str
    cpu_ns: float  # Of the process and all that it waited for, user and system.

    def printed(self, key: str) -> float:
        """A figure from the JSON line that the measured program printed last."""
        return float(json.loads(self.stdout.splitlines()[-1])[key])


def run(*command: Word, env: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                   stdout=stdout, stderr=stderr, env=env)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{stderr.read()}")
        return Run(stdout.read(), (usage.ru_utime + usage.ru_stime) * 1e9)


def source_of(capture: Path, name: str) -> dict[str, Any]:
    """A row of the sources view. Any loss ends the benchmark, since its figures would flatter."""
    rows = json.loads(run(FRAMELENS, "report", capture, "sources", "--format", "json").stdout)["rows"]
    for row in rows:
        if row["lost"] != 0:
            sys.exit(f"{row['lost']} {row['source']} were lost: run this on a quiet machine")
    return dict(next(row for row in rows if row["source"] == name))
