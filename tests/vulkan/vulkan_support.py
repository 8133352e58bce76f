"""What the Vulkan tests share."""

import os
from pathlib import Path

LAVAPIPE = Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")


def environment(**extra):
    """The tests' answers are lavapipe's, so it is used unless the caller has chosen a driver."""
    driver = {"VK_ICD_FILENAMES": str(LAVAPIPE)} if LAVAPIPE.exists() else {}
    return {**driver, **os.environ, **extra}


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
