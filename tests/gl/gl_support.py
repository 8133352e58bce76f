"""What the OpenGL tests share. Their answers are those of Mesa's llvmpipe."""

import os
import unittest

import support

DESKTOP = ["glx-core", "glx-compat", "egl-core", "egl-compat"]
ES = ["egl-es2", "egl-es3"]
FRAMES = 6  # Of most scenarios in gl_workloads.
SCISSOR = 101 * 37
QUICK = ("--no-samples", "--no-self-test")
ON_HARDWARE = os.environ.get("__GLX_VENDOR_LIBRARY_NAME", "mesa") != "mesa"

# Mesa then offers no more than the game asked for.
ES_2_ONLY = {"MESA_GLES_VERSION_OVERRIDE": "2.0"}
GL_2_ONLY = {"MESA_GL_VERSION_OVERRIDE": "2.1",
             "MESA_EXTENSION_OVERRIDE": "-GL_ARB_timer_query -GL_EXT_timer_query "
                                        "-GL_ARB_query_buffer_object"}
NO_ES_TIMERS = {"MESA_EXTENSION_OVERRIDE": "-GL_EXT_disjoint_timer_query"}


def environment(**extra):
    return {**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1", **extra}


def available(apis):
    """NVIDIA's driver reaches a virtual display through GLX alone."""
    return [api for api in apis if api.startswith("glx") or not ON_HARDWARE]


def on_llvmpipe_only(reason):
    return unittest.skipIf(ON_HARDWARE, reason)


def totals(capture, kind, *columns):
    """The `gpu` view's rows of one kind, as {name: (columns)}."""
    return {row["name"]: tuple(row[column] for column in columns)
            for row in capture.rows("gpu") if row["kind"] == kind}


def spans(capture, kind):
    return [row for row in capture.rows("gpu-spans") if row["kind"] == kind]


class TestCase(support.TestCase):
    def play(self, api, scenario, *flags, env=None):
        return self.record(support.program("gl_workloads"), api, scenario,
                           flags=(*QUICK, *flags), env=environment(**env or {}))

    def assert_nothing_lost(self, capture):
        self.assertEqual({row["lost"] for row in capture.rows("sources")} - {None}, {0})

    def assert_says(self, capture, words):
        self.assertEqual(capture.sources()["gpu"]["detail"].count(words), 1)
