"""A real game. It is large and slow, so scripts/test-games runs this and CTest does not."""

import os

import support
from support import run

RACE = ["/usr/games/supertuxkart", "--windowed", "--screensize=640x360", "--no-sound", "--seed=1",
        "--track=olivermath", "--numkarts=1", "--profile-time=1", "--render-driver=vulkan"]


class SuperTuxKart(support.TestCase):
    def test_frames_and_passes_agree_with_mesas_overlay(self):
        # With no settings the game stays offline. Its first run fills caches, and presents for
        # as long as that takes.
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env["HOME"] = str(self.folder)
        run(*RACE, env=env)

        log = self.folder / "mesa.csv"
        capture = self.record(*RACE, env={
            **env, "VK_INSTANCE_LAYERS": "VK_LAYER_MESA_overlay",
            "VK_LAYER_MESA_OVERLAY_CONFIG": f"no_display=1,output_file={log},frame,fps_sampling_period=0"})
        print(capture.summary())
        # Mesa logs a heading, and then a line for each present but the first.
        self.assertEqual(len(capture.rows("frames")), len(log.read_text().splitlines()))
        self.assertEqual(len(capture.rows("frames")), 149)
        self.assertEqual(sum(row["count"] for row in capture.rows("gpu") if row["kind"] == "pass"), 150)
        self.assertEqual({row["lost"] for row in capture.rows("sources")}, {0})


if __name__ == "__main__":
    support.main()
