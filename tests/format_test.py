"""A reader written from docs/capture-format.md alone agrees with the product."""

import collections
import ctypes
import json
import re
import struct

import support
from support import FRAMELENS, SOURCE, Capture, program, run

ENCODINGS = ["", "delta", "time", "float", "text", "custom"]
zstd = ctypes.CDLL("libzstd.so.1")
xxhash = ctypes.CDLL("libxxhash.so.0")
xxhash.XXH3_64bits.restype = ctypes.c_uint64


def specified_tables():
    text = (SOURCE / "docs/capture-format.md").read_text()
    return {int(number): (table, re.findall(r"`(\w+)`(?: \((\w+)\))?", columns))
            for number, table, columns in re.findall(r"^\| (\d+) \| `(\w+)` \| (`.*) \|$", text, re.MULTILINE)}


class Bytes:
    def __init__(self, content):
        self.content, self.at, self.previous = content, 0, 0

    def __bool__(self):
        return self.at < len(self.content)

    def take(self, size):
        self.at += size
        return self.content[self.at - size:self.at]

    def varint(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def value(self, encoding):
        if encoding == "text":
            return self.take(self.varint()).decode()
        if encoding == "float":
            return struct.unpack("<d", self.take(8))[0]
        number = self.varint()
        if encoding == "":
            return number
        self.previous = (self.previous + (number >> 1 ^ -(number & 1))) % 2**64
        return self.previous

    def column(self):
        codec, size = self.take(1)[0], self.varint()
        if codec == 0:
            return Bytes(self.take(size))
        stored, room = self.take(self.varint()), ctypes.create_string_buffer(size)
        assert zstd.ZSTD_decompress(room, ctypes.c_size_t(size), stored, ctypes.c_size_t(len(stored))) == size
        return Bytes(room.raw)


def checksum(content):
    return xxhash.XXH3_64bits(content, ctypes.c_size_t(len(content)))


def split_number(heads, lows, wides):
    head = heads.take(1)[0]
    if head == 255:
        return wides.varint()
    return head if head < 128 else (head - 128) * 256 + lows.take(1)[0]


def read(path):
    """Rows by table. Those of `spans` are (track, site, time)."""
    file, tables, rows = Bytes(path.read_bytes()), specified_tables(), collections.defaultdict(list)
    assert file.take(16) == b"\x89FLENS\r\n" + struct.pack("<II", 1, 0)
    while file:
        header = file.take(24)
        magic, kind, count, size, header_check, payload_check = struct.unpack("<4sHHIIQ", header)
        payload = Bytes(file.take(size))
        assert (magic, header_check, payload_check) == (b"FLck", checksum(header[:12]) % 2**32, checksum(payload.content))
        columns = [payload.column() for _ in range(count)]
        table, layout = tables[kind]
        while columns[0] and not table.endswith("spans"):
            rows[table].append({name: column.value(encoding) for (name, encoding), column in zip(layout, columns)})
        while runs := columns[0]:
            track, _, time_ns, events = runs.varint(), runs.varint(), runs.value("time"), runs.varint()
            for _ in range(events):
                time_ns += split_number(*columns[4:7])
                rows[table].append((track, split_number(*columns[1:4]), time_ns))
    return rows


class Specification(support.TestCase):
    def test_lists_the_tables_that_a_capture_describes(self):
        self.record("true")
        stored = {}
        for row in read(self.path)["schema"]:
            stored.setdefault(row["type"], (row["table"], []))[1].append((row["name"], ENCODINGS[row["encoding"]]))
        self.assertEqual(stored, specified_tables())

    def test_is_enough_to_work_out_the_reports(self):
        for command in ([program("forks")], [program("sdk_in_c")]):
            capture = self.record(*command)
            rows = read(self.path)
            names = {site["id"]: site["name"] for site in rows["site"]}
            stacks, totals = collections.defaultdict(list), collections.Counter()
            for track, site, time_ns in rows["spans"]:
                if site != 0:
                    stacks[track].append((site, time_ns))
                else:
                    site, start_ns = stacks[track].pop()
                    totals[names[site]] += time_ns - start_ns
            self.assertEqual(dict(totals), {name: row["total_ns"] for name, row in capture.zones().items()})
            self.assertEqual([row["time_ns"] for row in rows["frame"]],
                             [row["start_ns"] + row["duration_ns"] for row in capture.rows("frames")])

    def test_is_enough_to_count_hooked_calls(self):
        capture = self.record("ls", SOURCE, flags=["--callgraph"])
        rows = read(self.path)
        names = {row["id"]: row["name"] for row in rows["hook_function"]}
        summed = collections.Counter()
        for row in rows["call_total"]:
            summed[names[row["hook_function"]]] += row["calls"]
        self.assertGreater(summed.total(), 100)
        self.assertEqual(summed, collections.Counter(names[site // 3] for _, site, _ in rows["call_spans"]
                                                     if site >= 3 and site % 3 != 1))
        self.assertEqual(summed, {row["function"]: row["calls"] for row in capture.rows("functions")})


class ReleasedVersions(support.TestCase):
    def test_open_whole(self):
        paths = sorted((SOURCE / "tests/captures").glob("*.flens"))
        self.assertTrue(paths)
        for path in paths:
            run(FRAMELENS, "validate", path)
            for view, expected in json.loads(path.with_suffix(".json").read_text()).items():
                with self.subTest(path=path.name, view=view):
                    rows = Capture(path).rows(view, "--top", len(expected))
                    self.assertEqual([{name: row[name] for name in expected[0]} for row in rows], expected)


if __name__ == "__main__":
    support.main()
