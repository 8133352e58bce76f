"""Writes what the fuzz targets start from: a folder for each, of inputs that are all our own."""

import gzip
import json
import shutil
import struct
import sys
import tempfile
from pathlib import Path

from exchange import import_etl_test as etl
from exchange.import_chrome_test import event
from exchange.import_frame_logs_test import mangohud, presentmon, resaved
from exchange.import_perf_test import SCRIPT
from support import BUILD, FRAMELENS, SOURCE, program, run
from waves import wave_import_test as waves

HERE = Path(__file__).parent
SHADERS = SOURCE / "examples/shaders"


def read(*paths):
    return [path.read_bytes() for path in paths]


def captures(scratch):
    def made(*words):
        run(FRAMELENS, words[0], "-o", scratch / "seed.flens", *words[1:])
        return (scratch / "seed.flens").read_bytes()

    for index, content in enumerate((waves.PROFILE, SCRIPT, presentmon())):
        (scratch / str(index)).write_text(content)
        yield made("import", scratch / str(index))
    yield made("record", "--", program("sdk_in_c"))
    yield made("record", "--no-samples", "--shader-profile", "--", BUILD / "bin/framelens-example", "--frames", "3")
    yield from (content for content in read(*(SOURCE / "tests/captures").glob("*.flens")) if len(content) < 60_000)


def rings():
    def record(kind, ticks, payload):
        payload += bytes(-len(payload) % 8)
        return struct.pack("<Q", ticks << 20 | 0xF0000 | kind << 10 | len(payload) // 8) + payload

    provider = struct.pack("<16s4I", b"a provider's guid", 4, 1, 0, 8) + b"Game" + struct.pack("<H4BHQ", 1, 0, 0, 4, 0, 0, 0)
    table = struct.pack("<IHHI", len(provider), len(provider), 0, 0) + provider + struct.pack("<IHHI", 7, 4, 1, 1) + b"drawfc"
    start = b"\2" + struct.pack("<H", len(table)) + table + record(1, 1, struct.pack("<Q", 5) + b"main")
    yield start + struct.pack("<3Q", 2 << 20 | 2, 3 << 20 | 2, 4 << 20) + b"".join((
        record(4, 5, struct.pack("<Q", 2) + b"named"), record(3, 6, b"render"), record(5, 7, struct.pack("<IIQ", 0, 0, 1)),
        record(6, 8, b"mark"), record(7, 9, struct.pack("<d", 1.5) + b"count"), record(2, 10, b"")))
    yield start + record(15, 2, struct.pack("<IHHII", 1, 0, 0, 20, 1) + bytes(20)) + record(16, 3, bytes(1032)) \
        + record(15, 4, struct.pack("<IHHII", 1, 0, 0, 1028, 0) + b"rest")
    yield start + b"".join((
        record(8, 2, struct.pack("<4I", 1, 0, 0, 2) + b"GPU"), record(13, 2, struct.pack("<4I", 1, 0, 0, 0) + b"driver\nA=B"),
        record(9, 3, struct.pack("<QQ", 1, 1)), record(17, 4, struct.pack("<QqII8Q", 1, 10, 1, 0, 7, 1, *[0] * 6)),
        record(12, 4, struct.pack("<QqqIIQ8Q", 1, 10, 20, 1, 1, 0, *range(8)) + b"label\x1fpass"),
        record(10, 5, struct.pack("<QqqII", 1, 5, 30, 1, 0) + b"submit"), record(11, 6, b"note"),
        record(14, 7, struct.pack("<QqqqqQII", 0, 3, 4, 5, 5, 64, 1, 0) + b"milestone")))
    calls = [(10, 0, 5), (0, 2, 9000), (0, 3, 8900), (3, 4, 8800), (2, 7, 8900), (1, 0, 8900), (0, 9, 8900),
             (0, 2, 1 << 30), (6, 0, 8900), (7, 0, 0), (8, 0, 0), (9, 0, 0), (5, 0, 0), (1, 0, 9000)]
    yield b"\1" + b"".join(struct.pack("<QQ", time * 50 << 20 | kind, value << 16 | function)
                           for time, (kind, function, value) in enumerate(calls))
    yield b"\0" + b"".join(struct.pack("<QII", 7, kind, len(content)) + content for kind, content in enumerate(
        (b"\x03\x02\x23\x07", b"compute\n", struct.pack("<qqII", 5, 5, 1, 0), b"shader", b"pipeline")))


def etl_files():
    for producer in (etl.X64, etl.Producer(32)):
        yield from (producer.header() + producer.kernel_buffers(packs) for packs in (False, True))
    fields = b"name\0\x01" b"two\0\x24\x02\0" b"at\0\xd8\x02" b"x\0\x03" b"ids\0\x44" b"raw\0\x0e"
    yield etl.X64.header() + etl.buffer(etl.X64.event(1, 7, bytes(10)), etl.X64.event(
        10, 0, etl.wide("a") + b"\5\6\1\0\xff\2\0\x08\x09\1\0\xab", 1, [(12, etl.sized(b"Studio\0")), (11, etl.sized(b"\0Load\0" + fields))]))


def texts():
    profile = {"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}},
                         {"id": 2, "parent": 1, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 1}}], "samples": [2, 1]}
    trace = json.dumps({"traceEvents": [
        event("X", "inner", 2.5, dur=3), event("B", "outer", 1), event("E", "", 10), event("b", "load", 0, id="0x1"),
        event("e", "load", 4, id="0x1"), event("i", "DrawFrame", 5), event("C", "memory", 6, args={"heap": 7}),
        event("M", "thread_name", 0, args={"name": "main"}), event("P", "Profile", 0, id="0x2", args={"data": {"startTime": 1}}),
        event("P", "ProfileChunk", 1, id="0x2", args={"data": {"cpuProfile": profile, "timeDeltas": [1, 2]}})]})
    for text in (trace, SCRIPT, presentmon(), presentmon("CPUStartTime,FrameTime,GPUTime"), mangohud(), resaved(mangohud())["german"],
                 waves.PROFILE, waves.WAVE.format(cu=0, pc=8), waves.CSV):
        yield text.encode()
    yield gzip.compress(SCRIPT.encode(), mtime=0)


def spirv(scratch):
    for name, stage, flags in (("sparks.comp", 5, ["-g"]), ("post.frag", 4, ["-gV"]), ("spark.frag", 4, []), ("spark.vert", 0, [])):
        run("glslangValidator", "-V", *flags, "-o", scratch / "seed.spv", SHADERS / name)
        yield from (struct.pack("<I", stage | abilities) + (scratch / "seed.spv").read_bytes() for abilities in (0, 0x38))


def isa():
    text = """s_load_dwordx4 s[8:11], s[0:1], 0x0\nloop:\nbuffer_load_dwordx2 v[4:5], v0, s[8:11], 0 offen\ns_waitcnt vmcnt(0)
              v_cmp_lt_f32 vcc, v1, v5\ns_and_saveexec_b64 s[2:3], vcc\ns_cbranch_execz end\nv_fma_f32 v1, -v1, |v4|, 1.0
              ds_read_b32 v1, v0\ns_cbranch_vccnz loop\nend:\ns_mov_b64 exec, s[2:3]\nexp mrt0 v1, off, off, off done\ns_endpgm"""
    assembled = run("llvm-mc-19", "-triple=amdgcn", "-mcpu=tahiti", "-show-encoding", input=text).stdout
    code, listing = b"", ""
    for line in assembled.splitlines()[1:]:
        instruction, _, encoding = line.partition("; encoding: [")
        words = bytes(int(byte, 16) if byte != "A" else 0 for byte in encoding.rstrip("]").split(",") if byte)
        code += words
        if words or line.endswith(":"):
            listing += instruction + "; " * bool(words) + " ".join(f"{word:08x}" for word, in struct.iter_unpack("<I", words)) + "\n"
    listing += "image_sample v[0:3], [v0, v1], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D ; f0800f0a 00400000 00000001\n" \
               "v_dual_mov_b32 v0, v1 :: v_dual_add_f32 v1, v2, v3 ; ca080101 00000702\n(invalid instruction) ; ffffffff\n"
    return [struct.pack("<I", generation) + (code if generation < 2 else listing.encode()) for generation in (0, 1, 2, 5, 6, 9)]


def binaries(scratch):
    (scratch / "seed.cpp").write_text("""namespace game { template <class T> struct Box { T add(T a) { return a * a + v; } T v; }; }
        int far(int); int run(game::Box<int>& box, int n) { while (n > 3) n = box.add(far(n)); return n; }""")
    for compiler, *flags in (("g++", "-gdwarf-4"), ("g++", "-gdwarf-5", "-gz"), ("clang++-19", "-gdwarf-5")):
        run(compiler, "-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro", *flags, "seed.cpp", "-o", "seed.so", cwd=scratch)
        yield (scratch / "seed.so").read_bytes()


def write_corpus(folder):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seeds = {"binary": binaries(scratch), "capture": captures(scratch), "etl": etl_files(), "isa": isa(), "rings": rings(),
                 "manifest": [etl.MANIFEST.encode(), *read(SOURCE / "tests/manifests/game.man", SOURCE / "tests/events/game.man")],
                 "regions": read(HERE / "seed.regions.xml"), "spirv": spirv(scratch), "text-import": texts(),
                 "settings": [b"position = top-right\nscale = 1.5\npanels = fps,graph\nbudget = 60fps\nsave-key = Ctrl+F8\n",
                              b"# CI\np99=16.6ms\nhitches=0\nzone.max:World::update=4ms\n", b"Game:0x10:4", b"Size>=12"]}
        for target, contents in seeds.items():
            (folder / target).mkdir(parents=True, exist_ok=True)
            for index, content in enumerate(contents):
                (folder / target / f"seed-{index}").write_bytes(content)
    shutil.copytree(HERE / "corpus", folder, dirs_exist_ok=True)


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]))
