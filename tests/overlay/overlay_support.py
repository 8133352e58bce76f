"""What the overlay's tests share: games that do as they are told, and their pictures."""

import json
import struct

import support
from support import FRAMELENS, program, run, wait_until
from vulkan.vulkan_support import environment

WIDTH = 360
MARGIN = 8
GROUND = (0x14, 0x17, 0x1C)
BANNER = (0xFF, 0xC8, 0x57)
MAGENTA = (255, 0, 255)

BGRA8, BGRA8_SRGB, RGBA8, RGBA8_SRGB, ABGR8, ABGR8_SRGB = 44, 50, 37, 43, 51, 57
A2RGB10, A2BGR10, RGBA16, RGBA16F = 58, 64, 91, 97


def _packed(shifts, bits):
    most = (1 << bits) - 1
    return lambda pixel: tuple(round((int.from_bytes(pixel, "little") >> shift & most) * 255 / most)
                               for shift in shifts)


DECODERS = {
    **dict.fromkeys((BGRA8, BGRA8_SRGB), _packed((16, 8, 0), 8)),
    **dict.fromkeys((RGBA8, RGBA8_SRGB, ABGR8, ABGR8_SRGB), _packed((0, 8, 16), 8)),
    A2RGB10: _packed((20, 10, 0), 10),
    A2BGR10: _packed((0, 10, 20), 10),
    RGBA16: _packed((0, 16, 32), 16),
    RGBA16F: lambda pixel: tuple(round(value * 255) for value in struct.unpack("<3e", pixel[:6])),
}


class Picture:
    def __init__(self, data, width, height, layout=BGRA8):
        self.size = len(data) // (width * height)
        self.width = width
        self.rows = [data[y * width * self.size:(y + 1) * width * self.size] for y in range(height)]
        self.decode = DECODERS[layout]

    def at(self, x, y):
        return self.decode(self.rows[y][x * self.size:(x + 1) * self.size])

    def box(self):
        """The smallest (x, y, width, height) that holds all but the game's magenta, or None."""
        pixels = {row[i:i + self.size] for row in (self.rows[0], self.rows[-1])
                  for i in (0, len(row) - self.size)}
        plain = next((pixel * self.width for pixel in pixels if self.decode(pixel) == MAGENTA), None)
        if plain is None:
            return 0, 0, self.width, len(self.rows)
        marked = [y for y, row in enumerate(self.rows) if row != plain]
        if not marked:
            return None
        changes = 0
        for y in marked:
            changes |= int.from_bytes(self.rows[y], "little") ^ int.from_bytes(plain, "little")
        left = ((changes & -changes).bit_length() - 1) // (8 * self.size)
        right = (changes.bit_length() - 1) // (8 * self.size)
        return left, marked[0], right + 1 - left, marked[-1] + 1 - marked[0]

    def inside(self):
        x, y, width, height = self.box()
        return [[self.at(x + i, y + j) for i in range(width)] for j in range(height)]


class Game:
    """One of the two puppets, under the overlay."""

    def __init__(self, test, recorder):
        self.test = test
        self.recorder = recorder
        self.printed = []
        self.windows = {}
        self.layout = BGRA8
        self.pid = int(self.hear())

    def hear(self):
        for line in self.recorder.stdout:
            if line.startswith("= "):
                return line[2:].strip()
            self.printed.append(line)
        raise AssertionError(f"the game has ended:\n{''.join(self.printed)}{self.recorder.stderr.read()}")

    def tell(self, *words):
        self.recorder.stdin.write(" ".join(map(str, words)) + "\n")
        self.recorder.stdin.flush()
        return self.hear()

    def open(self, width, height, *surface):
        number = int(self.tell("open", *surface, width, height))
        self.windows[number] = (width, height, surface[0] if surface else self.layout)
        return number

    def resize(self, number, width, height, *how):
        self.test.assertEqual(self.tell("resize", number, width, height, *how), "done")
        self.windows[number] = (width, height, self.windows[number][2])

    def shot(self, number=0):
        path = self.test.folder / "shot"
        self.test.assertEqual(self.tell("shot", number, path), "done")
        return Picture(path.read_bytes(), *self.windows[number])

    def shot_when(self, condition, what, number=0):
        """The first picture whose box meets the condition."""
        shots = [None]

        def is_there():
            shots[0] = self.shot(number)
            return condition(shots[0].box())
        wait_until(is_there, what)
        return shots[0]

    def with_overlay(self, number=0):
        return self.shot_when(lambda box: box, "the overlay", number)

    def act(self, action, status=0):
        return run(FRAMELENS, "overlay", action, "--pid", self.recorder.pid, status=status)

    def status(self):
        return status_of(self.recorder)

    def quit(self, order="quit"):
        """Returns all that was printed."""
        output, errors = self.recorder.communicate(order + "\n", timeout=support.TIMEOUT_S)
        self.test.assertEqual(self.recorder.returncode, 0, output + errors)
        return "".join(self.printed) + output + errors


def status_of(recorder):
    """Texts by topic; nothing until the overlay listens."""
    done = run(FRAMELENS, "overlay", "status", "--pid", recorder.pid, "--format", "json", status=None)
    topics = {}
    for row in json.loads(done.stdout)["rows"] if done.returncode == 0 else []:
        topics.setdefault(row["topic"], []).append(row["text"])
    return topics


def status_when(recorder, condition, what):
    found = [None]

    def is_there():
        found[0] = status_of(recorder)
        return condition(found[0])
    try:
        wait_until(is_there, what)
    except AssertionError as error:
        raise AssertionError(f"{error}: {found[0]}") from None
    return found[0]


class TestCase(support.TestCase):
    screen = "1400x820x24"

    def setUp(self):
        super().setUp()
        self.display = self.start_display(self.screen)

    def launch(self, *command, flags=(), how=("overlay",), env=None):
        return self.start(FRAMELENS, *how, "--no-self-test", *flags, "--", *command, cwd=self.folder,
                          env={**(env or environment()), "DISPLAY": self.display})

    def vulkan(self, *words, **options):
        return Game(self, self.launch(program("overlay_vulkan"), *words, **options))

    def assert_overlay(self, picture, x=MARGIN, y=MARGIN, width=WIDTH, tolerance=0):
        """It is a solid rectangle there, with text on it, and all else is the game's."""
        box = picture.box()
        self.assertEqual(box[:3], (x, y, width))
        inside = picture.inside()
        for corner in inside[-1][0], inside[-1][-1]:
            self.assertLessEqual(max(abs(a - b) for a, b in zip(corner, GROUND)), tolerance, corner)
        colours = {colour for row in inside for colour in row}
        self.assertNotIn(MAGENTA, colours)
        self.assertGreater(len(colours), 40)

    def assert_upright(self, game, number=0, tolerance=0):
        """Freezes it, which puts a banner at the top."""
        game.act("freeze")

        def has_banner():
            picture = game.with_overlay(number)
            return all(abs(a - b) <= tolerance for a, b in zip(picture.at(*picture.box()[:2]), BANNER))
        wait_until(has_banner, "the banner")
