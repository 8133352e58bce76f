"""The example game, alone and recorded."""

import ctypes
import struct

import support
from support import BUILD, run
from vulkan_support import environment, findings, gpu_counts, validating

EXAMPLE = BUILD / "bin/framelens-example"


class OnlyWindow:
    """Does what a window manager would to the one window of a display."""

    def __init__(self, name):
        self.x = ctypes.CDLL("libX11.so.6")
        self.x.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(name.encode()))
        root = ctypes.c_ulong(self.x.XDefaultRootWindow(self.display))
        unused, children = ctypes.c_ulong(), ctypes.POINTER(ctypes.c_ulong)()
        self.x.XQueryTree(self.display, root, *map(ctypes.byref, (unused, unused, children, unused)))
        self.window = ctypes.c_ulong(children[0])

    def resize(self, width, height):
        self.x.XResizeWindow(self.display, self.window, width, height)
        self.x.XFlush(self.display)

    def close(self):
        protocols, delete = (self.x.XInternAtom(self.display, name, False)
                             for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = 33
        event = struct.pack("iLiPLLil", client_message, 0, 0, 0, self.window.value, protocols, 32,
                            delete)
        self.x.XSendEvent(self.display, self.window, False, ctypes.c_long(0), event.ljust(192, b"\0"))
        self.x.XCloseDisplay(self.display)


class Example(support.TestCase):
    def test_a_recording_has_all_its_work(self):
        frames = 125
        capture = self.record(EXAMPLE, "--frames", frames, env=validating())
        self.assertEqual(findings(capture.recording), [])
        self.assertEqual(len(capture.rows("frames")), frames)
        self.assertEqual(gpu_counts(capture, "pass"),
                         {"shadows": frames, "scene": frames, "post": frames})
        self.assertEqual(gpu_counts(capture, "dispatch"), {"sparks": frames})
        zones = capture.zones()
        for name in ("update", "render", "steer doves", "steer robins"):
            self.assertEqual(zones[name]["count"], frames, name)
        self.assertEqual(zones["find paths"]["count"], 2)
        sources = capture.sources()
        self.assertEqual((sources["frames"]["lost"], sources["gpu"]["lost"]), (0, 0))

        plain = run(EXAMPLE, "--frames", frames, env=environment())
        self.assertIn(f"Drew {frames} frames", plain.stdout)
        self.assertEqual(capture.recording.stdout, plain.stdout)

    def test_it_survives_resizing_and_ends_when_closed(self):
        display = self.start_display()
        game = self.start(EXAMPLE, "--frames", 0, env=validating(DISPLAY=display))
        self.assertIn("Drawing 640x360", game.stdout.readline())
        window = OnlyWindow(display)
        for width, height in ((300, 500), (1, 1), (777, 333)):
            window.resize(width, height)
            while f"Drawing {width}x{height}" not in (line := game.stdout.readline()):
                self.assertTrue(line.startswith("Drawing"), line)
        window.close()
        self.assertNotIn("Validation", game.stdout.read())
        self.assertEqual(game.wait(), 0)

    def test_errors_say_what_to_do(self):
        self.assertIn("DISPLAY", run(EXAMPLE, status=1, env=environment(DISPLAY="")).stderr)
        missing = str(self.folder / "no-driver.json")
        no_driver = environment(VK_ICD_FILENAMES=missing, VK_DRIVER_FILES=missing)
        self.assertIn("mesa-vulkan-drivers", run(EXAMPLE, status=1, env=no_driver).stderr)
        self.assertIn("usage:", run(EXAMPLE, "--frames", "-1", status=2).stderr)


if __name__ == "__main__":
    support.main()
