"""A game sees the same of OpenGL with us as without: state, errors, queries and images."""

import gl_support
import support
from gl_support import ES, SCISSOR, environment, totals

MODES = [("--gpu", "isolated", "--gpu-counts", "draws"), ()]


class Bystander(gl_support.TestCase):
    def compare(self, api, scenario, *expected, env=None):
        """Returns the capture of the default mode."""
        alone = support.run(support.program("gl_workloads"), api, scenario,
                            env=environment(**env or {})).stdout
        for words in expected:
            self.assertIn(words, alone)
        for flags in MODES:
            capture = self.play(api, scenario, *flags, env=env)
            self.assertEqual(capture.recording.stdout, alone, (api, flags))
            self.assertTrue(totals(capture, "pass", "count"))
        return capture

    def test_state_images_and_a_pending_error(self):
        for api, env in [("glx-core", {}), ("egl-compat", {}), *((api, {}) for api in ES),
                         ("egl-es2", gl_support.ES_2_ONLY), ("egl-es3", gl_support.NO_ES_TIMERS),
                         ("glx-compat", gl_support.GL_2_ONLY)]:
            with self.subTest(api=api, env=env):
                self.compare(api, "state", "frame: error 0\n", "frame: error 500\n", "image ", env=env)

    def test_the_games_mistakes(self):
        for api in "glx-core", "glx-compat", "egl-es3":
            with self.subTest(api):
                self.compare(api, "mistakes", "end without begin: error 50", "swap: error 0")

    def test_the_games_own_queries(self):
        capture = self.compare("glx-core", "own-queries", "open 0\n", "open 1 1\n", f"result {SCISSOR}\n")
        self.assertEqual(totals(capture, "label", "pixels"),
                         {"ours": (600,), "theirs": (None,), "conditional": (21,)})
        self.assert_says(capture, "an occlusion query of its own")

    def test_a_bound_query_buffer(self):
        capture = self.compare("glx-core", "query-buffer", "buffer 1 0 3 4")
        self.assertEqual(totals(capture, "pass", "pixels"), {"window": (3 * SCISSOR,)})

    def test_query_names_that_were_never_generated(self):
        for api, words in ("glx-compat", "names: error 0"), ("glx-core", "names: error 502"):
            with self.subTest(api):
                capture = self.compare(api, "invented-names", words)
                self.assertEqual(totals(capture, "label", "pixels"), {"ours": (3 * SCISSOR,)})

    def test_display_lists_and_immediate_mode(self):
        capture = self.compare("glx-compat", "lists", "lists: error 0")
        self.assertEqual(totals(capture, "label", "pixels"),
                         {"counted": (12 * SCISSOR,), "executed": (None,)})

    def test_lists_with_queries_and_open_primitives(self):
        capture = self.compare("glx-compat", "odd-lists", f"result {SCISSOR}\nlists: error 0")
        self.assert_says(capture, "keeps queries in display lists")
        self.assert_says(capture, "glBegin without its glEnd")


if __name__ == "__main__":
    support.main()
