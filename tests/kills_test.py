"""The game or the recorder is killed at a random moment. FRAMELENS_KILLS says how often."""

import collections
import contextlib
import ctypes
import os
import random
import signal
import time
from pathlib import Path

import support
from support import FRAMELENS, is_running, program, run, wait_until

KILLS = int(os.environ.get("FRAMELENS_KILLS", "16"))
PR_SET_CHILD_SUBREAPER = 36
GAMES = [[program("steady")], [program("flood"), "3", "3000000"], ["vkcube", "--c", "150"],
         ["glmark2", "-s", "160x120", "-b", "build:duration=0.6"]]
MODES = [[], ["--on-full", "wait", "--ring-size", "64K"], ["--callgraph"], ["--last", "2"], ["--overlay"], ["--shader-profile"]]


def children_of(pid):
    found = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += map(int, path.read_text().split())
    return found


def shared_memory():
    return {path for path in Path("/dev/shm").glob("*framelens*") if not path.is_dir()}


class Kills(support.TestCase):
    def setUp(self):
        super().setUp()
        # Whatever is orphaned becomes our child, so that nothing can be left over unseen.
        self.assertEqual(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0)
        self.statuses = {}

    def all_have_ended(self):
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0] != 0:
                self.statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return True
        return False

    def kill_once(self, seed):
        dice = random.Random(seed)
        game, flags = dice.choice(GAMES), dice.choice(MODES)
        victim = "game" if seed % 2 else "recorder"
        folder = self.folder / str(seed)
        (folder / "run").mkdir(parents=True, mode=0o700)
        path, pid_file = folder / "test.flens", folder / "pid"
        sampler = [program("no_perf")] if dice.random() < 0.25 else []
        recorder = self.start(*sampler, FRAMELENS, "record", "-o", path, *flags, "--", "sh", "-c", 'echo $$ > "$0"; exec "$@" > /dev/null 2>&1',
                              pid_file, *game, env={**os.environ, "XDG_RUNTIME_DIR": str(folder / "run"), "TMPDIR": str(folder / "run")})
        game_pid = lambda: int(pid_file.read_text() or 0) if pid_file.exists() else 0
        if victim == "game":
            wait_until(game_pid, "the game to start")
        time.sleep(0.002 * 500 ** dice.random())
        target = game_pid() if victim == "game" else recorder.pid
        was_running = is_running(target) and (victim == "recorder" or target in children_of(recorder.pid))
        if was_running:
            with contextlib.suppress(ProcessLookupError):
                os.kill(target, signal.SIGKILL)
        recorder.stdin.close()
        status = recorder.wait(60)
        wait_until(self.all_have_ended, f"{children_of(os.getpid())} to end")

        self.assertIn(status, (0, 7, 128 + signal.SIGKILL if victim == "game" else -signal.SIGKILL))
        if victim == "recorder":
            self.assertIn(self.statuses.get(game_pid(), 0), (0, 7), "the game was harmed")
        else:
            run(FRAMELENS, "validate", path)
        captures = list(folder.glob("*.flens"))
        for capture in captures:
            run(FRAMELENS, "report", capture)
            capture.unlink()
        self.assertEqual([left for left in folder.rglob("*") if not left.is_dir() and left != pid_file], [])
        return victim if was_running else "too late", bool(captures)

    def test_nothing_hangs_or_is_left_over_and_every_capture_opens(self):
        before, outcomes = shared_memory(), collections.Counter()
        for seed in range(2 * KILLS):
            if sum(count for (victim, _), count in outcomes.items() if victim != "too late") == KILLS:
                break
            with self.subTest(seed=seed):
                outcomes[self.kill_once(seed)] += 1
        self.assertEqual(shared_memory() - before, set())
        print({f"{victim}, {'with a' if saved else 'no'} capture": count for (victim, saved), count in outcomes.items()})
        self.assertGreater(outcomes["game", True] + outcomes["recorder", True], KILLS / 2)


if __name__ == "__main__":
    support.main()
