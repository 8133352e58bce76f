"""How a recording starts and stops: signals, --duration, --pid, launchers and terminals."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import termios
from pathlib import Path

import support
from support import FRAMELENS, Capture, is_running, program, run, wait_until


class Launched(support.TestCase):
    def test_the_game_keeps_its_streams_words_and_status(self):
        capture = self.record("sh", "-c", 'cat; printf "%s|" "$@"; exit 3', "sh", "[a,b]", "--", "",
                              "--help", input="typed\n", status=3)
        self.assertEqual(capture.recording.stdout, "typed\n[a,b]|--||--help|")
        self.assertIn("exited with status 3", capture.recording.stderr)
        self.assertNotIn("\r", capture.recording.stderr, "a status line went to a pipe")

    def test_the_game_inherits_no_signal_state_limit_or_descriptor_of_ours(self):
        probe = ["sh", "-c", "grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n; ls /proc/self/fd"]
        self.assertEqual(self.record(*probe).recording.stdout, run(*probe).stdout)

    def test_ctrl_c_on_a_terminal(self):
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(FRAMELENS, ["framelens", "record", "-o", self.path, "--", program("steady")])
        self.addCleanup(os.close, terminal)
        screen = b""

        def shows(text):
            nonlocal screen
            if text not in screen and select.select([terminal], [], [], 0.1)[0]:
                screen += os.read(terminal, 4096)
            return text in screen

        wait_until(lambda: shows(b" FPS) "), "the status line")
        os.write(terminal, b"\x03")
        wait_until(lambda: shows(b"framelens: wrote"), "the summary")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 128 + signal.SIGINT)
        run(FRAMELENS, "validate", self.path)
        self.assertGreater(Capture(self.path).zones()["tiny"]["count"], 100)

    def test_a_signal_to_the_recorder_reaches_the_game(self):
        recorder, _ = self.start_steady()
        recorder.send_signal(signal.SIGTERM)
        self.assertEqual(recorder.wait(60), 128 + signal.SIGTERM)
        self.assertIn("killed by signal 15", Capture(self.path).summary())

    def test_a_signal_reaches_a_wrapped_game_once_however_it_was_sent(self):
        for send in (os.kill, os.killpg):
            recorder = self.start(FRAMELENS, "record", "-o", self.path, "--", "sh", "-c",
                                  '"$0"; true', program("count_signals"))
            self.assertEqual(recorder.stdout.readline(), "ready\n")
            send(recorder.pid, signal.SIGINT)
            self.assertEqual(recorder.communicate(timeout=60)[0], "1\n")
            self.assertEqual(Capture(self.path).zones()["shut down"]["count"], 1)

    def test_children_from_before_the_recording_are_left_alone(self):
        recorder = self.start("sh", "-c", 'sleep 600 & echo $!; exec "$@"', "sh", FRAMELENS,
                              "record", "-o", self.path, "--duration", "0.2", "--", "sleep", "600")
        server = int(recorder.stdout.readline())
        self.assertEqual(recorder.wait(60), 0)
        self.assertTrue(is_running(server))

    def test_a_held_terminal_does_not_hold_up_the_recording(self):
        ours, theirs = pty.openpty()
        for fd in (ours, theirs):
            self.addCleanup(os.close, fd)
        termios.tcflow(theirs, termios.TCOOFF)
        self.start("sh", "-c", f'exec "$@" 2> {os.ttyname(theirs)}', "sh", FRAMELENS, "record",
                   "-o", self.path, "--", program("steady"))
        capture = Capture(self.path)
        wait_until(capture.has_frames, "frames")
        wait_until(lambda: sum(row["duration_ns"] for row in capture.rows("frames")) > 1.5e9,
                   "frames after the first status line")

    def test_a_closed_stderr_does_not_become_the_capture(self):
        run("sh", "-c", '"$@" 2>&-', "sh", FRAMELENS, "record", "-o", self.path, "--", "sh", "-c",
            "sleep 0.7 &")
        run(FRAMELENS, "validate", self.path)

    def test_a_game_that_ignores_ctrl_c_is_left_running(self):
        recorder, game = self.start_steady(stubborn=True)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(60), 128 + signal.SIGINT)
        run(FRAMELENS, "validate", self.path)
        self.assertTrue(is_running(game))

    def test_duration_ends_even_a_stubborn_game(self):
        for stubborn in (False, True):
            recorder, game = self.start_steady("--duration", "0.5", stubborn=stubborn)
            self.assertEqual(recorder.wait(60), 0)
            self.assertFalse(is_running(game))
            frames = Capture(self.path).rows("frames")
            self.assertTrue(0 < sum(row["duration_ns"] for row in frames) < 2.5e9)

    def test_keep_running_frees_the_game_and_waits_for_it(self):
        recorder, game = self.start_steady("--duration", "0.3", "--keep-running")
        wait_until(lambda: run(FRAMELENS, "validate", self.path, status=None).returncode == 0,
                   "the capture to close")
        self.assertTrue(is_running(game))
        self.assertEqual(recorder.communicate("\n", 60)[0], "finished\n")
        self.assertEqual(recorder.returncode, 7)

    def test_follows_a_game_that_its_launcher_leaves_behind(self):
        capture = self.record("sh", "-c", '(sleep 0.3; "$0" 1 1000) & exit 4', program("flood"), status=4)
        self.assertEqual(capture.zones()["inner"]["count"], 1000)

    def test_does_not_wait_for_an_idle_daemon(self):
        recorder = self.start(FRAMELENS, "record", "-o", self.path, "--", "sh", "-c", "sleep 600 & echo $!")
        daemon = int(recorder.stdout.readline())
        self.assertEqual(recorder.wait(60), 0)
        self.assertTrue(is_running(daemon))


class NotInstrumented(support.TestCase):
    def test_32_bit_and_static_children_run_on_and_are_named(self):
        children = {"alien_static": "static"}
        with contextlib.suppress(OSError):  # It takes a 32-bit loader.
            run(program("alien_32"), status=9)
            children["alien_32"] = "32-bit"
        for sampler in ([], [program("no_perf")]):
            done = run(*sampler, FRAMELENS, "record", "-o", self.path, "--", "sh", "-c", 'for child; do "$child" 2>&1; echo $?; done; sleep 0.3',
                       "-", *map(program, children))
            self.assertEqual(done.stdout, "9\n" * len(children))
            self.assertEqual({row["name"]: row["not_instrumented"] for row in Capture(self.path).rows("processes")
                              if row["not_instrumented"]}, children)
            self.assertRegex(Capture(self.path).summary(), r"alien_static \(static\) (was|were) not instrumented")
        self.assertNotIn("instrumented", self.record("sh", "-c", "env true; true").summary())


class Attached(support.TestCase):
    def setUp(self):
        super().setUp()
        self.game = self.start(program("steady"))
        self.game.stdout.readline()

    def attach(self, path):
        recorder = self.start(FRAMELENS, "record", "-o", path, "--pid", self.game.pid)
        wait_until(lambda: Capture(path).has_frames(), "frames")
        return recorder

    def test_twice_in_a_row(self):
        for _ in range(2):
            run(FRAMELENS, "record", "-o", self.path, "--pid", self.game.pid, "--duration", "0.6")
            run(FRAMELENS, "validate", self.path)
            capture = Capture(self.path)
            zones, frames = capture.zones(), len(capture.rows("frames"))
            self.assertGreater(frames, 5)
            self.assertAlmostEqual(zones["tiny"]["count"], 100 * frames, delta=100)
            self.assertEqual([row["name"] for row in capture.rows("threads")], ["named early"])
            self.assertEqual(capture.sources()["gpu"]["state"], "unavailable")
            if support.has_perf_events():
                self.assertEqual(capture.rows("samples")[0]["function"], "simulate")
        self.assertEqual(self.game.communicate("\n", 60)[0], "finished\n")

    def test_sessions_overlap_and_end_on_their_own(self):
        other = self.folder / "other.flens"
        first, second = self.attach(self.path), self.attach(other)
        first.send_signal(signal.SIGINT)
        self.assertEqual(first.wait(60), 0)
        self.assertIsNone(self.game.poll())
        self.game.communicate("\n", 60)
        self.assertEqual(second.wait(60), 0)
        for path in (self.path, other):
            run(FRAMELENS, "validate", path)
            zones = Capture(path).zones()
            self.assertAlmostEqual(zones["tiny"]["count"], 100 * zones["simulate"]["count"], delta=200)

    def test_killed_recorders_do_not_use_up_the_slots(self):
        for index in range(9):
            recorder = self.attach(self.folder / f"{index}.flens")
            recorder.kill()
            recorder.wait()
        self.assertIsNone(self.game.poll())

    def test_the_games_memory_is_given_back(self):
        run(FRAMELENS, "record", "-o", self.path, "--pid", self.game.pid, "--duration", "0.5")
        self.assertGreater(Capture(self.path).zones()["tiny"]["count"], 1000)
        status = Path(f"/proc/{self.game.pid}/status").read_text()
        self.assertLessEqual(int(status.split("RssShmem:")[1].split()[0]), 16)

    def test_a_process_that_is_gone(self):
        gone = subprocess.Popen(["true"])
        gone.wait()
        done = run(FRAMELENS, "record", "-o", self.path, "--pid", gone.pid, status=1)
        self.assertIn(f"no process {gone.pid}", done.stderr)
        self.assertFalse(self.path.exists())


if __name__ == "__main__":
    support.main()
