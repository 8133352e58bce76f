"""What the Vulkan tests share."""

import os
import unittest
from pathlib import Path

from support import BUILD

LAVAPIPE = Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")
ON_HARDWARE = "lvp" not in os.environ.get("VK_ICD_FILENAMES", "lvp")


def on_lavapipe_only(reason):
    return unittest.skipIf(ON_HARDWARE, reason)


def offscreen(env, words=""):
    """The environment with the layer of tests/offscreen beneath all others."""
    folders = f"/usr/share/vulkan/explicit_layer.d:{BUILD}/tests/offscreen/layer"
    layers = [name for name in env.get("VK_INSTANCE_LAYERS", "").split(":") if name and "offscreen" not in name]
    return {**env, "OFFSCREEN": words, "VK_LAYER_PATH": folders,
            "VK_INSTANCE_LAYERS": ":".join([*layers, "VK_LAYER_FRAMELENS_offscreen"])}


def environment(**extra):
    """Lavapipe is used unless the caller has chosen a GPU's driver, which cannot present to Xvfb."""
    driver = {"VK_ICD_FILENAMES": str(LAVAPIPE)} if LAVAPIPE.exists() else {}
    env = {**driver, **os.environ, **extra}
    return offscreen(env) if ON_HARDWARE else env


def validating(**extra):
    """An environment with the validation layer, which prints its findings on stdout."""
    checks = ("VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
              "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT")
    return environment(VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation",
                       VK_LAYER_ENABLES=":".join(checks), **extra)


def findings(done):
    return [line for line in (done.stdout + done.stderr).splitlines() if "Validation " in line]


def gpu_counts(capture, kind):
    return {row["name"]: row["count"] for row in capture.rows("gpu") if row["kind"] == kind}
