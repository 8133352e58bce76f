"""Starting the overlay, setting it up, and controlling it."""

import ctypes
import os
import re
import signal
import time

import overlay_support as overlay
import support
from overlay_support import BGRA8, MARGIN, WIDTH, status_when
from support import FRAMELENS, Capture, run, wait_until
from vulkan.vulkan_support import environment


class FocusedWindow:
    def __init__(self, name):
        self.x = ctypes.CDLL("libX11.so.6")
        self.x.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(name.encode()))
        root, zero = ctypes.c_ulong(self.x.XDefaultRootWindow(self.display)), ctypes.c_ulong(0)
        self.window = ctypes.c_ulong(self.x.XCreateSimpleWindow(self.display, root, 900, 0, 9, 9, 0, zero, zero))
        self.x.XMapWindow(self.display, self.window)
        self.x.XSetInputFocus(self.display, self.window, 0, zero)

    def belong_to(self, pid):
        name, cardinal = ctypes.c_ulong(self.x.XInternAtom(self.display, b"_NET_WM_PID", False)), ctypes.c_ulong(6)
        self.x.XChangeProperty(self.display, self.window, name, cardinal, 32, 0, ctypes.byref(ctypes.c_long(pid)), 1)
        self.x.XSync(self.display, False)

    def close(self):
        self.x.XCloseDisplay(self.display)


class Control(overlay.TestCase):
    def play(self, *flags, **options):
        game = self.vulkan(flags=["--no-samples", *flags], **options)
        game.open(800, 600, BGRA8, 0)
        return game

    def captures(self):
        return sorted(path.name for path in self.folder.glob("*.flens*"))

    def press(self, game, keys, mode):
        run("xdotool", "key", keys, env={**os.environ, "DISPLAY": self.display})
        status_when(game.recorder, lambda status: status["mode"] == [mode], mode)

    def test_nothing_is_saved_until_asked(self):
        game = self.play()
        game.with_overlay()
        self.assertNotIn("framelens", game.quit())
        self.assertEqual(self.captures(), [])

    def test_saves_are_numbered_whole_and_never_replace_another(self):
        game = self.play("-o", "race.flens", "--last", 1)
        game.with_overlay()
        first = game.act("save").stdout
        (self.folder / "race-2.flens").write_text("another recording's")
        self.assertEqual(first + game.act("save").stdout,
                         f"{self.folder}/race-1.flens\n{self.folder}/race-3.flens\n")
        self.assertIn("to race-3.flens, after framelens overlay save", game.quit())
        self.assertEqual(self.captures(), ["race-1.flens", "race-2.flens", "race-3.flens"])
        run(FRAMELENS, "validate", self.folder / "race-3.flens")
        self.assertTrue(Capture(self.folder / "race-3.flens").has_frames())

    def test_a_save_that_fails_says_why_and_the_next_works(self):
        (self.folder / "saves").mkdir()
        game = self.play("-o", "saves/race.flens")
        (self.folder / "saves").rmdir()
        self.assertIn("cannot write saves/race-1.flens", game.act("save", status=1).stderr)
        (self.folder / "saves").mkdir()
        self.assertTrue(game.act("save").stdout.endswith("/saves/race-1.flens\n"))

    def test_record_keeps_all_and_saves_beside_it(self):
        game = self.play(how=("record", "--overlay", "-o", self.path))
        game.with_overlay()
        game.act("save")
        game.quit()
        self.assertEqual(self.captures(), ["test-1.flens", "test.flens"])
        for path in self.folder.glob("*.flens"):
            run(FRAMELENS, "validate", path)
        whole, saved = ({row["duration_ns"] for row in Capture(path).rows("frames")[1:]}
                        for path in (self.path, self.folder / "test-1.flens"))
        self.assertGreater(len(saved), 10)
        self.assertLessEqual(saved, whole)

    def test_hotkeys(self):
        game = self.play()
        game.with_overlay()
        self.press(game, "F6", "full")
        for mode in "hidden", "compact", "full":
            self.press(game, "shift+F6", mode)
        self.press(game, "ctrl+Shift_R+F7", "full, frozen")
        self.press(game, "shift+F7", "full")
        self.press(game, "shift+F8", "full")
        wait_until(lambda: self.captures() == ["capture-1.flens"], "the save")
        self.assertIn("after the overlay's hotkey", game.quit())

    def test_keys_typed_into_another_programs_window_are_left_to_it(self):
        game = self.play()
        game.with_overlay()
        window = FocusedWindow(self.display)
        self.addCleanup(window.close)
        window.belong_to(os.getpid())
        run("xdotool", "key", "shift+F6", env={**os.environ, "DISPLAY": self.display})
        game.status()  # By its answer, the overlay has seen the key.
        window.belong_to(game.pid)
        self.press(game, "shift+F7", "full, frozen")

    def test_a_save_just_before_the_games_end_is_answered(self):
        game = self.play()
        game.act("hidden")
        saver = self.start(FRAMELENS, "overlay", "save", "--pid", game.recorder.pid)
        game.with_overlay()  # Its notice.
        game.quit()
        self.assertEqual(saver.communicate()[0], f"{self.folder}/capture-1.flens\n")

    def test_a_save_reaches_back_to_what_is_frozen(self):
        game = self.play("--last", 1)
        game.with_overlay()
        game.tell("hitch", 400)
        status_when(game.recorder, lambda status: re.match(r"up to (\d{3,}) ms", status["graph"][0]), "the spike")
        game.act("freeze")
        time.sleep(7)  # Without the freeze, it would be cut off after six seconds.
        frames = Capture(game.act("save").stdout.strip()).rows("frames")
        self.assertGreater(sum(row["duration_ns"] for row in frames), 8e9)

    def test_a_game_that_hangs_is_not_shown_at_its_last_rate(self):
        game = self.play()
        status_when(game.recorder, lambda status: "FPS" in status["fps"][0], "frames")
        os.kill(game.pid, signal.SIGSTOP)
        status_when(game.recorder, lambda status: status["fps"][0].startswith("no frame for"), "the silence")

    def test_other_hotkeys(self):
        game = self.play("--cycle-key", "O", "--freeze-key", "ctrl + o", "--save-key", "none")
        game.with_overlay()
        self.press(game, "ctrl+o", "full, frozen")
        self.press(game, "shift+F6", "full, frozen")
        self.press(game, "o", "hidden, frozen")

    def test_a_frozen_picture_stays_while_the_game_goes_on(self):
        game = self.play()
        status_when(game.recorder, lambda status: "cost" in status, "a whole second")
        self.assert_upright(game)
        frozen, status = game.shot().rows, game.status()
        game.tell("hitch", 300)
        game.act("save")
        wait_until(lambda: game.shot().rows == frozen, "the frozen picture, after the save's notice")
        self.assertEqual(game.status()["graph"], status["graph"])
        game.act("resume")
        self.assertNotEqual(game.status()["fps"], status["fps"])

    def test_flags_win_over_the_users_config_as_windows_saves_it(self):
        config = self.folder / "config/framelens/overlay.conf"
        config.parent.mkdir(parents=True)
        config.write_text("# Mine\r\nPosition = top_right\r\nscale = 200%  # big\r\npanels = \"graph\"\r\n"
                          "margin=30", encoding="utf-16")
        game = self.play("--margin", 5, env=environment(XDG_CONFIG_HOME=str(config.parent.parent)))
        self.assertEqual(game.with_overlay().box(), (800 - 2 * WIDTH - 10, 10, 2 * WIDTH, 2 * (56 + 12)))

    def test_the_games_id_finds_it_and_two_must_be_told_apart(self):
        first, second = self.play(), self.play()
        run(FRAMELENS, "overlay", "hidden", "--pid", first.pid)
        self.assertEqual([first.status()["mode"], second.status()["mode"]], [["hidden"], ["full"]])
        message = run(FRAMELENS, "overlay", "status", status=1).stderr
        for game in first, second:
            self.assertIn(f"--pid {game.recorder.pid} ", message)

    def test_it_ends_with_the_recording(self):
        game = self.play("--duration", 3, "--keep-running")
        self.assertEqual(game.with_overlay().box()[:2], (MARGIN, MARGIN))
        game.shot_when(lambda box: box is None, "the overlay's end")
        self.assertIn("has no overlay", game.act("cycle", status=1).stderr)
        game.quit()


class Usage(support.TestCase):
    def refusal(self, *words, status=2):
        done = run(FRAMELENS, *words, status=status, cwd=self.folder)
        self.assertEqual(list(self.folder.glob("*.flens")), [])
        return done.stderr

    def test_the_games_status_and_output_are_its_own(self):
        done = run(FRAMELENS, "overlay", "--", "sh", "-c", "echo hello; exit 7", status=7, cwd=self.folder)
        self.assertEqual(done.stdout, "hello\n")
        self.assertIn("the overlay was never shown", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_what_cannot_work_is_refused_before_the_game_starts(self):
        for words, reason in (
                (["overlay"], "either -- COMMAND or an action"),
                (["overlay", "vkcube"], "put -- before the game's command"),
                (["overlay", "cycle", "--", "true"], "either -- COMMAND or an action"),
                (["overlay", "cycle", "--scale", 2], "only --pid and --format"),
                (["overlay", "--pid", 1, "--", "true"], "--pid chooses a running overlay"),
                (["overlay", "--gpu", "off", "--", "true"], "leave out --gpu off"),
                (["overlay", "--scale", "huge", "--", "true"], "from 0.5 to 4"),
                (["record", "--overlay", "--pid", os.getpid()], "instead of --pid"),
                (["record", "--overlay-panels", "fps,ram", "--", "true"], "fps, graph, hitch")):
            with self.subTest(words=words):
                self.assertIn(reason, self.refusal(*words))

    def test_bad_files_are_named(self):
        (self.folder / "my.conf").write_text("mode = compact\n\nposition = up\n")
        for flags, reason in ((["--config", "my.conf"], "my.conf:3: position 'up': choose from top-left"),
                              (["--config", "none.conf"], "none.conf"),
                              (["--save-key", "shift+f6"], "are the same"),
                              (["-o", "missing/game.flens"], "cannot write missing/game-1.flens")):
            with self.subTest(flags=flags):
                self.assertIn(reason, self.refusal("overlay", *flags, "--", "true", status=1))


if __name__ == "__main__":
    support.main()
