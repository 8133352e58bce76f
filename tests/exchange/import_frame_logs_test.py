"""The CSV of PresentMon and of MangoHud."""

import collections
import csv
import re
from decimal import Decimal

import support
from exchange.import_support import TestCase, durations

TIMES_MS = ["16.5", "17.25", "16.0001", "90", "16.5", "16.75"]
TIMES_NS = [int(Decimal(time) * 10**6) for time in TIMES_MS]


def presentmon(headings="TimeInQPC,MsBetweenPresents,MsGPUBusy", tick_ms="0.0001", of_starts=False):
    """The compositor comes first, and has the fewest frames. It starts 5 ms after the game."""
    rows, clock = [], Decimal(246_696_160)
    for index, time in enumerate(map(Decimal, TIMES_MS)):
        if index < 2:
            rows.append(f"dwm.exe,7,0xA,{(Decimal(246_696_165) + 20 * (index + (not of_starts))) / Decimal(tick_ms):f},20,NA")
        rows.append(f"jeu é.exe,9,0xB,{(clock + time * (not of_starts)) / Decimal(tick_ms):f},{time},{time / 2}")
        clock += time
    return f"Application,ProcessID,SwapChainAddress,{headings}\n" + "\n".join(rows) + "\n"


def mangohud(scale=1, interval_ns=0):
    rows, clock = [], 0
    for index, time in enumerate(TIMES_NS):
        clock += interval_ns or time
        rows.append(f"{1e9 / time:g},{Decimal(time) * scale / 10**6},{40 + index // 3},0,{clock}")
    return "os,cpu,gpu\nSteamOS,\"AMD, Custom\",\nfps,frametime,cpu_load,gpu_temp,elapsed\n" + "\n".join(rows) + "\n"


def resaved(text):
    return {"excel": ("\ufeff" + text.replace("\n", "\r\n")),
            "german": text.replace(",", ";").replace(".", ","),
            "quoted commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
            "unicode text": text.replace(",", "\t").encode("utf-16"),
            "ansi": text.encode("cp1252"),
            "padded": "My run,,,\n\n" + text.replace("\n", ",,\n") + ",,,,\n"}


class PresentMon(TestCase):
    def assert_is_the_log(self, capture):
        self.assertEqual(durations(capture), TIMES_NS)
        self.assertEqual([row["gpu_ns"] for row in capture.rows("frames")[1:]], [time // 2 for time in TIMES_NS])
        self.assertEqual([(row["start_ns"], row["duration_ns"]) for row in capture.rows("frames", "--series", 1)[1:]],
                         [(5_000_000, 20_000_000), (25_000_000, 20_000_000)])
        self.assertIn("jeu é", capture.sources()["frames"]["detail"])

    def test_each_version_gives_the_busiest_swapchain_first(self):
        for arguments in [(), ("TimeInSeconds,msBetweenPresents,msGPUActive", "1000"),
                          ("CPUStartTime,FrameTime,GPUBusy", "1", True)]:
            with self.subTest(arguments):
                self.assert_is_the_log(self.imported(presentmon(*arguments)))

    def test_a_saved_copy_gives_the_same(self):
        for name, content in resaved(presentmon()).items():
            with self.subTest(name):
                self.assert_is_the_log(self.imported(content))

    def test_a_rounded_clock_leaves_the_frame_times_exact(self):
        capture = self.imported(re.sub(r"246696\d+", "2.46696E+12", presentmon()))
        self.assertEqual(durations(capture), TIMES_NS)
        self.assertIn("a spreadsheet has rounded it", capture.recording.stderr)

    def test_a_missing_row_is_no_slow_frame(self):
        capture = self.imported(re.sub(r".*,90,45\n", "", presentmon()))
        self.assertIn("missing from the file in 1 place", capture.summary())
        self.assertIn("worst 17.2 ms", capture.summary())

    def test_a_cut_row_is_named_and_a_wrong_one_refused(self):
        self.assertIn("middle of line 9", self.imported(presentmon()[:-16]).recording.stderr)
        self.assertIn("input:5: msbetweenpresents is '17. Mai'", self.refused(presentmon().replace("17.25", "17. Mai")))
        self.assertIn("dropped its decimal point", self.refused(presentmon().replace("17.25", "1.725.000.000")))

    def test_a_real_log_agrees_with_its_rows(self):
        path = self.real("traces/presentmon_case5.csv")
        chains = collections.defaultdict(list)
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            chains[row["ProcessID"], row["SwapChainAddress"]].append(round(Decimal(row["MsBetweenPresents"]) * 10**6))
        capture = self.imported(path)
        found = [[row["duration_ns"] for row in capture.rows("frames", "--series", series)[1:] if row["reliable"] is not False]
                 for series in range(len(chains))]
        self.assertEqual(found[0], max(chains.values(), key=len))
        self.assertCountEqual(found, chains.values())


class MangoHud(TestCase):
    def test_milliseconds_microseconds_and_saved_copies_give_the_same(self):
        for name, content in {"ms": mangohud(), "us": mangohud(1000), **resaved(mangohud())}.items():
            with self.subTest(name):
                capture = self.imported(content)
                self.assertEqual(durations(capture), TIMES_NS)
                self.assertEqual([(row["name"], row["value"]) for row in capture.rows("counter-values")],
                                 [("CPU load (%)", 40), ("CPU load (%)", 41)])

    def test_grouped_thousands(self):
        for sign in (",", ".", " ", "\u00a0"):
            self.assertEqual(durations(self.imported(f"fps;frametime\n10.6317;94{sign}058\n1180.64;847\n")), [94_058_000, 847_000])

    def test_the_summary_and_a_log_of_unknown_unit_are_refused(self):
        self.assertIn("the log beside it", self.refused("0.1% Min FPS,1% Min FPS,Average FPS\n10.6,167.4,726.9"))
        self.assertIn("input:2: fps is missing", self.refused("fps,frametime\n,16\n60,16\n"))

    def test_a_log_of_some_frames_says_so(self):
        self.assertIn("log_interval=0", self.imported(mangohud(interval_ns=200_000_000)).summary())

    def test_a_row_logged_late_is_no_gap(self):
        capture = self.imported(mangohud().replace(",33750000", ",48750000"))
        self.assertEqual(durations(capture), TIMES_NS)


if __name__ == "__main__":
    support.main()
