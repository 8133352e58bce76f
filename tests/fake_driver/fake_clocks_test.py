"""The Vulkan layer on GPU clocks that wrap, drift, or cannot be calibrated.

The oracle is the CPU's clock. Each "hold" of the workload runs dispatch 1 between "before" and
"held", and dispatch 2 between "released" and "after". A busy machine only widens these limits.
"""

import time
from collections import namedtuple

import support
from fake_support import WORKLOADS, FakeTest, printed, size_in, spans_of

ROUNDING_NS = 2_000
CALIBRATION_AGE_NS = 50_000_000
ESTIMATED = "placed by estimate"

Hold = namedtuple("Hold", "before held released after first second label")


class ClockTest(FakeTest):
    def holds_in(self, capture):
        self.assert_nothing_lost(capture)
        times = [printed(capture.recording, name) for name in Hold._fields[:4]]
        dispatches = sorted(spans_of(capture, "dispatch"),
                            key=lambda span: (span["submit"], size_in(span)))
        self.assertEqual([size_in(span) for span in dispatches], [1, 2] * len(times[0]))
        return [Hold(*fields) for fields in zip(*times, dispatches[::2], dispatches[1::2],
                                                spans_of(capture, "label"), strict=True)]

    def across_a_wrap(self, words, **options):
        """Records holds before, across and after a wrap. A late start tries again."""
        for lead_s in (1, 3, 10, 40):
            wrap_ns = time.monotonic_ns() + lead_s * 10**9
            capture = self.record_on(f"bits=36 wrap_ns={wrap_ns} {words}", WORKLOADS, "holds",
                                     wrap_ns, **options)
            holds = self.holds_in(capture)
            if holds[2].held < wrap_ns < holds[2].released:
                return capture, holds
        raise AssertionError("the workload never started in time for the wrap")

    def assert_in_order(self, *times_ns, slack_ns=ROUNDING_NS):
        for earlier, later in zip(times_ns, times_ns[1:]):
            self.assertLessEqual(earlier, later + slack_ns, times_ns)

    def assert_placed(self, hold, slack_ns=ROUNDING_NS):
        self.assert_in_order(hold.before, hold.first["start_ns"], hold.first["end_ns"], hold.held,
                             hold.released, hold.second["start_ns"], hold.second["end_ns"],
                             hold.after, slack_ns=slack_ns)
        self.assert_in_order(hold.first["end_ns"], hold.label["start_ns"], hold.held, hold.released,
                             hold.label["end_ns"], hold.second["start_ns"], slack_ns=slack_ns)

    def assert_plausible(self, hold, drift=0.0):
        """Without calibration, the length is right but for drift, and the place is possible."""
        self.assert_in_order(hold.before, hold.first["start_ns"], hold.second["end_ns"], hold.after)
        self.assert_in_order((hold.released - hold.held) * (1 - abs(drift)),
                             hold.label["duration_ns"],
                             hold.second["start_ns"] - hold.first["end_ns"])
        self.assertGreater(hold.first["duration_ns"], 0)


class Calibrated(ClockTest):
    def test_a_wrap_inside_a_span(self):
        for period in (1, 52.083332, 0.25):
            with self.subTest(period=period):
                capture, holds = self.across_a_wrap(f"period={period}")
                self.assertNotIn(ESTIMATED, capture.sources()["gpu"]["detail"])
                for hold in holds:
                    self.assert_placed(hold)

    def test_the_khr_spelling(self):
        capture = self.record_on("calibration=KHR period=10", WORKLOADS, "holds", 0)
        self.assertNotIn(ESTIMATED, capture.sources()["gpu"]["detail"])
        for hold in self.holds_in(capture):
            self.assert_placed(hold)

    def test_drift_does_not_add_up(self):
        for drift in (0.01, -0.01):
            with self.subTest(drift=drift):
                for hold in self.across_a_wrap(f"period=40 drift={drift}")[1]:
                    since_calibration_ns = hold.after - hold.before + CALIBRATION_AGE_NS
                    self.assert_placed(hold, abs(drift) * since_calibration_ns)

    def test_the_true_rate_is_learnt(self):
        # At the stated rate, the last hold would end 15 ms too early.
        wrap_ns = time.monotonic_ns() + 10**9
        capture = self.record_on(f"bits=36 period=40 drift=-0.01 wrap_ns={wrap_ns}", WORKLOADS,
                                 "long_holds")
        self.assert_placed(self.holds_in(capture)[-1], slack_ns=20_000)


class Uncalibrated(ClockTest):
    def test_times_are_estimated_and_say_so(self):
        capture = self.record_on("calibration=none", WORKLOADS, "holds", 0)
        self.assertIn(ESTIMATED, capture.sources()["gpu"]["detail"])
        for hold in self.holds_in(capture):
            self.assert_plausible(hold)

    def test_with_a_wrap_and_drift(self):
        for drift in (0.01, -0.01):
            with self.subTest(drift=drift):
                for hold in self.across_a_wrap(f"calibration=none period=40 drift={drift}")[1]:
                    self.assert_plausible(hold, drift)


if __name__ == "__main__":
    support.main()
