"""Chrome trace JSON."""

import collections
import gzip
import json
import random
from decimal import Decimal

import support
from exchange.import_support import TestCase, durations
from support import FRAMELENS, Capture, run


def event(phase, name, time, **more):
    return {"ph": phase, "name": name, "ts": time, "pid": 1, "tid": 2, **more}


def totals(capture):
    return {name: (row["count"], row["total_ns"], row["self_ns"]) for name, row in capture.zones().items()}


class ChromeTrace(TestCase):
    def test_each_phase(self):
        capture = self.imported(json.dumps({"other": {"note": '"traceEvents": ['}, "traceEvents": [
            event("X", "inner }", 2, dur=3), event("E", "", 10), event("B", "outer", -10),
            event("X", "across", 8, dur=4), event("B", "open", 20), event("E", "", 1, tid=3),
            event("b", "load", 0, id="0x1"), event("b", "load", 1, id="0x2"), event("e", "load", 4, id="0x2"),
            event("e", "load", 30, id="0x1", tid=3),
            event("i", "boom", 5), event("C", "memory", 6, args={"heap": 7, "note": "x", "stack": "2.5"}), event("s", "flow", 1),
            *(event("I", "DrawFrame", time) for time in (0, 16, 40)),
            event("M", "thread_name", 0, args={"name": "main"})]}))
        self.assertEqual(totals(capture), {"outer": (1, 20_000, 17_000), "inner }": (1, 3000, 3000), "open": (0, None, None),
                                           "across": (1, 4000, 4000), "load": (2, 33_000, 33_000)})
        self.assertEqual([(row["time_ns"], row["thread"], row["text"]) for row in capture.rows("marks")], [(15_000, "main", "boom")])
        self.assertEqual([(row["name"], row["value"]) for row in capture.rows("counter-values")], [("memory heap", 7), ("memory stack", 2.5)])
        self.assertEqual(durations(capture), [16_000, 24_000])
        self.assertIn("1 event for a counter's value that is no number, 1 event for an end without a begin, 1 event of flows", capture.recording.stderr)

    def test_each_compositor_has_its_own_frames(self):
        capture = self.imported(json.dumps([event("I", "DrawFrame", 16 * frame + tree, args={"layerTreeId": tree})
                                            for frame in range(3) for tree in (1, 2)]))
        self.assertEqual([durations(capture, "--series", series) for series in (0, 1)], [[16_000] * 2] * 2)

    def test_nothing_is_made_up_or_denied_later(self):
        self.imported(json.dumps([event("X", "a", 0, dur=5), *(event("C", "load", 1, pid=pid, args={"value": pid}) for pid in (1, 2))]))
        exported = json.loads(run(FRAMELENS, "export", self.path, "--format", "chrome-json", "-o", "-").stdout)["traceEvents"]
        self.assertEqual([each["name"] for each in exported if each["ph"] == "X"], ["a"])
        self.assertEqual(len({each["name"] for each in exported if each["ph"] == "C"}), 2)
        run(FRAMELENS, "record", "-o", self.folder / "own.flens", "--", "true")
        run(FRAMELENS, "merge", "--shift", self.folder / "own.flens", self.path, "-o", self.path)
        self.assertNotIn("none were recorded", Capture(self.path).sources()["zones"]["detail"] or "")
        self.assertNotIn("imported as", Capture(self.path).summary())

    def test_any_overlap_keeps_every_duration(self):
        dice = random.Random(1)
        events = [event("X", f"z{index}", dice.randrange(200), dur=dice.randrange(40)) for index in range(500)]
        self.assertEqual({name: row["max_ns"] for name, row in self.imported(json.dumps(events)).zones().items()},
                         {each["name"]: each["dur"] * 1000 for each in events})

    def test_microseconds_since_1970_keep_their_nanoseconds(self):
        capture = self.imported('[{"ph": "i", "name": "a", "ts": 1712345678901234.567, "pid": "GPU", "tid": "stream"}]')
        self.assertEqual([(row["time_ns"], row["thread"]) for row in capture.rows("marks")], [(1712345678901234567, "stream")])

    def test_a_list_may_stay_open_but_an_event_must_be_json(self):
        start = "[\n" + json.dumps(event("X", "a", 1, dur=2)) + ",\n"
        self.assertNotIn("warning", self.imported(start).recording.stderr)
        self.assertIn("ends within the event that starts on line 3", self.imported(start + '{"ph": "X", "na').recording.stderr)
        self.assertIn("input:3: the event that starts here is not JSON", self.refused(start + '{"ts": 1,5}]'))
        self.assertIn("levels deep", self.refused(start + '{"args":' + "[" * 100_000))
        self.assertIn("nothing that can be imported", self.refused('{"traceEvents": []}'))

    def test_samples_of_javascript(self):
        nodes = [{"id": index + 1, "callFrame": {"functionName": name}, **more} for index, (name, more) in enumerate(
            [("(root)", {"children": [2, 3]}), ("(idle)", {}), ("tick", {}), ("", {"parent": 3})])]
        capture = self.imported(json.dumps([
            event("P", "Profile", 1, id=1, args={"data": {"startTime": 1}}),
            event("P", "ProfileChunk", 9, id=1, tid=9,
                  args={"data": {"cpuProfile": {"nodes": nodes, "samples": [3, 2, 4, 4]}, "timeDeltas": [5] * 4}})]))
        self.assertEqual({row["function"]: (row["tid"], row["self_samples"], row["total_samples"])
                          for row in capture.rows("samples", "--by", "thread")}, {"tick": (2, 1, 3), "(anonymous)": (2, 2, 2)})

    def test_real_traces_keep_each_whole_event(self):
        for name, read in (("chrome116_devtools.json", open), ("amd_mi250_kineto.json.gz", gzip.open)):
            path = self.real(f"traces/{name}")
            with read(path, "rb") as file:
                events = json.load(file, parse_float=Decimal)["traceEvents"]
            expected = collections.defaultdict(list)
            for each in events:
                if each["ph"] == "X" and "dur" in each:
                    expected[each["name"]].append(int(each["dur"] * 1000))
            for each in events:
                if each["ph"] == "b":
                    expected.pop(each["name"], None)
            zones = self.imported(path).zones()
            self.assertEqual({name: (zones[name]["count"], zones[name]["mean_ns"], zones[name]["max_ns"]) for name in expected},
                             {name: (len(times), sum(times) // len(times), max(times)) for name, times in expected.items()})


if __name__ == "__main__":
    support.main()
