"""The overlay on Vulkan swapchains, read back from their images, under synchronization validation."""

import os
import signal

import overlay_support as overlay
import support
from fake_driver.fake_support import faking
from overlay_support import BGRA8, MARGIN, WIDTH
from support import run, wait_until
from vulkan.vulkan_support import environment, offscreen, on_lavapipe_only, validating


class Validated(overlay.TestCase):
    def play(self, *words, flags=()):
        return self.vulkan(*words, flags=["--no-samples", *flags], env=validating())

    def finish(self, game):
        self.assertNotIn("Validation", game.quit())

    def check_formats(self, game, formats):
        """A frozen overlay has the same pixels in each."""
        game.open(400, 300, BGRA8, 0)
        overlay.status_when(game.recorder, lambda status: "cost" in status, "a whole second")
        self.assert_upright(game)
        expected = game.shot().inside()
        for each in formats:
            with self.subTest(format=each):
                number = game.open(400, 300, each, 0)
                picture = game.with_overlay(number)
                self.assert_overlay(picture)
                self.assertTrue(picture.inside() == expected)
                game.tell("close", number)

    def offered(self, game):
        pairs = [tuple(map(int, pair.split(","))) for pair in game.tell("formats").split()]
        return [each for each, space in pairs if space == 0 and each in overlay.DECODERS]


class Swapchains(Validated):
    def test_it_is_there_and_the_rest_is_the_games(self):
        game = self.play()
        game.open(640, 480, BGRA8, 0)
        self.assert_overlay(game.with_overlay())
        self.assert_upright(game)
        self.finish(game)

    def test_every_format_that_the_driver_offers(self):
        game = self.play()
        formats = self.offered(game)
        self.assertIn(overlay.BGRA8_SRGB, formats)
        self.check_formats(game, formats)
        self.finish(game)

    def test_resizing_and_new_swapchains(self):
        game = self.play(flags=["--position", "bottom-right"])
        game.open(640, 480, BGRA8, 0)
        for width, height, how in ((1280, 800, "old"), (1, 1, "old"), (500, 700, "fresh"), (90, 60, "fresh"),
                                   (777, 555, "old")):
            game.resize(0, width, height, how)
            if width < WIDTH:
                game.shot_when(lambda box: box == (0, 0, width, height), "a window full of overlay")
                continue
            picture = game.shot_when(lambda box: box and box[2] == WIDTH, "the whole overlay")
            self.assert_overlay(picture, width - WIDTH - MARGIN, height - MARGIN - picture.box()[3])
        self.finish(game)

    def test_windows_in_one_present_get_their_own_sizes(self):
        game = self.play()
        sizes = {(1280, 800): (8, 360), (1920, 1080): (10, 450), (320, 400): (6, 270)}
        for size in sizes:
            game.open(*size, BGRA8, 0)
        for number, (margin, width) in enumerate(sizes.values()):
            self.assert_overlay(game.with_overlay(number), margin, margin, width)
        game.tell("close", 0)
        self.assert_overlay(game.with_overlay(2), 6, 6, 270)
        overlay.status_when(game.recorder, lambda status: len(status["window"]) == 2, "the window's end")
        self.finish(game)

    def test_toggling(self):
        game = self.play()
        game.open(640, 600, BGRA8, 0)
        game.open(400, 300, BGRA8, 0)
        overlay.status_when(game.recorder, lambda status: "pass" in status, "passes")
        for _ in range(3):
            game.act("cycle")
            self.assertIsNone(game.shot().box())
            game.act("cycle")
            compact = game.with_overlay().box()[3]
            game.act("cycle")
            game.shot_when(lambda box: box[3] > compact + 60, "the full overlay")
        self.finish(game)

    def test_imageless_framebuffers_keep_their_usage(self):
        game = self.play("imageless")
        game.open(400, 300, BGRA8, 0)
        self.assert_overlay(game.with_overlay())
        self.finish(game)

    @on_lavapipe_only("an offscreen swapchain leaves objects of its own")
    def test_swapchains_that_outlive_the_device_leave_nothing_of_ours(self):
        def complaints(*flags):
            game = self.play(flags=flags)
            game.open(400, 300, BGRA8, 0)
            game.shot() if flags else game.with_overlay()
            return game.quit("leave").count("has not been destroyed")
        hidden = complaints("--mode", "hidden")
        self.assertGreater(hidden, 0)
        self.assertEqual(complaints(), hidden)

    def test_it_goes_with_the_recorder_and_the_game_goes_on(self):
        game = self.play()
        game.open(400, 300, BGRA8, 0)
        game.with_overlay()
        game.recorder.send_signal(signal.SIGSTOP)
        game.shot_when(lambda box: box is None, "the end of old numbers")
        game.recorder.send_signal(signal.SIGCONT)
        game.with_overlay()
        game.recorder.kill()
        game.shot_when(lambda box: box is None, "the end of the overlay")
        game.resize(0, 500, 400, "old")
        self.assertIsNone(game.shot(game.open(400, 300, BGRA8, 0)).box())
        output, errors = game.recorder.communicate("quit\n", timeout=support.TIMEOUT_S)
        self.assertNotIn("Validation", "".join(game.printed) + output + errors)
        wait_until(lambda: not support.is_running(game.pid), "the game's end")


@on_lavapipe_only("it needs a real swapchain")
class TenBits(Validated):
    screen = "800x600x30"

    def test_a_deep_display(self):
        game = self.play()
        self.assertIn(overlay.A2RGB10, self.offered(game))
        game.open(400, 300, overlay.A2RGB10, 0)
        self.assert_overlay(game.with_overlay())
        self.assert_upright(game)
        self.finish(game)


class Offscreen(Validated):
    def play(self, words=""):
        return self.vulkan(flags=["--no-samples"], env=offscreen(validating(), words))

    def test_other_orders_and_depths(self):
        game = self.play()
        formats = self.offered(game)
        self.assertLessEqual({overlay.RGBA8_SRGB, overlay.A2BGR10, overlay.RGBA16F}, set(formats))
        self.check_formats(game, formats)
        self.finish(game)

    def test_in_hdr_the_banners_red_is_paper_white(self):
        """That is 203 nits: 58% of PQ by ITU-R BT.2408, and 2.54 times scRGB's 80."""
        hdr10, scrgb = 1000104008, 1000104002
        game = self.vulkan(flags=["--no-samples"], env=offscreen(environment()))
        game.act("freeze")
        for layout, space, red in (overlay.A2BGR10, hdr10, 0.58), (overlay.RGBA16F, scrgb, 2.54):
            picture = game.with_overlay(game.open(400, 300, layout, space))
            self.assertAlmostEqual(picture.at(MARGIN, MARGIN)[0] / 255, red, delta=0.005)

    def test_what_cannot_take_it_is_named(self):
        b10g11r11 = 122
        for words, layout, reason in ("", b10g11r11, "its pixel format"), ("no-copies", BGRA8, "the driver cannot copy"):
            game = self.play(words)
            game.tell("open", layout, 0, 400, 300)
            overlay.status_when(game.recorder, lambda status, reason=reason: reason in str(status), reason)
            output = game.quit()
            self.assertIn(f"a window has no overlay, since {reason}", output)
            self.assertNotIn("Validation", output)


@on_lavapipe_only("they need the fake driver, or a real swapchain")
class OnLavapipe(Validated):
    def test_a_driver_without_memory_costs_only_the_overlay(self):
        game = self.vulkan(flags=["--no-samples"], env=faking("refuse=vkAllocateMemory:0", validate=True))
        game.open(400, 300, BGRA8, 0)
        overlay.status_when(game.recorder, lambda status: "refused" in str(status), "the reason")
        game.resize(0, 300, 300, "old")
        self.finish(game)

    def test_vkcube_outside_the_overlay_is_as_without_it(self):
        """Its cube turns, so the window's edge and the overlay's column are what can be compared."""
        recorder = self.launch("vkcube", flags=["--mode", "compact", "--no-samples"], env=validating())
        overlay.status_when(recorder, lambda status: "cost" in status and "GPU unknown" not in status["cost"][0]
                            and "not shown" not in status["cost"][0], "a timed copy")
        dump = self.folder / "screen.xwd"
        run("xwd", "-display", self.display, "-root", "-out", dump)
        screen = overlay.Picture(dump.read_bytes()[-1400 * 820 * 4:], 1400, 820)
        screen.rows = [row[100 * 4:] for row in screen.rows[100:]]  # Where it puts its window.
        self.assertEqual(screen.at(MARGIN, MARGIN), overlay.GROUND)
        self.assertEqual(screen.at(MARGIN + WIDTH - 1, MARGIN), overlay.GROUND)
        sky = screen.at(499, 499)
        around = [(x, MARGIN - 1) for x in range(500)] + [(MARGIN - 1, y) for y in range(500)]
        self.assertEqual({screen.at(*place) for place in around + [(MARGIN + WIDTH, MARGIN)]}, {sky})
        os.killpg(recorder.pid, signal.SIGTERM)
        self.assertNotIn("Validation", "".join(recorder.communicate(timeout=support.TIMEOUT_S)))


if __name__ == "__main__":
    support.main()
