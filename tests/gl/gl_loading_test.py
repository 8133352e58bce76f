"""The preload gets into every kind of game, and changes nothing for other programs."""

import re
import shutil
from pathlib import Path

import gl_support
import support
from gl_support import QUICK, environment, totals
from support import FRAMELENS, program, run

LIBRARIES = support.BUILD / "lib/framelens"
PRELOAD = f"{LIBRARIES.resolve()}/libframelens_gl-${{PLATFORM}}.so"
OVERLAY = str(program("libgl_overlay.so"))
FRAMES = 5  # Of ways.c, each time that it loads OpenGL.


class Loading(gl_support.TestCase):
    def watch(self, *command, status=0, **variables):
        return self.record(*command, flags=QUICK, status=status,
                           env=environment(**variables))

    def assert_frames(self, capture, count):
        self.assertEqual(capture.sources()["frames"]["records"], count)
        self.assertEqual(totals(capture, "pass", "count"), {"window": (count,)})
        self.assert_nothing_lost(capture)

    def test_linked(self):
        for name in "gl_linked", "gl_linked_glvnd", "gl_linked_es":
            with self.subTest(name):
                self.assert_frames(self.watch(program(name)), FRAMES)

    def test_looked_up(self):
        for how in "dlsym", "proc", "default":
            for system, *libraries in (["glx", "libGL.so.1"], ["glx", "libOpenGL.so.0", "libGLX.so.0"],
                                       ["egl", "libGLESv2.so.2", "libEGL.so.1"]):
                with self.subTest(how=how, libraries=libraries):
                    capture = self.watch(program("gl_unlinked"), how, system, *libraries)
                    self.assert_frames(capture, 2 * FRAMES)

    def test_plugin_with_an_opengl_of_its_own(self):
        capture = self.watch(program("gl_unlinked"), "plugin", program("libgl_plugin.so"))
        self.assert_frames(capture, 2 * FRAMES)

    def test_beside_another_preload(self):
        in_front = ["sh", "-c", f'LD_PRELOAD="{OVERLAY}:$LD_PRELOAD" exec "$0"']
        for variables in {}, {"OVERLAY_OPENS_GL": "1"}:
            for prefix, preload in ([], OVERLAY), (in_front, ""):
                with self.subTest(variables=variables, in_front=bool(prefix)):
                    capture = self.watch(*prefix, program("gl_linked"), LD_PRELOAD=preload, **variables)
                    self.assertEqual(capture.recording.stdout, f"the overlay saw {FRAMES} swaps\n")
                    self.assert_frames(capture, FRAMES)

    def test_with_an_overlay_that_goes_straight_to_the_driver(self):
        capture = self.watch(program("gl_linked"), LD_PRELOAD=OVERLAY, OVERLAY_OPENS_GL="1",
                             OVERLAY_HAS_OWN_DLSYM="1")
        self.assertEqual(capture.recording.stdout, f"the overlay saw {FRAMES} swaps\n")
        self.assert_frames(capture, FRAMES)

    def test_a_preloaded_sanitizer_stays_first(self):
        sanitizer = shutil.copy(OVERLAY, self.folder / "libasan.so.8")
        capture = self.watch("sh", "-c", 'echo "$LD_PRELOAD"', LD_PRELOAD=f"{sanitizer} libm.so.6")
        self.assertEqual(capture.recording.stdout, f"{sanitizer}:{PRELOAD}:libm.so.6\n")

    def test_a_librarys_variable_with_the_name_of_a_function(self):
        for command in ([program("gl_variables_linked")],
                        [program("gl_variables_opened"), program("libgl_variables.so")]):
            with self.subTest(command[0].name):
                self.assertEqual(run(*command).stdout, "empty, called, called\n")
                self.assertEqual(self.watch(*command).recording.stdout, "empty, called, called\n")

    def test_a_plugins_constructor_that_waits_for_the_render_thread(self):
        capture = self.play("glx-core", "loads-plugin", env={"PLUGIN": str(program("libgl_waiter.so"))})
        self.assertEqual(len(capture.rows("frames")), gl_support.FRAMES)
        self.assertEqual(capture.zones()["glFinish"]["count"], 2)

    def test_look_ups_are_answered_as_without_us(self):
        alone = run(program("gl_lookups")).stdout
        self.assertIn("default glClear: nowhere, undefined symbol: glClear", alone)
        self.assertIn("next glClear: found, no error", alone)
        self.assertRegex(alone, r"next defined_everywhere: \S+libgl_after_prober.so")
        self.assertEqual(self.watch(program("gl_lookups")).recording.stdout, alone)

    def test_game_built_with_address_sanitizer(self):
        capture = self.watch(program("gl_linked_asan"), ASAN_OPTIONS="detect_leaks=0")
        self.assert_frames(capture, FRAMES)

    def test_other_programs_get_no_descriptor_and_no_runtime(self):
        command = ["sh", "-c", "ls /proc/self/fd; grep -o 'framelens[^/]*$' /proc/self/maps | sort -u"]
        self.assertEqual(self.watch(*command).recording.stdout,
                         run(*command, status=None).stdout + "framelens_gl.so\n")

    def test_32_bit_program_hears_nothing_from_its_loader(self):
        try:
            run(program("gl_exits_32"), status=32)
        except OSError:
            self.skipTest("this machine cannot run 32-bit programs")
        capture = self.watch("sh", "-c", '"$0" 2>&1', program("gl_exits_32"), status=32)
        self.assertEqual(capture.recording.stdout, "")

    def test_turned_off(self):
        passive = self.watch("env", "FRAMELENS_NO_GL=1", program("gl_linked"))
        self.assertEqual(passive.sources()["frames"]["records"], 0)
        absent = self.watch("sh", "-c", "echo $LD_PRELOAD", FRAMELENS_NO_GL="1", LD_PRELOAD="")
        self.assertEqual(absent.recording.stdout, "\n")

    def test_nested_recordings_share_one_preload(self):
        inner = support.Capture(self.folder / "inner.flens")
        outer = self.watch(FRAMELENS, "record", *QUICK, "-o", inner.path, "--", "sh", "-c",
                           'echo "$LD_PRELOAD"; echo "$ASAN_OPTIONS"; "$0"', program("gl_linked"),
                           LD_PRELOAD="libm.so.6 libc.so.6", ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual(outer.recording.stdout.splitlines(),
                         [f"{PRELOAD}:libm.so.6:libc.so.6",
                          "verify_asan_link_order=0:detect_leaks=0"])
        self.assert_frames(inner, FRAMES)
        self.assert_frames(outer, FRAMES)

    def test_installed_under_a_path_with_a_space(self):
        prefix = self.folder / "my tools"
        for folder in "lib/framelens", "share":
            shutil.copytree(support.BUILD / folder, prefix / folder, symlinks=True)
        (prefix / "bin").mkdir()
        command = [shutil.copy(FRAMELENS, prefix / "bin"), "record", *QUICK, "-o", self.path,
                   "--", program("gl_linked")]
        env = environment(XDG_RUNTIME_DIR=str(self.folder))
        self.assertNotIn("ld.so", run(*command, env=env).stderr)
        self.assert_frames(support.Capture(self.path), FRAMES)

        # A folder that others can write to must not decide what the game loads.
        next(self.folder.glob("framelens-links-*")).chmod(0o777)
        run(*command, env=env)
        self.assert_says(support.Capture(self.path), "move framelens to a path without spaces")

    def test_libraries_need_only_libc_and_export_only_their_entry_points(self):
        for name, exports in (("libframelens_gl.so", r"dlsym|e?gl[A-Z]\w+"),
                              ("libframelens_gl_hooks.so", "framelens_gl_find_hook")):
            library = Path(LIBRARIES, name)
            needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", library).stdout)
            self.assertEqual(set(needed) - {"ld-linux-x86-64.so.2"}, {"libc.so.6"})
            symbols = run("nm", "-Dj", "--defined-only", library).stdout.split()
            self.assertEqual({bool(re.fullmatch(exports, symbol)) for symbol in symbols}, {True})


if __name__ == "__main__":
    support.main()
