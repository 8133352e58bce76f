"""Past a limit of docs/limits.md comes a clear refusal, and below it a result, in little memory."""

import gzip
import io
import json
import resource
import struct
import zipfile

import support
from exchange import import_etl_test as etl
from format_test import checksum
from support import BUILD, FRAMELENS, run, view_names

IS_SANITIZED = "FRAMELENS_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()
DEEP = 100_000


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


class Limits(support.TestCase):
    def framelens(self, *words, status=0):
        def cap():
            if not IS_SANITIZED:
                resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

        return run(FRAMELENS, *words, status=status, cwd=self.folder, preexec_fn=cap)

    def place(self, content):
        (self.folder / "input").write_bytes(content.encode() if isinstance(content, str) else content)
        return "input"

    def assert_refused(self, words, *command):
        self.assertIn(words, self.framelens(*command, status=1).stderr)

    def test_size(self):
        with open(self.folder / "huge", "wb") as file:
            file.truncate(5 << 30)
        self.record("true")
        self.assert_refused("huge: it holds more than 4", "import", "huge", "-o", "out.flens")
        for name in ("huge", "/dev/zero"):
            for command in (["mc", name], ["report", self.path, "regions", "--regions", name],
                            ["overlay", "--config", name, "--", "true"]):
                with self.subTest(command):
                    self.assertIn(f"{name}: it holds more than", self.framelens(*command, status=None).stderr)

    def test_expansion_of_archives(self):
        packed = gzip.compress(b" " * (16 << 20)) * 200
        nested = io.BytesIO()
        with zipfile.ZipFile(nested, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("trace.json.gz", packed)
        for content in (packed[:len(packed) // 10], nested.getvalue()):
            self.assert_refused("unpacks to more than", "import", self.place(content), "-o", "out.flens")

    def test_expansion_of_a_capture(self):
        size = 8 << 20
        frame = b"\x28\xb5\x2f\xfd\x00\x38" + b"\x02\x00\x10\x00" * 63 + b"\x03\x00\x10\x00"  # Runs of zeros.
        payload = (b"\1" + varint(size) + varint(len(frame)) + frame) * 4
        header = struct.pack("<4sHHI", b"FLck", 14, 4, len(payload))
        chunk = header + struct.pack("<IQ", checksum(header) % 2**32, checksum(payload)) + payload
        self.place(b"\x89FLENS\r\n" + struct.pack("<II", 1, 0) + chunk * 300)
        for command in (["report"], ["validate"], ["export", "-o", "out.json"], ["merge", "-o", "out.flens"]):
            self.assert_refused("input would expand from", *command, "input")

    def test_expansion_of_etl_buffers(self):
        record = etl.padded(etl.X64.event(1, 1, b""))
        size = 60 << 20
        stored = b"".join(bytes(4) + record[at:at + 32] for at in (0, 32)) + struct.pack("<I", 0x8000) + record[64:] \
            + struct.pack("<HBBHI", (len(record) - 1) << 3 | 7, 15, 255, 0, size - len(record) - 3)
        buffer = struct.pack("<II32xH6xIH18x", 72 + len(stored), 72 + size, 0, 72 + size, 0x60) + stored
        self.assert_refused("more than", "import", self.place(etl.X64.header() + buffer * 1000), "-o", "out.flens")

    def test_nesting_of_markup(self):
        self.assert_refused("input:1: ", "mc", self.place("<a>" * DEEP + "</a>" * DEEP))
        event = '[{"ph":"i","ts":1,"name":"n","args":' + '{"a":' * DEEP + "1" + "}" * DEEP + "}]"
        self.assert_refused("deep", "import", self.place(event), "-o", "out.flens")

    def assert_everything_reads(self, content):
        self.framelens("import", self.place(content), "-o", self.path)
        for view in view_names():
            self.framelens("report", self.path, view)
        for grouping in ("top-down", "bottom-up"):
            self.framelens("report", self.path, "samples", "--by", grouping)
        for ending in ("pftrace", "json", "pprof", "folded", "svg", "html"):
            self.framelens("export", self.path, "-o", f"out.{ending}")

    def test_deep_zones(self):
        self.assert_everything_reads(json.dumps([{"ph": "X", "name": f"z{depth % 50}", "pid": 1, "tid": 1, "ts": depth,
                                                  "dur": 2 * (DEEP - depth)} for depth in range(DEEP)]))

    def test_sums_of_decades_stop_at_the_largest_number(self):
        self.assert_everything_reads(json.dumps([{"ph": "X", "name": "z", "pid": 1, "tid": tid, "ts": 0, "dur": 2 * 10**15} for tid in range(1, 9)]))
        self.assertEqual(support.Capture(self.path).zones()["z"]["total_ns"], 2**63 - 1)

    def test_deep_stacks(self):
        self.assert_everything_reads("game 1/1 5.0: 1 cpu-clock:\n" + "".join(f"\t{depth:x} f{depth} (/game)\n" for depth in range(DEEP)))


if __name__ == "__main__":
    support.main()
