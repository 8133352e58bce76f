"""A real game's seeded hitches, recorded as an ordinary user, with and without perf events."""

import json
import os
import pwd
import shutil
import unittest

import support
from support import BUILD, FRAMELENS, Capture, program, run


class SeededHitches(support.TestCase):
    def play(self, *wrapper):
        """Returns the capture, and each seeded hitch with the causes given for it."""
        game, framelens, options = shutil.copy(program("hitchy"), self.folder), FRAMELENS, {}
        wrapper = [shutil.copy(each, self.folder) for each in wrapper]
        if os.geteuid() == 0:
            # The build may lie where nobody cannot read.
            for part in ("lib", "share"):
                shutil.copytree(BUILD / part, self.folder / part, symlinks=True)
            (self.folder / "bin").mkdir()
            framelens = shutil.copy(FRAMELENS, self.folder / "bin")
            self.folder.chmod(0o777)
            user = pwd.getpwnam("nobody")
            options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [],
                       "env": {**os.environ, "HOME": str(self.folder), "XDG_CACHE_HOME": str(self.folder)}}
        done = run(*wrapper, framelens, "record", "--no-self-test", "-o", self.path, "--", game, 1, 3, 80, 100, self.folder, cwd=self.folder, **options)
        run(FRAMELENS, "validate", self.path)
        capture = Capture(self.path, done)
        causes = capture.rows("hitch-details")
        truths = [json.loads(line) for line in done.stdout.splitlines()]
        return capture, [(truth, [row for row in causes if row["frame"] == truth["frame"]]) for truth in truths]

    def check(self, capture, hitches, unnamed=None):
        """A busy machine adds causes of its own, so one of a culprit's three hitches is enough."""
        self.assertEqual(len(hitches), 39)
        right = {truth["name"] for truth, causes in hitches for cause in causes
                 if cause["kind"] == truth["kind"] and (truth["name"] in (cause["cause"] or "") or truth["kind"] == unnamed)}
        self.assertEqual([each for each in hitches if each[0]["name"] not in right], [])
        files = {(row["function"], row["access"], row["path"]) for row in capture.rows("files")}
        self.assertLessEqual({("read_level", "read", str(self.folder / "level.pak")), ("write_save", "write", str(self.folder / "slot.sav"))}, files)
        self.assertIn("grow_pool", [row["function"] for row in capture.rows("page-faults", "--top", 3)])

    @unittest.skipUnless(support.has_perf_events(), "the kernel refuses perf events")
    def test_with_perf_events(self):
        capture, hitches = self.play()
        self.check(capture, hitches)
        if capture.sources()["context-switches"]["state"] != "unavailable":
            self.assertIn("look_up_asset", {row["function"] for row in capture.rows("waits")})

    def test_with_the_fallback_sampler(self):
        # Each of the threads that take the core runs too briefly for this sampler.
        self.check(*self.play(program("no_perf")), unnamed="preempted")


class Bystanding(support.TestCase):
    # epoll_wait() fails with EINTR after a stop, and ctypes does not try again as Python would.
    SCRIPT = """if True:
        import ctypes, os, select, signal, subprocess, threading
        seen, poll = [], select.epoll()
        signal.signal(signal.SIGRTMIN, lambda *_: seen.append(1))
        def wait():
            for _ in range(1500):
                sum(range(3000))
                assert ctypes.CDLL(None).epoll_wait(poll.fileno(), ctypes.create_string_buffer(12), 1, 1) == 0
        waiter = threading.Thread(target=wait)
        waiter.start()
        for _ in range(20000):
            signal.raise_signal(signal.SIGRTMIN)
        codes = {subprocess.call(["sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; exit 7"]) for _ in range(20)}
        waiter.join()
        print(len(seen), codes, flush=True)
        os._exit(3)"""

    def test_stopping_threads_changes_no_call_signal_or_status(self):
        done = run(program("no_perf"), FRAMELENS, "record", "-o", self.path, "--", "/usr/bin/python3", "-c", self.SCRIPT, status=3)
        self.assertEqual(done.stdout, "20000 {7}\n")
        self.assertNotIn("Traceback", done.stderr)
        self.assertGreater(Capture(self.path).sources()["samples"]["records"], 10)

    def test_an_exec_on_another_thread_goes_on(self):
        script = ("import os, sys, threading; n = int(sys.argv[2]); print('done') if n == 0 else threading.Thread(target=lambda: "
                  "(sum(range(3000000)), os.execv(sys.executable, [sys.executable, '-c', sys.argv[1], sys.argv[1], str(n - 1)]))).start()")
        done = run(program("no_perf"), FRAMELENS, "record", "-o", self.path, "--", "/usr/bin/python3", "-c", script, script, 40)
        self.assertEqual(done.stdout, "done\n")

    def test_a_copy_is_file_io_and_an_empty_read_needs_no_stream(self):
        (self.folder / "a").write_bytes(bytes(64 << 20))
        script = "import ctypes, shutil; ctypes.CDLL(None).fread(None, 1, 0, None); shutil.copyfileobj(open('a', 'rb'), open('b', 'wb'), 16384)"
        capture = self.record("/usr/bin/python3", "-c", script, cwd=self.folder)
        self.assertLessEqual({("read", str(self.folder / "a")), ("write", str(self.folder / "b"))}, {(row["access"], row["path"]) for row in capture.rows("files")})

    def test_each_source_can_be_left_out(self):
        names = ("blocked-stacks", "page-faults", "file-io")
        capture = self.record("sh", "-c", "echo $LD_PRELOAD; sleep 0.1", flags=[f"--no-{name}" for name in names])
        self.assertNotIn("libframelens_files", capture.recording.stdout)
        self.assertEqual({capture.sources()[name]["state"] for name in names}, {"off"})


if __name__ == "__main__":
    support.main()
