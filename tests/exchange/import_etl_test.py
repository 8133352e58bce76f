"""Windows' ETL files: ones made here for each layout, and real ones beside Microsoft's decoding."""

import re
import struct
import uuid

import support
from exchange.import_support import TestCase
from support import FRAMELENS, run

START = 5_000_000  # In ticks of 100 ns.
PROVIDER = uuid.UUID("a4a76336-4ba7-4cd9-85c3-b9c236d3041c")
MANIFEST = f"""<instrumentationManifest><instrumentation><events>
<provider name="Game" symbol="GAME" guid="{{{PROVIDER}}}">
<templates><template tid="t"><data name="Object" inType="win:Pointer"/><data name="Size" inType="win:UInt16"/></template></templates>
<events><event value="7" symbol="Made" level="win:Informational" template="t"/></events>
</provider></events></instrumentation></instrumentationManifest>"""


def padded(data):
    return data + bytes(-len(data) % 8)


def wide(text):
    return (text + "\0").encode("utf-16-le")


def compressed(data):
    """Plain LZ77, whose only matches are runs of one byte, of every kind of length."""
    out, flags_at, items, half_at = bytearray(), 0, 0, None
    for found in re.finditer(rb"(?<=(.))\1{3,}|.", data, re.DOTALL):
        if items % 32 == 0:
            flags_at = len(out)
            out += bytes(4)
        if (length := len(found[0]) - 3) < 0:
            out += found[0]
        else:
            out[flags_at + 3 - items % 32 // 8] |= 0x80 >> items % 8
            out += struct.pack("<H", min(length, 7))
            if length >= 7 and half_at is None:
                half_at = len(out)
                out.append(min(length - 7, 15))
            elif length >= 7:
                out[half_at] |= min(length - 7, 15) << 4
                half_at = None
            if length >= 22:
                out += bytes([length - 22]) if length < 277 else struct.pack("<BH", 255, length)
        items += 1
    return bytes(out)


def buffer(*records, cpu=0, packs=False):
    body = b"".join(map(padded, records))
    stored = compressed(body) if packs else body + b"\xff" * 16
    return struct.pack("<II32xH6xIH18x", 72 + len(stored), 72 + len(body), cpu, 72 + len(body), 0x20 | 0x40 * packs) + stored


class Producer:
    def __init__(self, bits):
        self.is_wide = bits == 64
        self.kernel_base = 0xFFFF_F800_0000_0000 if self.is_wide else 0x8000_0000

    def pack(self, layout, *values):
        return struct.pack("<" + layout.replace("P", "Q" if self.is_wide else "I"), *values)

    def system(self, group, opcode, ticks, payload, version=2):
        return struct.pack("<HBBHBBIIQ8x", version, 1 + self.is_wide, 0xC0, 32 + len(payload), opcode, group, 0, 0, START + ticks) + payload

    def brief(self, group, opcode, ticks, payload, version=2):
        return struct.pack("<HBBHBBQ", version, 0x10 + self.is_wide, 0xC0, 16 + len(payload), opcode, group, START + ticks) + payload

    def header(self, clock=1, lost=0):
        return buffer(self.system(0, 0, 0, self.pack("12xI32xIIPP176x8xQ8xI4x", 4, lost, 20, 0, 0, 10**7, clock)))

    def event(self, ticks, number, payload, opcode=0, extended=()):
        items = b"".join(struct.pack("<4H", 8 + len(padded(data)), kind, index + 1 < len(extended), len(data)) + padded(data)
                         for index, (kind, data) in enumerate(extended))
        return struct.pack("<HBBH2xIIQ16sHBBBBHQ8x16x", 80 + len(items) + len(payload), 0x12 + self.is_wide, 0xC0, bool(extended),
                           12, 8, START + ticks, PROVIDER.bytes_le, number, 0, 0, 4, opcode, 0, 0) + items + payload

    def kernel_buffers(self, packs):
        sid = self.pack("PP", 1, 0) + bytes([1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0])
        switch = lambda ticks, old, new, state: self.brief(5, 36, ticks, struct.pack("<II6xB9x", new, old, state))
        image = lambda pid, base, path: self.brief(0x14, 4, 900, self.pack("PPI12xP16x", base, 0x1000, pid, 0) + wide(path))
        stack = lambda opcode, ticks, *words: self.brief(0x18, opcode, ticks + 1, self.pack("QII" + "P" * len(words), START + ticks, 8, 12, *words))
        return buffer(
            switch(100, 0, 12, 2), self.brief(15, 46, 110, self.pack("PI4x", 0x400010, 12)), stack(32, 110, 0x400010, 0x400101),
            self.brief(15, 46, 120, self.pack("PI4x", self.kernel_base + 0x20, 12)), stack(38, 120, 0x77), stack(32, 120, self.kernel_base + 0x20),
            switch(200, 12, 0, 1), self.brief(15, 46, 210, self.pack("PI4x", self.kernel_base, 0)),
            switch(230, 0, 12, 2), switch(300, 12, 0, 5), switch(350, 0, 12, 2), switch(400, 12, 0, 4), cpu=3, packs=packs,
        ) + buffer(
            self.brief(0x18, 35, 50, self.pack("PP", 0x77, 0x400F01)), self.brief(0x18, 36, 800, self.pack("PP", 0x77, 0x400101)),
            self.system(3, 4, 900, self.pack("PII8xP4x", 0, 8, 4, 0) + sid + b"game.exe\0", 4),
            self.system(5, 1, 100, self.pack("II7P8x", 8, 12, *[0] * 7) + wide("Rendér"), 3), self.system(5, 2, 400, self.pack("II", 8, 12)),
            image(8, 0x400000, r"\Device\Games\game.exe"), image(0, self.kernel_base, r"\SystemRoot\ntoskrnl.exe"),
            self.brief(4, 64, 10, bytes(400)), packs=packs)


X64 = Producer(64)


def sized(data):
    return struct.pack("<H", len(data) + 2) + data


class MadeFiles(TestCase):
    def test_the_kernels_events(self):
        for bits, packs in ((64, False), (64, True), (32, False)):
            with self.subTest(bits=bits, packs=packs):
                producer = Producer(bits)
                capture = self.imported(producer.header() + producer.kernel_buffers(packs))
                self.assertEqual({row["function"]: (row["self_samples"], row["total_samples"]) for row in capture.rows("samples")},
                                 {"game.exe+0x10": (1, 1), "ntoskrnl.exe+0x20": (1, 1), "game.exe+0x100": (0, 2)})
                thread = capture.by("threads", "tid")[12]
                self.assertEqual([thread[key] for key in ("name", "pid", "running_ns", "ready_ns", "blocked_ns")],
                                 ["Rendér", 8, 22_000, 3000, 5000])
                self.assertEqual([(row["name"], row["parent"]) for row in capture.rows("processes")], [("game.exe", 4)])
                self.assertIn("did not understand 1 record", capture.sources()["events"]["detail"])
                self.assertIn("1 sample of idle cores", capture.recording.stderr)

    def test_a_manifest_decodes_both_pointer_sizes(self):
        content = X64.header() + buffer(*(each.event(10, 7, each.pack("PH", 0xABC, bits)) for bits in (32, 64) for each in [Producer(bits)]))
        capture = self.imported(content)
        self.assertEqual([(row["provider"], row["event"]) for row in capture.rows("events")], [(f"{{{PROVIDER}}}", "7")] * 2)
        self.assertIn("--manifest", capture.recording.stderr)
        (self.folder / "game.man").write_text(MANIFEST)
        capture = self.imported(content, "--manifest", self.folder / "game.man")
        self.assertEqual([(row["event"], row["fields"]) for row in capture.rows("events")],
                         [("Made", {"Object": 0xABC, "Size": 32}), ("Made", {"Object": 0xABC, "Size": 64})])
        self.assertNotIn("warning", capture.recording.stderr)

    def test_self_describing_events_decode_and_pair_up(self):
        traits = (12, sized(b"Studio\0"))
        fields = b"name\0\x01" + b"ok\0\x84\x83\x81\x01" + b"two\0\x24\x02\0" + b"at\0\xd8\x02" + b"x\0\x03" + b"ids\0\x44" + b"raw\0\x0e"
        payload = wide("é") + b"\x01" + b"\x05\x06" + b"\x01\0" + b"\xff" + b"\x02\0\x08\x09" + b"\x01\0\xab"
        capture = self.imported(X64.header() + buffer(
            X64.event(10, 0, payload, 1, [traits, (11, sized(b"\x80\0Load\0" + fields))]),
            X64.event(35, 0, b"", 2, [traits, (11, sized(b"\0Load\0"))])))
        first = capture.rows("events")[0]
        self.assertEqual((first["provider"], first["event"], first["fields"]), ("Studio", "Load", {
            "name": "é", "ok": True, "two": [5, 6], "at_count": 1, "at": [{"x": -1, "ids_count": 2, "ids": [8, 9]}], "raw": "0xAB"}))
        self.assertEqual([row["duration_ns"] for row in capture.rows("regions")], [2500])

    def test_each_clock(self):
        for clock, time_ns in ((1, 4000), (2, 4000), (3, 2000)):
            self.assertEqual(self.imported(X64.header(clock) + buffer(X64.event(40, 1, b""))).rows("events")[0]["time_ns"], time_ns)

    def test_loss_and_damage_are_said_and_the_rest_is_kept(self):
        good = buffer(X64.event(1, 1, b""))
        capture = self.imported(X64.header(lost=3) + good[:72] + bytes(8) + good[80:] + good + good[:100])
        self.assertEqual(len(capture.rows("events")), 1)
        for words in ("Windows lost 3 events", "cut short", "1 damaged buffer"):
            self.assertIn(words, capture.summary())
        self.assertIn("cut short", self.refused(X64.header()[:200]))

    def test_no_changed_byte_crashes_it_or_gives_a_bad_capture(self):
        whole = X64.header() + X64.kernel_buffers(True)
        for offset in range(0, len(whole), 7):
            content = whole[:offset] + bytes([whole[offset] ^ 0xF5]) + whole[offset + 1:]
            status = run(FRAMELENS, "import", self.place(content), "-o", self.path, status=None).returncode
            self.assertIn(status, (0, 1), offset)
            if status == 0:
                run(FRAMELENS, "validate", self.path)


class RealFiles(TestCase):
    def test_the_collections_of_dotnet_agree_with_microsofts_decoding(self):
        capture = self.imported(self.real("etw/gcevents.etl"), "--manifest", self.real("etw/ClrEtwAll.man"))
        events = {(row["tid"], row["cpu"], round(row["time_ns"] / 100)): row for row in capture.rows("events")}
        lines = re.findall(r"^EVENT ([\d,.]+): Microsoft\S+ PID=(\d+); TID=(\d+); .*?ProceNum=(\d+); DataLen=\d+; (.*)",
                           self.real("etw/gcevents.baseline.txt").read_text(), re.MULTILINE)
        self.assertGreater(len(lines), 40)
        compared = 0
        for time_ms, pid, tid, cpu, fields in lines:
            ticks = round(float(time_ms.replace(",", "")) * 10_000)
            numbers = {name: int(value.replace(",", ""), 0) for name, value in re.findall(r"(\w+)=(0x\w+|[\d,]+);", fields)}
            near = [row for step in range(-5, 6) if (row := events.get((int(tid), int(cpu), ticks + step)))]
            # The manifest is older than some of the events, which then have no fields.
            shared = [{name: value for name, value in (row["fields"] or {}).items() if name in numbers and isinstance(value, int)}
                      for row in near if row["pid"] == int(pid)]
            agreeing = [each for each in shared if each.items() <= numbers.items()]
            self.assertTrue(agreeing, (time_ms, fields, near))
            compared += max(map(len, agreeing))
        self.assertGreater(compared, 80)
        regions = capture.rows("regions", "--regions", self.real("etw/clr-GC.regions.xml"))
        self.assertEqual(len(regions), 4)
        for row, expected_us in zip(sorted(regions, key=lambda row: row["duration_ns"]), (512, 542, 703, 787)):
            self.assertAlmostEqual(row["duration_ns"] / 1000, expected_us, delta=1)

    def test_a_compressed_self_describing_event(self):
        self.assertEqual([(row["provider"], row["event"], row["fields"]) for row in
                          self.imported(self.real("etw/SelfDescribingSingleEvent.etl")).rows("events")],
                         [("MySource", "TestEvent", {"a": {"b": "Hello", "c": "World!"}})])


if __name__ == "__main__":
    support.main()
