"""Hooks in programs that nobody here wrote. They are large or slow, so scripts/test-hooks runs this
and CTest does not."""

import collections
import os
import re
import unittest
from pathlib import Path

import hooks_support
import support
from hooks_support import HERE, calls
from support import run

PYTHON_WORK = """
import decimal, hashlib, json, re, threading
def work(out):
    text = json.dumps([{"n": i, "root": str(decimal.Decimal(i).sqrt())} for i in range(3000)])
    out.append(hashlib.sha1(re.sub(r"(\\d)\\1", "x", text).encode()).hexdigest())
out = []
threads = [threading.Thread(target=work, args=(out,)) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(out)
"""

LUA_WORK = """
local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
local numbers = {}
for i = 1, 3000 do numbers[i] = i * 7919 % 10007 end
table.sort(numbers, function(a, b) return a > b end)
local next_square = coroutine.wrap(function() for i = 1, 200 do coroutine.yield(i * i) end end)
local sum = 0
for i = 1, 200 do sum = sum + next_square(); pcall(error, i) end
print(fib(18), numbers[1], sum, #string.rep("ab", 500):gsub("a", "xy"))
"""


class RealPrograms(hooks_support.TestCase):
    def check_coverage(self, capture):
        detail = capture.sources()["functions"]["detail"]
        print(detail)
        hooked, functions = (int(count.replace(",", ""))
                             for count in re.findall(r"([\d,]+) of ([\d,]+) functions", detail)[0])
        self.assertGreaterEqual(hooked / functions, 0.99)
        self.assertGreater(len(capture.rows("functions")), functions / 10)
        return functions

    def test_python(self):
        capture = self.hooked("/usr/bin/python3.11", "-c", PYTHON_WORK, flags=["--functions"])
        self.assertGreater(self.check_coverage(capture), 5000)

    def test_cc1plus(self):
        compiler = run("g++", "-print-prog-name=cc1plus").stdout.strip()
        source = run("g++", "-std=c++20", "-E", HERE / "hazards.cpp").stdout
        capture = self.hooked(compiler, "-quiet", "-fpreprocessed", "-std=c++20", "-O2", "-o", "-",
                              input=source, flags=["--functions"])
        self.assertGreater(self.check_coverage(capture), 20_000)

    def test_counts_equal_callgrinds(self):
        lua = self.build("same_lua.c", "-O2", "-no-pie", "-l:liblua5.4.a", "-lm")
        log = self.folder / "callgrind.out"
        run("valgrind", "--tool=callgrind", "--separate-recs=1", "--dump-instr=yes", "--compress-pos=no",
            "--compress-strings=no", f"--callgrind-out-file={log}", lua, LUA_WORK)
        expected = collections.Counter()
        for count, address in re.findall(r"^calls=(\d+) (0x\w+)", log.read_text(), re.MULTILINE):
            expected[int(address, 16)] += int(count)
        capture = self.hooked(lua, LUA_WORK, flags=["--functions"])
        # By address. Clones are one function to us, and are found by their symbols.
        left_out = {row["address"] for row in capture.rows("unhooked")}
        by_name = collections.Counter()
        for address, _, kind, symbol in (words for line in run("nm", "-S", lua).stdout.splitlines()
                                         if len(words := line.split()) == 4):
            if kind in "tT" and int(address, 16) not in left_out:
                by_name[re.sub(r"\.(isra|constprop)\.\d+", "", symbol)] += expected[int(address, 16)]
        found = collections.Counter()
        for row in capture.rows("functions"):
            found[row["symbol"]] += row["calls"]
        print(f"{len(found)} functions, {found.total()} calls")
        self.assertGreater(len(found), 200)
        self.assertEqual(dict(found), dict(+by_name))

    @unittest.skipUnless(Path("/usr/games/supertuxkart").exists(), "scripts/test-games installs it")
    def test_supertuxkart(self):
        from supertuxkart_test import RACE
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        capture = self.record(*RACE, "--render-driver=vulkan", flags=["--functions", "--no-self-test"],
                              env={**env, "HOME": str(self.folder)})
        print(capture.recording.stderr[-2000:])
        self.check_coverage(capture)
        frames = len(capture.rows("frames"))
        self.assertGreaterEqual(frames, 149)
        self.assertEqual({row["lost"] for row in capture.rows("sources")}, {0})
        # Something runs exactly once in each frame of the race.
        once = [{name for name, count in calls(capture, "--frame", frames - back).items() if count == 1}
                for back in (10, 20, 30)]
        self.assertTrue(set.intersection(*once))


if __name__ == "__main__":
    support.main()
