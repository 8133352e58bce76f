"""A program computes the same with hooks, and its call tree is right, however it is compiled."""

from pathlib import Path

import hooks_support
import support
from hooks_support import calls, edges

# By caller. None stands for a call that starts a thread, a fiber or a signal's own stack.
EXPECTED = {
    None: {"main": 1, "on_other_stack": 1, "leave_signal": 1, "in_child": 1, "thread_main": 3,
           "fiber_main": 3, "run_fibers": 2, "ping": 1, "pong": 1},
    "case_exceptions": {"rethrower": 4, "leaf": 2},
    "rethrower": {"guarded": 4, "leaf": 2},
    "guarded": {"thrower": 4, "clean_up": 4},
    "case_longjmp": {"above_jumper": 3, "compare": 3, "leaf": 3},
    "above_jumper": {"jumper": 3},
    "case_tail_calls": {"is_even": 1, "leaf": 1},
    "is_even": {"is_odd": 2500},
    "is_odd": {"is_even": 2500},
    "case_values": {"sum_of": 1, "scaled": 1, "widened": 1},
    "case_ipa_ra": {"plain": 10_000},
    "case_signals": {"raiser": 3, "leaf": 1},
    "raiser": {"on_signal": 1, "leaf": 2},
    "on_signal": {"leaf": 1},
    "on_other_stack": {"leaf": 1},
    "case_fork": {"forker": 1, "leaf": 1},
    "in_child": {"leaf": 1},
    "case_pthread_exit": {},
    "thread_main": {"quitter": 3, "clean_up": 3},
    "case_recursion": {"descend": 1, "roomy": 1},
    "descend": {"descend": 50_000, "leaf": 1},
    "roomy": {"leaf": 1},
    "case_fibers": {"run_fibers": 1},
    "run_fibers": {"leaf": 9},
    "fiber_main": {"yield": 6, "leaf": 6},
    "case_own_fibers": {"switch_stack": 1, "leaf": 1},
    "ping": {"leaf": 4, "switch_stack": 4},
    "pong": {"leaf": 3, "switch_stack": 3},
    "case_return_address": {"caller_address": 1},
    "case_coroutines": {"counter": 1},
    "counter [resume]": {"leaf": 3},
}
EXPECTED["main"] = {name: 1 for name in EXPECTED if name and name.startswith("case_")}
if " avx " in Path("/proc/cpuinfo").read_text():
    EXPECTED["case_values"]["with_avx"] = 1
    EXPECTED["with_avx"] = {"squared": 1}
EDGES = {(caller, callee): count for caller in EXPECTED for callee, count in EXPECTED[caller].items()}
CALLEES = {callee for _, callee in EDGES}


class Hazards(hooks_support.TestCase):
    maxDiff = None

    def check(self, compiler, *flags, hooks=()):
        game = self.build("hazards.cpp", "-std=c++20", *flags, compiler=compiler)
        # The smallest ring, so that the slow path too meets every kind of value.
        capture = self.hooked(game, flags=["--callgraph", "--ring-size", "32K", *hooks])
        found = {edge: count for edge, count in edges(capture).items() if edge[1] in CALLEES}
        self.assertEqual(found, EDGES)
        rows = capture.by("functions", "function")
        for callee in CALLEES:
            self.assertEqual(rows[callee]["calls"],
                             sum(count for edge, count in EDGES.items() if edge[1] == callee), callee)
        self.assertEqual({name: row["unfinished"] for name, row in rows.items() if row["unfinished"]},
                         {"ping": 1, "pong": 1, "switch_stack": 2, "thread_main": 3, "leave_signal": 1})
        self.assertEqual(rows["caller_address"]["untimed"], "return-address")
        self.assertLessEqual(rows["descend"]["raw_total_ns"], rows["case_recursion"]["raw_total_ns"])

    def check_all_levels(self, compiler):
        for level in ("-O0", "-O1", "-O2", "-O3"):
            for kind in (["-fPIE", "-pie"], ["-fno-pie", "-no-pie"]):
                for protection in ("none", "full"):
                    # Each level meets each of the other choices once, and all pairs of those occur.
                    if (kind[1] == "-pie") ^ (protection == "full") ^ (level in ("-O1", "-O2")):
                        with self.subTest(level=level, kind=kind[1], protection=protection):
                            self.check(compiler, level, *kind, f"-fcf-protection={protection}")

    def test_gcc(self):
        self.check_all_levels("g++")

    def test_clang(self):
        self.check_all_levels("clang++-19")

    def test_for_size(self):
        self.check("g++", "-Os", "-fno-plt", "-fstack-protector-all")

    def test_with_the_unwinder_linked_in(self):
        self.check("g++", "-O2", "-static-libgcc", "-static-libstdc++")

    def test_exceptions_through_llvms_unwinder(self):
        game = self.build("hazards.cpp", "-std=c++20", "-O2", "-Wl,--no-as-needed", "-l:libunwind.so.1",
                          compiler="g++")
        self.assertEqual({edge: count for edge, count in edges(self.hooked(game, "only")).items() if edge[0]
                          and edge[1] in CALLEES},
                         {edge: count for edge, count in EDGES.items()
                          if "case_exceptions" in edge or edge[0] in ("rethrower", "guarded")})

    def test_luajit_finds_its_frames(self):
        capture = self.hooked("luajit", "-e", "for i = 1, 300 do pcall(error, i) end print(1)")
        self.assertGreater(sum(row["calls"] for row in capture.rows("functions") if row["mean_ns"] is not None), 300)

    def test_with_libc_and_every_other_library_hooked(self):
        game = self.build("hazards.cpp", "-std=c++20", "-O2", compiler="g++")
        found = calls(self.hooked(game, flags=["--callgraph", "--ring-size", "32K", "--hook-module", "*"]))
        self.assertEqual((found["__cxa_throw"], found["pthread_exit"], found["descend"]), (2, 3, 50_001))

    def test_stripped_functions_are_found_by_their_unwind_tables(self):
        game = self.build("hazards.cpp", "-std=c++20", "-O2", "-static-libgcc", "-static-libstdc++",
                          compiler="g++")
        named = {row["address"]: row["calls"] for row in self.hooked(game).rows("functions")
                 if row["function"] in CALLEES - {"switch_stack"}}
        support.run("strip", game)
        found = calls(self.hooked(game))
        self.assertEqual({address: found.get(f"hazards+{address:#x}") for address in named}, named)

    def test_cold_cases_of_a_stripped_switch_are_not_taken_for_functions(self):
        for kind in (["-fPIE", "-pie"], ["-fno-pie", "-no-pie"]):
            game = self.build("cold_cases.c", "-O2", *kind)
            named = {row["address"]: row["calls"] for row in self.hooked(game).rows("functions")
                     if row["function"] in ("rare", "rarer", "with_locals", "with_trap")}
            self.assertEqual(sorted(named.values()), [1, 2, 6, 6])
            support.run("strip", game)
            found = calls(self.hooked(game))
            self.assertEqual({address: found.get(f"cold_cases+{address:#x}") for address in named}, named)


if __name__ == "__main__":
    support.main()
