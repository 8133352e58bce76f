"""The overlay on OpenGL windows, read back from the X server. The game checks all state at each swap."""

import overlay_support as overlay
import support
from gl.gl_support import DESKTOP, ES, ES_2_ONLY, GL_2_ONLY, available, environment, on_llvmpipe_only
from overlay_support import MARGIN, WIDTH


class GlTest(overlay.TestCase):
    def play(self, api, *words, bits=8, samples=0, flags=(), env=None):
        return overlay.Game(self, self.launch(support.program("overlay_gl"), api, bits, samples, *words,
                                              flags=["--no-samples", *flags], env=environment(**env or {})))

    def check_new_pictures(self, game, **options):
        """Each is an upload, which touches more state than a blit."""
        self.assert_overlay(game.with_overlay(), **options)
        self.assert_upright(game, tolerance=options.get("tolerance", 0))
        self.assert_overlay(game.with_overlay(), **options)


class Windows(GlTest):
    def test_it_is_there_whatever_the_state_and_changes_none(self):
        for api in available(DESKTOP + ES):
            with self.subTest(api=api):
                game = self.play(api)
                game.open(500, 400)
                self.assert_overlay(game.with_overlay())
                game.tell("awkward")
                self.check_new_pictures(game)
                game.quit()

    def test_srgb_windows_show_the_same_colours(self):
        for api in available(["glx-core", "egl-core", "egl-es3"]):
            with self.subTest(api=api):
                game = self.play(api, "srgb")
                game.open(500, 400)
                game.tell("awkward")
                self.check_new_pictures(game, tolerance=1 if api in ES else 0)
                game.quit()

    def test_multisampled_windows(self):
        for api in available(["glx-core", "glx-compat", "egl-es3"]):
            with self.subTest(api=api):
                game = self.play(api, samples=4)
                game.open(500, 400)
                if api in ES:
                    overlay.status_when(game.recorder, lambda status: "multisampled" in str(status), "the reason")
                    self.assertIsNone(game.shot().box())
                else:
                    self.check_new_pictures(game)
                game.quit()

    def test_names_that_the_game_never_generated_stay_its_own(self):
        for api in available(["glx-compat", "egl-es3"]):
            with self.subTest(api=api):
                game = self.play(api)
                game.open(500, 400)
                game.with_overlay()
                game.tell("names")
                self.check_new_pictures(game)
                game.quit()

    def test_resizing_toggling_and_two_windows_of_one_context(self):
        for api in available(["glx-core", "egl-es3"]):
            with self.subTest(api=api):
                game = self.play(api, flags=["--position", "top-right"])
                game.open(500, 400)
                game.open(420, 500)
                for width, height in (690, 800), (400, 250):
                    game.resize(0, width, height)
                    place = (width - WIDTH - MARGIN, MARGIN)
                    self.assert_overlay(game.shot_when(lambda box: box and box[:2] == place, "its place"), *place)
                    self.assert_overlay(game.with_overlay(1), 420 - WIDTH - MARGIN)
                game.act("hidden")
                self.assertEqual([game.shot(0).box(), game.shot(1).box()], [None, None])
                game.act("compact")
                game.tell("close", 0)
                self.assert_overlay(game.with_overlay(1), 420 - WIDTH - MARGIN)
                game.quit()

    def test_it_goes_with_the_recorder_and_the_game_goes_on(self):
        game = self.play("glx-core")
        game.open(500, 400)
        game.with_overlay()
        game.recorder.kill()
        game.shot_when(lambda box: box is None, "the end of the overlay")
        self.assertIsNone(game.shot(game.open(400, 300)).box())

    def test_its_blit_is_no_work_of_the_games(self):
        game = overlay.Game(self, self.launch(support.program("overlay_gl"), "glx-core", 8, 0, env=environment(),
                                              how=("record", "--overlay", "--no-samples", "-o", self.path)))
        game.open(500, 400)
        overlay.status_when(game.recorder, lambda status: "s a frame" in str(status.get("cost")), "a timed blit")
        game.quit()
        capture = support.Capture(self.path)
        self.assertEqual({row["kind"] for row in capture.rows("gpu")}, {"submit", "pass"})
        self.assertGreater(capture.by("overlay", "part")["gpu"]["per_frame_ns"], 0)


@on_llvmpipe_only("they need Mesa's switches and formats")
class OnMesa(GlTest):
    def test_an_old_context_gets_a_message(self):
        for api, env in ("glx-compat", GL_2_ONLY), ("egl-es2", ES_2_ONLY):
            with self.subTest(api=api):
                game = self.play(api, env=env)
                game.open(500, 400)
                overlay.status_when(game.recorder, lambda status: "older than" in str(status), "the reason")
                self.assertIsNone(game.shot().box())
                self.assertIn("a window has no overlay, since its context is older", game.quit())

    def test_the_hitch_of_its_first_blit_is_called_its_own(self):
        """The driver compiles a shader there."""
        game = overlay.Game(self, self.launch(support.program("overlay_gl"), "glx-core", 8, 0,
                                              env=environment(MESA_SHADER_CACHE_DISABLE="true"),
                                              how=("record", "--overlay-mode", "hidden", "-o", self.path)))
        game.open(500, 400)
        for _ in range(10):
            game.shot()
        game.act("full")
        for _ in range(10):
            game.with_overlay()
        game.quit()
        hitches = support.Capture(self.path).rows("hitches", "--budget", "15ms")
        self.assertIn("the framelens overlay", [row["cause"] for row in hitches])

    def test_zink_gets_one_overlay(self):
        game = self.play("glx-core", env={"MESA_LOADER_DRIVER_OVERRIDE": "zink"})
        game.open(500, 400)
        self.assertIn("zink", game.tell("renderer"))
        self.assert_overlay(game.with_overlay())
        self.assertEqual(len(game.status()["window"]), 1)

    def test_ten_bits(self):
        self.display = self.start_display("800x600x30")
        game = self.play("glx-core", bits=10)
        game.layout = overlay.A2RGB10
        game.open(500, 400)
        self.check_new_pictures(game)
        game.quit()


if __name__ == "__main__":
    support.main()
