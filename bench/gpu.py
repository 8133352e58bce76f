"""What the Vulkan layer adds to the CPU time of the thread that records and submits commands."""

from pathlib import Path

from measure import BUILD, FRAMELENS, Figures, Word, run, source_of

LOOP = BUILD / "bench/submit_loop"
PASSES = 50
DRAWS = 500


def one_round(folder: Path) -> Figures:
    capture = folder / "gpu.flens"
    record: tuple[Word, ...] = (FRAMELENS, "record", "-o", capture, "--no-samples", "--no-switches",
                                "--no-self-test", "--")

    def frame_us(frames: int, passes: int, draws: int) -> tuple[float, float]:
        """Without the layer, and what it adds."""
        plain = run(LOOP, frames, passes, draws).printed("thread_ns")
        recorded = run(*record, LOOP, frames, passes, draws).printed("thread_ns")
        source_of(capture, "gpu")
        return plain / frames / 1000, (recorded - plain) / frames / 1000

    plain_submit, submit = frame_us(10_000, 1, 1)
    plain_passes, passes = frame_us(500, 1 + PASSES, 1)
    plain_draws, draws = frame_us(1000, 1, 1 + DRAWS)
    held_us = run("timeout", 60, *record, LOOP, "held").printed("submit_ns") / 1000
    return {"submit_us": submit, "plain_submit_us": plain_submit,
            "pass_us": (passes - submit) / PASSES,
            "plain_pass_us": (plain_passes - plain_submit) / PASSES,
            "draw_ns": (draws - submit) / DRAWS * 1000,
            "plain_draw_ns": (plain_draws - plain_submit) / DRAWS * 1000,
            "held_us": held_us}
