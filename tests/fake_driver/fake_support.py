"""What the tests on the fake driver share. settings.h lists the words that choose its fakes."""

import re
from collections import Counter

import support
from support import BUILD, program, run
from vulkan.vulkan_support import environment, findings, validating

WORKLOADS = program("fake_driver_workloads")
FAKE_LAYER = "VK_LAYER_FRAMELENS_fake_driver"
FAKE_FOLDER = BUILD / "tests/fake_driver/layer"
SET_UP_SUBMITS = 2  # One to make the image, and one for the checksum.


def faking(words, validate=False):
    """Validation goes above the fake, and so judges commands by the faked properties."""
    env = validating() if validate else environment(VK_INSTANCE_LAYERS="")
    # Some loaders order layers by these names, and some by the folders they are found in.
    return {**env, "FAKE_DRIVER": words,
            "VK_INSTANCE_LAYERS": f"{env['VK_INSTANCE_LAYERS']}:{FAKE_LAYER}".lstrip(":"),
            "VK_LAYER_PATH": f"/usr/share/vulkan/explicit_layer.d:{FAKE_FOLDER}"}


def misuses(done):
    return re.findall(r"^fake driver: misuse: (.*)$", done.stderr, re.MULTILINE)


def printed(done, name):
    return [int(value) for value in re.findall(rf"^{name} (-?\d+)$", done.stdout, re.MULTILINE)]


def size_in(row):
    """The width of a pass or the group count of a dispatch, which tells it from others."""
    size = re.search(r"\b(\d+)x\d+", row["name"])
    return int(size[1]) if size else None


def spans_of(capture, kind):
    return [{**row, "end_ns": row["start_ns"] + row["duration_ns"]}
            for row in capture.rows("gpu-spans")
            if row["kind"] == kind and row["start_ns"] is not None]


def sizes_of(capture, kind):
    """How many timed spans there are of each size."""
    return Counter(map(size_in, spans_of(capture, kind)))


class FakeTest(support.TestCase):
    def record_on(self, words, *command, flags=(), validate=False, env=None, status=0):
        """Records on the fake, which must have no complaint."""
        capture = self.record(*command, flags=["--no-samples", "--no-self-test", *flags],
                              env=env or faking(words, validate), status=status)
        self.assertEqual(misuses(capture.recording)[:5], [])
        self.assertEqual(findings(capture.recording)[:5], [])
        return capture

    def workload(self, words, *arguments, **options):
        """Also checks that it computes what it does without framelens."""
        capture = self.record_on(words, WORKLOADS, *arguments, **options)
        plain = run(WORKLOADS, *arguments, env=faking(re.sub(r"refuse\S+", "", words)))
        self.assertEqual(printed(capture.recording, "checksum"), printed(plain, "checksum"))
        return capture

    def assert_nothing_lost(self, capture):
        source = capture.sources()["gpu"]
        self.assertIn("Fake GPU", source["detail"])
        self.assertEqual(source["lost"], 0, source["detail"])
