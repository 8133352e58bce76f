"""A real game. It is large and slow, so scripts/test-games runs this and CTest does not."""

import os

import support

RACE = ["/usr/games/supertuxkart", "--windowed", "--screensize=640x360", "--no-sound", "--seed=1",
        "--track=olivermath", "--numkarts=1", "--profile-time=1", "--render-driver=vulkan"]


class SuperTuxKart(support.TestCase):
    def test_frames_and_passes_agree_with_mesas_overlay(self):
        # With no settings the game stays offline.
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env["HOME"] = str(self.folder)
        log = self.folder / "mesa.csv"
        # The game advances at most 50 ms a frame, so it draws 149 frames when each takes longer
        # than that, and more when it runs faster. One core makes it slow enough on most machines.
        capture = self.record("taskset", "-c", min(os.sched_getaffinity(0)), *RACE, env={
            **env, "VK_INSTANCE_LAYERS": "VK_LAYER_MESA_overlay",
            "VK_LAYER_MESA_OVERLAY_CONFIG": f"no_display=1,output_file={log},frame,fps_sampling_period=0"})
        print(capture.summary())
        # Mesa logs a heading, and then a line for each present but the first.
        frames = capture.rows("frames")
        self.assertEqual(len(frames), len(log.read_text().splitlines()))
        if min(row["duration_ns"] for row in frames[-100:]) > 50e6:
            self.assertEqual(len(frames), 149)
        self.assertGreaterEqual(len(frames), 149)
        self.assertEqual(sum(row["count"] for row in capture.rows("gpu") if row["kind"] == "pass"),
                         len(frames) + 1)
        self.assertEqual({row["lost"] for row in capture.rows("sources")}, {0})


if __name__ == "__main__":
    support.main()
