"""Each export is read by another program's parser, and compared with the reports."""

import ast
import collections
import gzip
import json
import re
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import support
from exchange.import_support import TestCase
from support import BUILD, FRAMELENS, run

PPROF = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")
PERFETTO = Path(__file__).with_name("trace.proto")
HOSTILE = '</title><script>alert("x")</script> & ;\n\x1b\uffff é'
SVG = "{http://www.w3.org/2000/svg}"


def decode(schema, message, path):
    """By protoc. Every field is a list."""
    with path.open("rb") as file:
        text = run("protoc", f"-I{schema.parent}", f"--decode={message}", schema, stdin=file).stdout
    stack = [collections.defaultdict(list)]
    for line in map(str.strip, text.splitlines()):
        assert not line[0].isdigit(), f"{line} is not in {schema}"
        if line == "}":
            stack.pop()
        elif line.endswith("{"):
            stack[-1][line[:-2]].append(inner := collections.defaultdict(list))
            stack.append(inner)
        else:
            name, value = line.split(": ", 1)
            stack[-1][name].append(ast.literal_eval("b" + value).decode() if value[0] == '"' else ast.literal_eval(value))
    return stack[0]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.rows = [], set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        if self.tags[-1:] == ["td"] and data.strip():
            self.rows[-1].append(data)


class Exports(TestCase):
    def export(self, name, *flags):
        run(FRAMELENS, "export", self.path, "-o", self.folder / name, *flags)
        return self.folder / name

    def perfetto(self, *flags):
        """(track, name, duration or value) of each event."""
        tracks, names, open_slices, events = {}, {}, collections.defaultdict(list), []
        packets = decode(PERFETTO, "Trace", self.export("a.pftrace", *flags))["packet"]
        for packet in packets:
            for track in packet["track_descriptor"]:
                self.assertLessEqual(set(track["parent_uuid"]), set(tracks))
                tracks[track["uuid"][0]] = "Zones" if track["thread"] else "".join(track["name"])
            names |= {name["iid"][0]: name["name"][0] for data in packet["interned_data"] for name in data["event_names"]}
        for packet in sorted((each for each in packets if each["track_event"]), key=lambda each: each["timestamp"]):
            (event,), (time,) = packet["track_event"], packet["timestamp"]
            (kind,), (track,) = event["type"], event["track_uuid"]
            if kind == 1:
                open_slices[track].append((names[event["name_iid"][0]], time))
            elif kind == 2:
                name, start = open_slices[track].pop()
                events.append((tracks[track], name, time - start))
            else:
                events.append((tracks[track], names[event["name_iid"][0]], None) if kind == 3 else
                              ("counter", tracks[track], event["double_counter_value"][0]))
        return events

    def chrome(self, *flags):
        events = json.loads(self.export("a.json", *flags).read_text(), parse_float=Decimal)["traceEvents"]
        tracks = {(each["pid"], each["tid"]): "Zones" if each["tid"] < 5_000_000 else each["args"]["name"].split("): ")[-1]
                  for each in events if each["name"] == "thread_name"}
        return [("counter", each["name"], float(each["args"]["value"])) if each["ph"] == "C" else
                (tracks[each["pid"], each["tid"]], each["name"], int(each["dur"] * 1000) if "dur" in each else None)
                for each in events if each["ph"] in "XiC"]

    def folded(self, *flags):
        return [(stack.split(";"), int(weight)) for line in self.export("a.folded", *flags).read_text().split("\n")[:-1]
                for stack, weight in [line.rsplit(" ", 1)]]

    def pprof(self, *flags):
        """(names from the leaf outwards, values) of each sample."""
        (self.folder / "a.pb").write_bytes(gzip.decompress(self.export("a.pprof", *flags).read_bytes()))
        profile = decode(PPROF, "perftools.profiles.Profile", self.folder / "a.pb")
        self.assertEqual(profile["string_table"][0], "")
        functions = {each["id"][0]: profile["string_table"][each["name"][0]] for each in profile["function"]}
        locations = {each["id"][0]: functions[each["line"][0]["function_id"][0]] for each in profile["location"]}
        return [([locations[each] for each in sample["location_id"]], sample["value"]) for sample in profile["sample"]]

    def flame(self, *flags):
        return [(group.find(f"{SVG}title").text, {name: float(group.find(f"{SVG}rect").get(name)) for name in ("x", "y", "width")})
                for group in ElementTree.parse(self.export("a.svg", *flags)).iter(f"{SVG}g")]

    def record_example(self, *flags):
        return self.record(BUILD / "bin/framelens-example", "--frames", 40, flags=["--no-self-test", *flags])

    def test_traces_hold_what_the_reports_do(self):
        capture = self.record_example()
        for flags in ([], ["--frame", "10-12", "--thread", "main"]):
            events = self.perfetto(*flags)
            self.assertCountEqual(self.chrome(*flags), events)
            zones = collections.defaultdict(list)
            for track, name, duration in events:
                if track in ("Zones", "Driver calls"):
                    zones[name].append(duration)
            self.assertEqual({name: (len(times), sum(times) // len(times)) for name, times in zones.items()},
                             {name: (row["count"], row["mean_ns"]) for name, row in capture.zones(*flags).items() if row["count"]})
        events = self.perfetto()
        self.assertEqual([value for track, _, value in events if "frame marks" in track],
                         [row["duration_ns"] for row in capture.rows("frames")])
        self.assertCountEqual([value for track, _, value in events if track in ("Submits", "Labels", "Passes and dispatches")],
                              [row["duration_ns"] for row in capture.rows("gpu-spans") if row["duration_ns"] is not None])
        self.assertCountEqual([(name, value) for track, name, value in events if track == "counter"],
                              [(row["name"], row["value"]) for row in capture.rows("counter-values")])

    def test_stacks_hold_what_the_reports_do(self):
        capture = self.record_example()
        for kind, name, column, flags in (("samples", "function", "innermost_samples", []), ("zones", "name", "self_ns", []),
                                          ("zones", "name", "self_ns", ["--from", "0.3"])):
            with self.subTest(kind):
                expected, folded, pprof = (collections.Counter() for _ in range(3))
                for row in capture.rows(kind, *flags):
                    expected[row[name]] += row[column] or 0
                for stack, weight in self.folded("--stacks", kind, *flags):
                    folded[stack[-1]] += weight
                for stack, values in self.pprof("--stacks", kind, *flags):
                    pprof[stack[0]] += values[kind == "zones"]
                self.assertGreater(len(expected), 5)
                self.assertEqual(folded, expected)
                self.assertEqual(pprof, expected)
        self.assertEqual(self.flame()[0][0], f"all ({sum(row['self_samples'] for row in capture.rows('samples')):,} samples, 100.0%)")

    def test_stacks_of_hooked_calls(self):
        capture = self.record_example("--callgraph=example::Navigation*")
        rows = capture.rows("callgraph", "--by", "top-down")
        self.assertGreater(len(rows), 1)
        self.assertCountEqual([(stack[0], *values) for stack, values in self.pprof("--stacks", "calls")],
                              [(row["function"], row["calls"], row["self_ns"] or 0) for row in rows])

    def import_zones(self):
        return self.imported(json.dumps([{"ph": "X", "name": name, "ts": start, "dur": length, "pid": 1, "tid": 1}
                                         for name, start, length in (("frame", 0, 80), (HOSTILE, 50, 20), ("z", 10, 40))]))

    def test_a_flame_graphs_boxes_are_to_scale(self):
        self.import_zones()
        self.assertCountEqual([(title[-16:].split("(")[-1], box["x"], box["width"], box["y"]) for title, box in self.flame()[2:]],
                              [("80.0 µs, 100.0%)", 0, 1199.5, 45), ("20.0 µs, 25.0%)", 0, 299.5, 28), ("40.0 µs, 50.0%)", 300, 599.5, 28)])

    def test_names_stay_text(self):
        self.import_zones()
        self.assertIn(("Zones", HOSTILE, 20_000), self.perfetto())
        self.assertIn(("Zones", HOSTILE, 20_000), self.chrome())
        self.assertIn(([HOSTILE, "frame"], [1, 20_000]), self.pprof())
        self.assertCountEqual([(len(stack), weight) for stack, weight in self.folded()], [(2, 20_000), (3, 20_000), (3, 40_000)])
        self.assertEqual(sum(title.startswith(HOSTILE[:36]) for title, _ in self.flame()), 1)
        page = Page(self.export("a.html").read_text())
        self.assertNotIn("script", page.tags)
        self.assertEqual(page.attributes & {"src", "href"}, set())
        self.assertEqual([row[1:3] for row in page.rows if row and row[0].startswith(HOSTILE[:36])], [["1", "20.0 µs"]])

    def test_the_page_has_the_reports_rows(self):
        capture = self.record_example()
        page = Page(self.export("a.html").read_text())
        self.assertEqual([row[-1] for row in page.rows[:len(capture.rows("summary"))]], [row["text"] for row in capture.rows("summary")])
        for line in run(FRAMELENS, "report", self.path, "zones", "--top", 5).stdout.splitlines()[1:6]:
            self.assertIn(re.split(r"  +", line)[:4], [row[:4] for row in page.rows])
        self.assertEqual(page.tags.count("svg"), 2)

    def test_a_failure_leaves_the_file_as_it_was(self):
        self.import_zones()
        kept = self.folder / "kept.svg"
        kept.write_text("kept")
        before = self.path.read_bytes()
        for flags, status, words in (([kept, "--stacks", "samples"], 1, "no samples"), ([kept.with_suffix(".x")], 2, "give --format"),
                                     ([self.path, "--format", "html"], 2, "would be lost"),
                                     (["/dev/full", "--format", "folded"], 1, "No space")):
            self.assertIn(words, run(FRAMELENS, "export", self.path, "-o", *flags, status=status).stderr)
        self.assertEqual((kept.read_text(), self.path.read_bytes()), ("kept", before))
        self.assertIn("thread;frame;z 40000\n", run(FRAMELENS, "export", self.path, "-o", "-", "--format", "folded").stdout)


if __name__ == "__main__":
    support.main()
