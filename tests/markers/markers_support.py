"""Scripts for markers_game, and the tests that Vulkan and OpenGL share."""

import json

import support
from support import run
from vulkan.vulkan_support import ON_HARDWARE, on_lavapipe_only

GAME = support.program("markers_game")
AUTOMATIC, TIMESTAMPS, POLLED = range(3)
METHODS = {TIMESTAMPS: "timestamps", POLLED: "polled"}
ISOLATED = 1
SEEN_LATE, INSIDE_PASS, SOFTWARE = 1, 2, 4
MS = 1_000_000
SCISSOR = "draw 101 37 1"
SCISSOR_PIXELS = 3737
FINISH = ["end", "submit", "collect", "idle", "collect"]


def create(method=AUTOMATIC, flags=0, milestones=0, frames=0, wait_us=60_000_000, size=24, later=0):
    return f"create {size} {method} {flags} {milestones} {frames} {wait_us} {later}"


def render(*commands, target="plain"):
    return [f"pass {target}", *commands, "end-pass"]


def work(name, rounds):
    return [*render(f"draw 256 256 {rounds}"), f"mark outside {name}"]


def counted(name="scissor", samples=1, target="plain"):
    return [f"pixels outside {samples}", *render(SCISSOR, target=target), f"end-pixels {name}"]


def frame(*parts):
    return ["begin", *parts, FINISH]


def lines_of(script):
    if isinstance(script, str):
        return script + "\n"
    return "".join(map(lines_of, script))


class Played:
    """What the game printed."""

    def __init__(self, done):
        self.lines = [json.loads(line) for line in done.stdout.splitlines()]
        self.rows = [line for line in self.lines if "frame" in line]
        self.problems = [line["problem"] for line in self.lines if "problem" in line]
        self.echoes = [line["echo"] for line in self.lines if "echo" in line]

    def column(self, *names):
        return [row[names[0]] if len(names) == 1 else tuple(row[name] for name in names)
                for row in self.rows]


class SharedTests:
    """Mixed into a TestCase that has `api`, and `environment()` for the game."""

    polled_doubts = 0  # Of a polled set that was not asked to isolate.

    def play(self, *script, api=None, env=None):
        done = run(GAME, api or self.api, input=lines_of(script), env=env or self.environment())
        self.assertNotIn("Validation", done.stdout + done.stderr)
        return Played(done)

    def play_recorded(self, *script, flags=()):
        capture = self.record(GAME, self.api, flags=["--no-samples", *flags],
                              input=lines_of(script), env=self.environment())
        self.assertNotIn("Validation", capture.recording.stdout + capture.recording.stderr)
        return Played(capture.recording), capture

    def assert_problems(self, played, *parts):
        self.assertEqual(len(played.problems), len(parts), played.problems)
        for problem, part in zip(played.problems, parts):
            self.assertIn(part, problem)

    def measure_both_ways(self, rounds, frames):
        """For each frame, its milestones in pairs: polled, and by timestamps."""
        # With the GPU a little behind, the game is already polling when the frame starts.
        lead_in = render(f"draw 256 256 {rounds}")
        passes = [work("short", rounds), work("long", 3 * rounds), work("last", rounds)]
        played = self.play(create(POLLED, ISOLATED), create(TIMESTAMPS, ISOLATED),
                           [lead_in, frame(passes)] * (frames + 1))
        self.assert_problems(played)
        pairs = list(zip(*([row for row in played.rows if row["method"] == method]
                           for method in ("polled", "timestamps"))))
        self.assertEqual(len(pairs), 3 * (frames + 1))
        return [pairs[first:first + 3] for first in range(3, len(pairs), 3)]

    def test_polled_and_timestamped_times_agree(self):
        """A busy machine delays some polls, so it takes three good frames of many."""
        rounds, agreed = 1000, 0
        for attempt in range(1, 13):
            frames = self.measure_both_ways(rounds, 5)
            agreed += sum(all(stamped["since_previous_ns"] >= 20 * MS
                              and polled["doubts"] == stamped["doubts"] == 0
                              and abs(polled[time] / stamped[time] - 1) <= 0.1
                              for polled, stamped in pairs
                              for time in ("since_start_ns", "since_previous_ns"))
                          for pairs in frames)
            if agreed >= 3:
                return
            # Longer passes reach 20 ms on a fast machine, and outlast a busy one's delays.
            if frames[0][0][1]["since_previous_ns"] < 40 * MS * attempt:
                rounds = min(2 * rounds, 200_000 if ON_HARDWARE else 20_000)
        self.fail(f"only {agreed} frames agreed; the last was {frames[-1]}")

    def test_times_follow_the_work(self):
        for method in METHODS:
            played = self.play(create(method, ISOLATED),
                               [frame(work("1x", 500), work("8x", 4000), work("again", 500))] * 5)
            least = {name: min(row["since_previous_ns"] for row in played.rows[3:]
                               if row["name"] == name) for name in ("1x", "8x", "again")}
            self.assertGreater(least["8x"], 2 * max(least["1x"], least["again"]))
            for first in range(0, 15, 3):
                rows = played.rows[first:first + 3]
                self.assertEqual(sum(row["since_previous_ns"] for row in rows),
                                 rows[-1]["since_start_ns"])

    def test_a_scissor_is_counted_exactly(self):
        between_draws = render(SCISSOR, "pixels inside 1", SCISSOR, "end-pixels inside", SCISSOR)
        for method in METHODS:
            played = self.play(create(method, frames=2), [frame(
                counted("outside"), work("plain", 1), between_draws, counted("msaa", 4, "msaa"),
                "pixels outside 1", "end-pixels empty")] * 5)
            self.assertEqual(played.column("name", "pixels"),
                             [("outside", SCISSOR_PIXELS), ("plain", None),
                              ("inside", SCISSOR_PIXELS), ("msaa", SCISSOR_PIXELS),
                              ("empty", 0)] * 5)
            self.assertEqual(set(played.column("method")), {METHODS[method]})
            self.assertEqual([doubts & INSIDE_PASS != 0 for doubts in played.column("doubts")],
                             [False, False, True, True, False] * 5)

    def test_the_capture_has_what_the_game_read(self):
        columns = ("frame", "name", "method", "since_start_ns", "since_previous_ns", "latency_ns",
                   "pixels")
        for method in METHODS:
            played, capture = self.play_recorded(
                create(method, ISOLATED),
                [frame(work("sky", 100), counted(), render("pixels inside 1", SCISSOR,
                                                           "end-pixels inside"))] * 4)
            self.assertEqual(played.column("pixels"), [None, SCISSOR_PIXELS, SCISSOR_PIXELS] * 4)
            self.assertNotIn(None, played.column("since_start_ns"))
            rows = capture.rows("milestones")
            self.assertEqual([tuple(row[name] for name in columns) for row in rows],
                             played.column(*columns))
            for row, doubts in zip(rows, played.column("doubts")):
                if doubts & SEEN_LATE:
                    self.assertIs(row["reliable"], False)
            self.assertEqual(capture.sources()["gpu"]["lost"], 0)

    @on_lavapipe_only("it is about software drivers")
    def test_a_software_driver_is_doubted_unless_isolated(self):
        script = [create(), frame(work("sky", 1))]
        played, capture = self.play_recorded(script)
        self.assertEqual(played.column("method", "doubts"), [("timestamps", SOFTWARE)])
        self.assertIs(capture.rows("milestones")[0]["reliable"], False)
        played, capture = self.play_recorded(script, flags=["--gpu", "isolated"])
        self.assertEqual(played.column("doubts"), [0])
        # The capture knows too, and so does not judge them by the other mode's self-test.
        self.assertNotIn("Record with --gpu isolated", str(capture.report("milestones")["notes"]))

    def test_a_recorder_that_comes_late_gets_them(self):
        game = self.start(GAME, self.api, env=self.environment())

        def draw():
            game.stdin.write(lines_of([frame(counted()), "echo drawn"]))
            game.stdin.flush()
            while "drawn" not in (line := game.stdout.readline()):
                self.assertIn("scissor", line)

        def is_recorded():
            draw()
            return "scissor" in run(support.FRAMELENS, "report", self.path, "milestones",
                                    status=None).stdout

        game.stdin.write(lines_of(create()))
        draw()
        recorder = self.start(support.FRAMELENS, "record", "-o", self.path, "--no-samples", "--pid",
                              game.pid, env=self.environment())
        support.wait_until(is_recorded, "a milestone in the capture")
        game.stdin.close()
        self.assertEqual(recorder.wait(support.TIMEOUT_S), 0)
        row = support.Capture(self.path).rows("milestones")[-1]
        self.assertGreater(row["frame"], 0)
        # Only the times of a queue that was announced can be judged.
        self.assertIsNotNone(row["reliable"])
        self.assertEqual(row["pixels"], SCISSOR_PIXELS)

    def test_timestamps_never_wait_and_frames_stay_in_flight(self):
        def in_flight(width):
            return ["begin", "pixels outside 1", render(f"draw {width} 10 1"),
                    f"end-pixels {width}", "end", "submit", "collect"]

        played, capture = self.play_recorded(
            create(TIMESTAMPS, frames=3), "do hold", [in_flight(width) for width in (1, 2, 3, 4)],
            "echo released", "do release", "idle", "collect", in_flight(5), "idle", "collect")
        self.assertEqual(played.column("frame", "pixels"), [(2, 30), (4, 50)])
        self.assertLess(played.lines.index({"echo": "released"}), played.lines.index(played.rows[0]))
        self.assertIn("raise max_frames", played.problems[0])
        self.assertEqual([(row["frame"], row["pixels"]) for row in capture.rows("milestones")],
                         [(0, 10), (1, 20), (2, 30), (4, 50)])
        self.assertEqual(capture.sources()["gpu"]["lost"], 1)
        self.assertIn("raise max_frames", json.dumps(capture.report("sources")))

    def test_the_polled_wait_is_bounded(self):
        played, capture = self.play_recorded(
            create(POLLED, wait_us=20_000), "do hold", "begin", counted("held"), "end", "submit",
            "collect", "do release", "idle", "begin", counted("free"), "end", "submit", "idle",
            "collect")
        self.assert_problems(played, "wait ran out")
        unknown = ("since_start_ns", "since_previous_ns", "latency_ns", "pixels")
        for held, free in (played.rows, capture.rows("milestones")):
            self.assertEqual([held[column] for column in unknown], [None] * 4)
            self.assertEqual((free["name"], free["pixels"]), ("free", SCISSOR_PIXELS))
            self.assertIsNotNone(free["since_start_ns"])

    def test_a_late_poll_says_so(self):
        played, capture = self.play_recorded(create(POLLED), "do hold", "begin", work("sky", 1),
                                             "end", "submit", "do release", "idle", "sleep 30",
                                             "collect")
        self.assertEqual(played.column("doubts", "latency_ns"), [(SEEN_LATE | self.polled_doubts, None)])
        report = capture.report("milestones")
        self.assertIs(report["rows"][0]["reliable"], False)
        self.assertIn("before the game looked", " ".join(report["notes"]))

    def test_a_frame_that_is_too_full_keeps_its_first_milestones(self):
        for method in METHODS:
            played = self.play(create(method, milestones=2),
                               frame(counted("a"), "mark outside b", counted("c")),
                               frame(counted("d")))
            self.assertEqual(played.column("name", "pixels"),
                             [("a", SCISSOR_PIXELS), ("b", None), ("d", SCISSOR_PIXELS)])
            self.assert_problems(played, "Raise max_milestones", "Raise max_milestones")

    def test_misuse_is_named_and_spoils_nothing_else(self):
        mistakes = [
            (["mark outside x", "end"], [], ["no frame was open"] * 2),
            (frame("mark 0 x", "mark 512 x", "pixels 1 1"), [], ["of its place"] * 3),
            (frame("end-pixels x"), [], ["had not begun"]),
            (frame("pixels outside 1"), [], ["still open"]),
            (frame(counted("x", samples=65)), [("x", None)], ["number of samples"]),
            (frame("pixels outside 1", "mark outside x", counted("y"), "end-pixels outer"),
             [("outer", SCISSOR_PIXELS)], ["do not nest"] * 3),
            (["begin", "mark outside x", "submit"], [], ["never ended"]),
        ]
        for method in METHODS:
            played = self.play(create(method, frames=2),
                               [[script, frame(counted("good"))] for script, _, _ in mistakes])
            self.assertEqual(played.column("name", "pixels"),
                             [row for _, rows, _ in mistakes
                              for row in [*rows, ("good", SCISSOR_PIXELS)]])
            self.assert_problems(played, *[part for _, _, parts in mistakes for part in parts])

    def test_options_of_other_releases_and_bad_ones(self):
        """A set that could not be made is null, and the game goes on using it."""
        played = self.play(create(size=28), create(size=28, later=1), create(size=0),
                           create(method=3), create(flags=2), create(milestones=4097),
                           create(frames=65), frame(counted()))
        self.assert_problems(played, *["FramelensMilestoneOptions"] * 6)
        self.assertEqual(played.column("pixels"), [SCISSOR_PIXELS])

    def test_names_stay_text(self):
        names = ['"quoted", \\ <b>%s%n</b>', "=1+1", "影 🌒", "x" + "é" * 200, "NULL"]
        played, capture = self.play_recorded(create(),
                                             frame([f"mark outside {name}" for name in names]))
        expected = [*names[:3], "x" + "é" * 63, ""]
        self.assertEqual(played.column("name"), expected)
        self.assertEqual([row["name"] for row in capture.rows("milestones")], expected)
        self.assertEqual(self.play(create(), frame("mark outside " + "é" * 200)).column("name"),
                         ["é" * 63])
