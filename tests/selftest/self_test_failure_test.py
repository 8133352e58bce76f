"""Whatever befalls the self-test, the recording is kept, and says what happened."""

import shutil
import signal

import support
from self_test_support import PROGRAM, cache_file, environment, results_in
from support import BUILD, FRAMELENS, Capture, run

GAME = (PROGRAM, "vulkan", "", 0)


class Failure(support.TestCase):
    """Runs a copy of framelens, in which a script stands in for the self-test's program."""

    def setUp(self):
        super().setUp()
        for part in ("lib/framelens", "share/framelens"):
            shutil.copytree(BUILD / part, self.folder / part)
        (self.folder / "bin").mkdir()
        self.framelens = shutil.copy(FRAMELENS, self.folder / "bin")
        self.stand_in = self.folder / "lib/framelens" / PROGRAM.name
        self.environment = environment(XDG_CACHE_HOME=self.folder / "cache")

    def replace_program(self, script):
        self.stand_in.write_text(f"#!/bin/sh\n{script}\n")

    def command(self, *game, flags=()):
        return self.framelens, "record", "-o", self.path, *flags, "--", *(game or GAME)

    def remarks(self):
        run(FRAMELENS, "validate", self.path)
        capture = Capture(self.path)
        self.assertGreater(capture.sources()["gpu"]["records"], 0)
        return str(capture.report("sources"))

    def assert_nothing_stored(self):
        self.assertEqual(list(self.folder.glob("cache/framelens/*")), [])

    def test_milestones_on_zink_have_their_opengl_timestamps_tested(self):
        self.replace_program('printf "error\\t$1 without the layer: $FRAMELENS_NO_VULKAN\\n"')
        run(*self.command(support.program("markers_game"), "core"),
            input="create 24 1 0 0 0 0 0\nbegin\nmark outside x\nend\nidle\ncollect\n",
            env={**self.environment, "MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink",
                 "LIBGL_ALWAYS_SOFTWARE": "1"})
        self.assertIn("opengl without the layer: 1", self.remarks())

    def test_a_crash_keeps_the_games_exit_status(self):
        self.replace_program("kill -SEGV $$")
        run(*self.command("sh", "-c", '"$@"; exit 7', "sh", *GAME), status=7, env=self.environment)
        self.assertRegex(self.remarks(), r"no self-test of Vulkan llvmpipe.*crashed.*--no-self-test")
        self.assert_nothing_stored()

    def test_a_missing_program(self):
        self.stand_in.unlink()
        run(*self.command(), env=self.environment)
        self.assertRegex(self.remarks(), "framelens-selftest.*install framelens again")

    def test_a_driver_that_only_the_game_has(self):
        self.replace_program(f"exec '{PROGRAM}' vulkan 'another key' 0")
        run(*self.command(), env=self.environment)
        self.assertIn("in the game's environment", self.remarks())

    def test_a_layer_that_times_nothing_passes_no_driver(self):
        self.replace_program(f"FRAMELENS_NO_VULKAN=1 exec '{PROGRAM}' vulkan '' 0")
        run(*self.command(), env=self.environment)
        self.assertIn("timed no work", self.remarks())
        self.assert_nothing_stored()

    def test_the_games_tools_stay_out(self):
        self.replace_program(f"env > '{self.folder}/seen'")
        outer = (self.framelens, "record", "--no-self-test", "-o", self.folder / "outer.flens", "--")
        run(*outer, *self.command(), env={**self.environment, "MANGOHUD": "0"})
        seen = (self.folder / "seen").read_text()
        self.assertNotRegex(seen, "(?m)^MANGOHUD=")
        self.assertRegex(seen, "(?m)^FRAMELENS_SESSIONS=[0-9a-f]+$")

    def test_an_interrupt_ends_a_test_that_hangs(self):
        pid_file = self.folder / "pid"
        self.replace_program(f"trap '' INT TERM; echo $$ > '{pid_file}'; exec sleep 200")
        recorder = self.start(*self.command(), env=self.environment)
        support.wait_until(lambda: pid_file.exists() and pid_file.read_text(), "the self-test")
        recorder.send_signal(signal.SIGINT)
        recorder.communicate(timeout=support.TIMEOUT_S)
        self.assertEqual(recorder.returncode, 0)
        self.assertIn("it was interrupted", self.remarks())
        support.wait_until(lambda: not support.is_running(int(pid_file.read_text())), "its end")

    def test_a_game_that_still_renders_is_left_in_peace(self):
        self.replace_program(f"touch '{self.folder}/ran'")
        for seconds in (1, 4, 16):
            run(*self.command("timeout", seconds + 2, "vkcube",
                              flags=["--duration", seconds, "--keep-running"]),
                env=self.environment, status=124)
            if Capture(self.path).rows("gpu"):
                break
        self.assertRegex(self.remarks(), "the game still had the GPU: run 'framelens doctor'")
        self.assertFalse((self.folder / "ran").exists())

    def test_a_game_that_duration_ends_is_not_in_the_way(self):
        self.replace_program(f"touch '{self.folder}/ran'")
        for seconds in (1, 4, 16):
            run(*self.command("vkcube", flags=["--duration", seconds]), env=self.environment)
            if Capture(self.path).rows("gpu"):
                break
        self.assertTrue((self.folder / "ran").exists())

    def test_a_wrong_clock_rate_is_caught(self):
        """To the judge, a CPU clock that runs fast is a GPU clock that runs slow."""
        self.replace_program(f"""'{PROGRAM}' "$@" |
            awk -F '\t' -v OFS='\t' '$1 == "alone" {{ $4 = $4 "0" }} {{ print }}'""")
        run(*self.command(flags=["--gpu", "isolated"]), env=self.environment)
        self.assertIs(Capture(self.path).by("gpu", "kind")["submit"]["reliable"], False)
        results = results_in(cache_file(self.folder / "cache", "Vulkan"))
        self.assertEqual(results["isolated", "submits"][0], "wrong")

    def test_results_that_cannot_be_stored_still_reach_the_capture(self):
        (self.folder / "cache").write_text("not a folder")
        self.replace_program(f"""exec '{PROGRAM}' "$1" "$2" 1 fragments draws""")
        run(*self.command(), env=self.environment)
        self.assertRegex(self.remarks(), "after every recording.*set XDG_CACHE_HOME")
        self.assertIn("miscounts fragment_invocations", self.remarks())


if __name__ == "__main__":
    support.main()
