"""CPU time and peak memory of each reader, at a usual size and at ten times that."""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import FRAMELENS, Figures, Word, run


def chrome_json(count: int) -> Iterator[bytes]:
    yield b"["
    for i in range(count):
        yield b'{"ph":"X","name":"zone %d","pid":1,"tid":%d,"ts":%d,"dur":%d},\n' % (i % 997, i // 4 % 8, i * 10, 9 * (4 - i % 4) - i % 3)


def perf_script(count: int) -> Iterator[bytes]:
    for i in range(count):
        yield b"game 1/%d %.6f: 1000000 cpu-clock:\n" % (i % 8, i / 1000)
        yield b"".join(b"\t%x f%d (/game)\n" % ((i % 1009 >> depth) + 2000 * depth, i % 1009 >> depth) for depth in range(12)) + b"\n"


def presentmon(count: int) -> Iterator[bytes]:
    yield b"Application,ProcessID,SwapChainAddress,MsBetweenPresents,MsGPUBusy\n"
    for i in range(count):
        yield b"game.exe,9,0xB,16.%03d,8.%02d\n" % (i * 7 % 1000, i % 100)


def etl(count: int) -> Iterator[bytes]:
    def buffer(body: bytes) -> bytes:
        return struct.pack("<II40xIH18x", 72 + len(body), 72 + len(body), 72 + len(body), 0x20) + body

    yield buffer(struct.pack("<HBBH26x12xI236x8xQ8xI4x", 2, 2, 0xC0, 312, 4, 10**7, 1))
    for start in range(0, count, 1000):
        yield buffer(b"".join(struct.pack("<HBB4xIIQ16sH38xQ", 88, 0x13, 0xC0, i % 8, 8, i * 10, b"p" * 16, i % 20, i)
                              for i in range(start, start + 1000)))


def manifest(count: int) -> Iterator[bytes]:
    yield b'<instrumentationManifest><instrumentation><events><provider name="G" symbol="G" ' \
          b'guid="{a4a76336-4ba7-4cd9-85c3-b9c236d3041c}"><templates>'
    yield from (b'<template tid="t%d"><data name="a%d" inType="win:UInt32"/></template>\n' % (i, i) for i in range(count))
    yield b"</templates><events>"
    yield from (b'<event value="%d" symbol="E%d" template="t%d"/>\n' % (i, i, i) for i in range(count))
    yield b"</events></provider></events></instrumentation></instrumentationManifest>"


# With what each is, and how many of its records are usual.
INPUTS: dict[str, tuple[Callable[[int], Iterator[bytes]], int]] = {
    "json": (chrome_json, 200_000), "perf": (perf_script, 30_000), "csv": (presentmon, 50_000), "etl": (etl, 500_000),
    "manifest": (manifest, 3000)}
STEPS = {"json": "Import 200,000 Chrome events", "perf": "Import 30,000 samples of perf script",
         "csv": "Import 50,000 frames of PresentMon", "etl": "Import 500,000 ETL events",
         "manifest": "Generate the header of 3,000 events", "report": "Report on the 200,000 zones",
         "export": "Export them for Perfetto"}


def one_round(folder: Path) -> Figures:
    figures: Figures = {}

    def measure(name: str, *words: Word) -> None:
        done = run("/usr/bin/time", "-f", "%M", "-o", folder / "peak", FRAMELENS, *words)
        figures[f"{name}_s"] = done.cpu_ns / 1e9
        figures[f"{name}_mb"] = int((folder / "peak").read_text()) / 1024

    for size, factor in (("usual", 1), ("large", 10)):
        for kind, (pieces, count) in INPUTS.items():
            with open(folder / "input", "wb") as file:
                file.writelines(pieces(count * factor))
            if kind == "manifest":
                measure(f"{size}_{kind}", "mc", folder / "input", "-h", folder)
            else:
                measure(f"{size}_{kind}", "import", folder / "input", "-o", folder / f"{kind}.flens")
        measure(f"{size}_report", "report", folder / "json.flens", "zones", "--from", "0.001")
        measure(f"{size}_export", "export", folder / "json.flens", "-o", folder / "out.pftrace")
    return figures
