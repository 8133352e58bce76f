"""Measures framelens beside its peers, and prints each target with its figure as Markdown."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import calls
import events
import gpu
import hitches
import overlay
import regions
import samples
import scale
import shader_profile
import shaders
import soak
import viewer
import zones
from measure import Figures


@dataclass
class Target:
    what: str
    limit: float | None  # None for a figure that is only shown.
    unit: str
    figure: Callable[[Figures], float]
    evidence: str  # A format for the figures.
    middle: Callable[[list[float]], float] = statistics.median  # Rates of rare events take the mean.


def growth(step: str, what: str) -> Target:
    return Target(f"{what}: ten times that", 12, "×",
                  lambda f: max(f[f"large_{step}_{unit}"] / f[f"usual_{step}_{unit}"] for unit in ("s", "mb")),
                  f"{{usual_{step}_s:.2f}} to {{large_{step}_s:.2f}} s; {{usual_{step}_mb:.0f}} to {{large_{step}_mb:.0f}} MB")


def flatness(process: str, what: str) -> Target:
    return Target(f"{what}: peak memory late in the soak, against early", 1.1, "×",
                  lambda f: f[f"{process}_late_mb"] / f[f"{process}_early_mb"],
                  f"{{{process}_early_mb:.1f}} to {{{process}_late_mb:.1f}} MB; {{zones:,.0f}} zones, none lost")


SUITES: dict[str, tuple[Callable[[Path], Figures], list[Target]]] = {
    "zones": (zones.one_round, [
        Target("Game-thread cost of a zone", 1.25, "× the floor", lambda f: f["thread_ns"] / f["floor_ns"],
               "{thread_ns:.1f} ns; floor {floor_ns:.1f} ns; LTTng-UST {lttng_thread_ns:.0f} ns"),
        Target("Game plus recorder CPU per zone", 2, "× the floor", lambda f: f["total_ns"] / f["floor_ns"],
               "{total_ns:.1f} ns; LTTng-UST {lttng_total_ns:.0f} ns"),
        Target("Zone with no recorder", 0.1, "× the floor", lambda f: f["off_ns"] / f["floor_ns"],
               "{off_ns:.2f} ns; LTTng-UST {lttng_off_ns:.2f} ns"),
        Target("File size, irregular nested zones", 4, " bytes a zone", lambda f: f["bytes"],
               "LTTng-UST {lttng_bytes:.0f} bytes"),
        Target("Recorder memory, 100 against 10 million zones", 1.1, "×",
               lambda f: f["peak_mb"] / f["few_peak_mb"], "{peak_mb:.1f} MB against {few_peak_mb:.1f} MB"),
    ]),
    "calls": (calls.one_round, [
        Target("Game-thread cost of a hooked call", 1.8, "× the floor", lambda f: f["thread_ns"] / f["floor_ns"],
               "{thread_ns:.1f} ns; floor {floor_ns:.1f} ns"),
        Target("The same, against uftrace", 0.333, "× uftrace's", lambda f: f["thread_ns"] / f["uftrace_ns"],
               "uftrace {uftrace_ns:.0f} ns"),
        Target("A call that is only counted", None, "× the floor", lambda f: f["counted_ns"] / f["floor_ns"],
               "{counted_ns:.1f} ns"),
        Target("Game plus recorder CPU per call", None, "× uftrace's",
               lambda f: f["total_ns"] / f["uftrace_total_ns"],
               "{total_ns:.0f} ns, or {summary_total_ns:.0f} ns with --functions; uftrace {uftrace_total_ns:.0f} ns"),
        Target("File size, call graph of cc1plus", 5, " bytes a call", lambda f: f["bytes"],
               "uftrace {uftrace_bytes:.0f} bytes"),
        Target("Time to hook cc1plus", 1, " s", lambda f: f["start_s"],
               "{hooked:,.0f} of {functions:,.0f} functions"),
    ]),
    "events": (events.one_round, [
        Target("Game-thread cost of an event", 0.333, "× LTTng-UST's", lambda f: f["thread_ns"] / f["lttng_thread_ns"],
               "{thread_ns:.1f} ns; LTTng-UST {lttng_thread_ns:.0f} ns"),
        Target("The same, turning a wide string into UTF-16", None, "× LTTng-UST's",
               lambda f: f["wide_ns"] / f["lttng_thread_ns"], "{wide_ns:.1f} ns"),
        Target("Game plus recorder CPU per event", None, "× LTTng-UST's", lambda f: f["total_ns"] / f["lttng_total_ns"],
               "{total_ns:.0f} ns; LTTng-UST {lttng_total_ns:.0f} ns"),
        Target("A disabled event", None, " ns", lambda f: f["off_ns"], "LTTng-UST {lttng_off_ns:.2f} ns"),
        Target("File size, in this regular loop", None, " bytes an event", lambda f: f["bytes"],
               "LTTng-UST {lttng_bytes:.0f} bytes"),
    ]),
    "gpu": (gpu.one_round, [
        Target("Vulkan: game-thread CPU added to a submit", 20, " µs", lambda f: f["submit_us"],
               "{plain_submit_us:.1f} µs without"),
        Target("Vulkan: added to a pass", 2, " µs", lambda f: f["pass_us"], "{plain_pass_us:.2f} µs without"),
        Target("Vulkan: added to a draw", None, " ns", lambda f: f["draw_ns"], "{plain_draw_ns:.0f} ns without"),
        Target("Vulkan: wall time of a submit while the GPU is held", None, " µs", lambda f: f["held_us"],
               "all 1,000 return"),
    ]),
    "shaders": (shaders.one_round, [
        Target("CPU for a batch of shaders", 1.3, "× the compilers'",
               lambda f: f["first_cpu_s"] / (f["front_s"] + f["driver_s"]),
               "{first_cpu_s:.1f} s for {shaders:.0f}; glslang {front_s:.1f} s, RADV {driver_s:.1f} s"),
        Target("Devices created for it", 1, " a core", lambda f: f["workers"] / f["cores"], "{workers:.0f} in all"),
        Target("Wall time of a cached re-run", 0.05, "× the first", lambda f: f["again_s"] / f["first_s"],
               "{again_s:.3f} s against {first_s:.1f} s; CPU {again_cpu_s:.3f} s"),
    ]),
    "shader-profile": (shader_profile.one_round, [
        Target("vkcube's frame time with counts", 3, "×", lambda f: f["cube_counts_ms"] / f["cube_ms"], "{cube_ms:.2f} ms without"),
        Target("With divergence and the clock too", None, "×", lambda f: f["cube_time_ms"] / f["cube_ms"], ""),
        Target("mpv's frame time with counts", 3, "×", lambda f: f["mpv_counts_ms"] / f["mpv_ms"], "{mpv_ms:.1f} ms without"),
        Target("With divergence and the clock too", None, "×", lambda f: f["mpv_time_ms"] / f["mpv_ms"], ""),
    ]),
    "regions": (regions.one_round, [
        Target("CPU to load and match 10 million events, against 1 million", 12, "×",
               lambda f: f["many_s"] / f["few_s"], "{many_s:.2f} s and {many_mb:,.0f} MB; {few_s:.2f} s"),
        Target("The same, with a tenth of them starts that stay open", 12, "×",
               lambda f: f["many_open_s"] / f["few_open_s"], "{many_open_s:.2f} s; {few_open_s:.2f} s"),
        Target("A million open starts, against none", 1.5, "×", lambda f: f["many_open_s"] / f["many_s"],
               "{many_open_mb:,.0f} MB"),
        Target("5,000 more regions on the same events", 1.5, "×", lambda f: f["wide_s"] / f["many_s"],
               "{wide_s:.2f} s"),
        Target("10 million events paired by opcode", None, " s", lambda f: f["opcodes_s"], "with no file"),
    ]),
    "hitches": (hitches.one_round, [
        Target("Seeded hitches that are missed", 5, "%", lambda f: 100 - 100 * f["found"] / f["seeded"],
               "of {seeded:.0f} a round; {others:.0f} other slow frames", statistics.mean),
        Target("Of those found, wrong in kind or name", 5, "%", lambda f: 100 - 100 * f["right"] / f["found"], "",
               statistics.mean),
        Target("Missed with the fallback sampler", None, "%", lambda f: 100 - 100 * f["polled_found"] / f["polled_seeded"],
               "{polled_others:.0f} other slow frames", statistics.mean),
        Target("Wrong with the fallback sampler", None, "%", lambda f: 100 - 100 * f["polled_right"] / f["polled_found"], "",
               statistics.mean),
    ]),
    "overhead": (hitches.overhead_round, [
        Target("Frame time added by default recording", 2, "%", lambda f: f["recorded"], "to {frame_ms:.2f} ms"),
        Target("With the fallback sampler", None, "%", lambda f: f["polled"], ""),
        Target("Control: no recorder against none", None, "%", lambda f: f["control"], ""),
    ]),
    "overlay": (overlay.one_round, [
        Target("CPU added to a frame of vkcube, with like content", 0.5, "× MangoHud's",
               lambda f: f["alike"] / f["mangohud"],
               "{alike:.0f} µs; MangoHud {mangohud:.0f} µs; the frame {none:.0f} µs"),
        Target("All panels, without samples and switches", None, "× MangoHud's",
               lambda f: f["unsampled"] / f["mangohud"], "{unsampled:.0f} µs"),
        Target("All panels and sources, as by default", None, "× MangoHud's", lambda f: f["full"] / f["mangohud"],
               "{full:.0f} µs"),
        Target("Control: none against none", None, "× MangoHud's", lambda f: f["control"] / f["mangohud"],
               "{control:.0f} µs"),
    ]),
    "hour": (hitches.scale_round, [
        Target("CPU to explain an hour's frames, against six minutes'", 12, "×", lambda f: f["long_s"] / f["short_s"],
               "{long_s:.2f} s; {short_s:.2f} s"),
    ]),
    "diff": (hitches.diff_round, [
        Target("Two runs of one build differ", 5, "%", lambda f: 100 * f["differ"] / f["trials"],
               "of {trials:.0f} trials a round", statistics.mean),
        Target("A zone made 10% slower is not ranked first", 10, "%", lambda f: 100 - 100 * f["first"] / f["trials"],
               "", statistics.mean),
        Target("It is not both first and called slower", None, "%", lambda f: 100 - 100 * f["flagged"] / f["trials"],
               "", statistics.mean),
    ]),
    "viewer": (viewer.one_round, [
        Target("First picture of 100 million zones", 3, " s", lambda f: f["first_s"],
               "{few_first_s:.2f} s for 10 million; the summary follows at {summary_s:.1f} s"),
        Target("Peak memory of the server", 20, " bytes a zone", lambda f: f["bytes"], "{few_bytes:.1f} for 10 million"),
        Target("Reply to a pan or zoom, p95", 16, " ms", lambda f: f["reply_ms"],
               "slowest {slowest_ms:.1f} ms; {few_reply_ms:.1f} ms for 10 million"),
        Target("Largest reply, 100 against 10 million zones", 1.2, "×", lambda f: f["reply_kb"] / f["few_reply_kb"],
               "{reply_kb:.0f} kB"),
        Target("The page's frame time while zooming, p95", None, " ms", lambda f: f["frame_ms"], "painted without a GPU"),
        Target("Scrolling a table of a million events", None, " ms", lambda f: f["events_scroll_ms"],
               "making it {events_table_ms:.0f} ms, sorting {events_sort_ms:.0f} ms, filtering {events_filter_ms:.0f} ms"),
    ]),
    "samples": (samples.one_round, [
        Target("CPU for a sample, unwound and symbolised", 0.2, "× perf's",
               lambda f: f["sample_us"] / f["perf_us"], "{sample_us:.1f} µs; perf {perf_us:.0f} µs"),
        Target("The same, against perf without inlined frames or lines", None, "× perf's",
               lambda f: f["sample_us"] / f["bare_perf_us"], "perf {bare_perf_us:.0f} µs"),
        Target("File size of a sample", 30, " bytes", lambda f: f["sample_bytes"], "perf {perf_bytes:,.0f} bytes"),
    ]),
    "scale": (scale.one_round, [growth(step, what) for step, what in scale.STEPS.items()]),
    "soak": (soak.one_round, [flatness("recorder", "The recorder"), flatness("flight", "The flight recorder"),
                              flatness("game", "The game")]),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--only", choices=list(SUITES))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    print("| What | Median | Range | Target, at most | Figures |\n|---|---|---|---|---|")
    all_met = True
    for name in [options.only] if options.only else SUITES:
        one_round, targets = SUITES[name]
        rounds = []
        for _ in range(1 if name == "soak" else options.rounds):
            with tempfile.TemporaryDirectory(prefix="framelens-bench-") as folder:
                rounds.append(one_round(Path(folder)))
        medians = {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}
        for target in targets:
            figures = [target.figure(each) for each in rounds]
            median = target.middle(figures)
            met = target.limit is None or median <= target.limit
            all_met &= met
            goal = "" if target.limit is None else f"{target.limit}, {'met' if met else 'MISSED'}"
            print(f"| {target.what} | {median:.3g}{target.unit} "
                  f"| {min(figures):.3g} to {max(figures):.3g} | {goal} "
                  f"| {target.evidence.format(**medians)} |", flush=True)
    if options.only in (None, "hitches"):
        print(hitches.confusion_tables())
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
