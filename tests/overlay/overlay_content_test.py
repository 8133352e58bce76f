"""What the overlay says, against the reports of the same recording."""

import re
import shutil

import overlay_support as overlay
import support
from overlay_support import BGRA8, status_when
from support import BUILD, FRAMELENS, Capture, run

EXAMPLE = BUILD / "bin/framelens-example"


def ms(time_ns):
    return f"{time_ns / 1e6:.{0 if time_ns >= 99.95e6 else 1 if time_ns >= 9.995e6 else 2}f}"


def frames_in(status):
    return int(re.search(r"in (\d+) frames", status["window"][0])[1]) if "window" in status else 0


class Content(overlay.TestCase):
    def test_the_last_hitch_has_the_reports_time_and_cause(self):
        game = self.vulkan(how=("record", "--overlay", "-o", self.path))
        game.open(400, 300, BGRA8, 0)
        status_when(game.recorder, lambda status: frames_in(status) > 80, "ordinary frames")
        game.tell("hitch", 700)

        def shown(status):
            return next((text for text in status.get("last hitch", []) + status.get("worst hitch", [])
                         if "plan_route" in text), None)
        text = shown(status_when(game.recorder, shown, "the hitch"))
        game.quit()
        hitch = max(Capture(self.path).rows("hitches"), key=lambda row: row["duration_ns"])
        self.assertRegex(text, rf"^{ms(hitch['duration_ns'])} ms, \d+ s ago: CPU time in ")
        self.assertEqual(text.partition("CPU time in ")[2], hitch["cause"])

    def test_a_game_without_zones_has_its_rate_limit_passes_and_functions(self):
        game = self.vulkan()
        game.open(400, 300, BGRA8, 0)
        game.tell("load", 25)
        status = status_when(game.recorder, lambda status: "plan_route" in status.get("function", [""])[0]
                             and status["bound"][0].startswith("CPU-bound: ") and frames_in(status) > 60, "the load")
        self.assertNotIn("zone", status)
        self.assertRegex(status["pass"][0], r"400x300.*: at [\d.]+ ms, \+[\d.]+ ms")
        self.assertEqual(len(status["pass"]), 1)
        fps, frame_ms, low = map(float, re.fullmatch(r"(\S+) FPS, (\S+) ms, 1% low (\S+) FPS", status["fps"][0]).groups())
        self.assertAlmostEqual(fps * frame_ms, 1000, delta=10)
        self.assertGreaterEqual(frame_ms, 25)
        self.assertLessEqual(low, fps)

    def test_plain_panels_take_no_samples_and_still_name_the_limit(self):
        game = self.vulkan(flags=["--panels", "fps,graph"])
        game.open(64, 64, BGRA8, 0)
        status_when(game.recorder, lambda status: status.get("bound", [""])[0].startswith("waiting: "), "idling")
        game.tell("load", 25)
        status_when(game.recorder, lambda status: status["bound"][0].startswith("CPU-bound: "), "the load")
        sources = Capture(game.act("save").stdout.strip()).sources()
        self.assertEqual([sources[name]["state"] for name in ("samples", "context-switches")], ["off", "off"])
        self.assertGreater(sources["gpu"]["records"], 20)
        self.assertIn("the overlay's panels", sources["samples"]["detail"])

    def test_a_fast_launcher_beside_the_game_keeps_its_own_numbers(self):
        launcher = '(echo open 44 0 400 200; exec sleep 600) | "$0" > /dev/null & exec "$0"'
        game = overlay.Game(self, self.launch("sh", "-c", launcher, support.program("overlay_vulkan")))
        game.open(640, 600, BGRA8, 0)
        game.tell("load", 60)
        status = status_when(game.recorder, lambda status: len(status["window"]) == 2 and "function" in status
                             and float(status["fps"][0].split()[0]) < 17, "the game's rate")
        self.assertTrue(any(text.startswith("400x200, with 360x118 ") for text in status["window"]), status)

    def test_when_names_fill_the_memory_it_says_so_and_the_recording_goes_on(self):
        game = self.vulkan(how=("record", "--overlay", "--max-size", "1M", "--no-samples", "-o", self.path))
        game.open(400, 300, BGRA8, 0)
        game.tell("babble", 3000)
        self.assertIn("can explain and save no more", game.recorder.stderr.readline())
        self.assertIn("raise --max-size", game.act("save", status=1).stderr)
        picture = game.with_overlay()
        self.assertEqual(picture.at(*picture.box()[:2]), overlay.BANNER)
        game.quit()
        self.assertEqual(len([name for name in Capture(self.path).zones() if len(name) == 1000]), 3000)

    def watch(self, *command, topics):
        """The status once it has the topics, and a capture of the same time."""
        if not shutil.which(command[0]):
            self.skipTest(f"there is no {command[0]}")
        recorder = self.launch(*command)
        status = status_when(recorder, lambda status: topics <= set(status), topics)
        return status, Capture(run(FRAMELENS, "overlay", "save", "--pid", recorder.pid).stdout.strip())

    def test_the_example_has_its_zones_and_the_milestones_of_one_frame(self):
        status, saved = self.watch(EXAMPLE, "--frames", 0, topics={"zone", "milestone"})
        self.assertFalse({"function", "pass"} & set(status))
        names = {re.fullmatch(r".*?: (.*) [\d.]+ ms", text)[1] for text in status["zone"]}
        self.assertIn("render", names)
        self.assertLessEqual(names, set(saved.zones()))
        frames = {}
        for row in saved.rows("milestones"):
            frames.setdefault(row["frame"], []).append(
                f"{row['name']}: at {ms(row['since_start_ns'])} ms, +{ms(row['since_previous_ns'])} ms")
        self.assertIn([", ".join(text.split(", ")[:2]) for text in status["milestone"]], frames.values())

    def test_vkcubes_pass_is_one_of_the_reports(self):
        status, saved = self.watch("vkcube", topics={"pass"})
        passes = [f"+{ms(row['duration_ns'])} ms, {row['pixels']:,} pixels" for row in saved.rows("gpu-spans")
                  if row["kind"] == "pass"]
        self.assertIn(re.search(r"\+[\d.]+ ms.* pixels", status["pass"][0])[0], passes)

    def test_its_cost_is_kept_apart(self):
        game = self.vulkan(how=("record", "--overlay", "-o", self.path))
        game.open(400, 300, BGRA8, 0)
        status_when(game.recorder, lambda status: "s a frame" in str(status.get("cost")), "a timed copy")
        game.quit()
        capture = Capture(self.path)
        run(FRAMELENS, "validate", self.path)
        frames = len(capture.rows("frames"))
        self.assertEqual([(row["kind"], row["count"]) for row in capture.rows("gpu")],
                         [("submit", frames), ("pass", frames)])
        costs = capture.by("overlay", "part")
        self.assertTrue(0 < capture.zones()["framelens overlay"]["count"] <= costs["game"]["frames"] <= frames)
        self.assertTrue(0 < costs["game"]["total_ns"] < capture.zones()["vkQueuePresentKHR"]["total_ns"])
        self.assertGreater(min(costs[part]["per_frame_ns"] for part in ("gpu", "recorder")), 0)
        self.assertRegex(capture.summary(), r"overlay: CPU .*, GPU .* a frame; recorder [\d.]+% of a core")


if __name__ == "__main__":
    support.main()
