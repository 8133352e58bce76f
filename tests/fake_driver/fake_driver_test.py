"""The fake driver itself: the other tests mean nothing unless its fakes and checks work."""

import unittest

import support
from fake_support import WORKLOADS, faking, misuses, printed
from support import run


class FakeDriver(unittest.TestCase):
    def test_each_mistake_is_reported(self):
        for mistake, report in {
            "no_second_reset": "query 0 of type 2 is written without a reset",
            "no_reset_for_second_view": "query 1 of type 2 is written without a reset",
            "read_unwritten": "query 0 of type 2 is read without having been written",
            "stamp_while_suspended": "query 0 of type 2 is used while a pass is suspended",
            "reset_in_pass": "vkCmdResetQueryPool is not allowed in a pass",
            "outlast_pass": "a query outlasts its subpass",
            "nest": "two queries of one type are active",
            "precise": "a query is precise without occlusionQueryPrecise",
            "count_mesh_vertices": "a query of vertex statistics is active during a mesh draw",
            "occlusion_on_compute": "an occlusion query is not allowed in family 1",
            "statistics_on_compute": "a query of graphics statistics is not allowed in family 1",
            "reset_on_transfer": "vkCmdResetQueryPool is not allowed in family 2",
            "copy_on_transfer": "vkCmdCopyQueryPoolResults is not allowed in family 2",
            "stamp_without_timestamps": "a timestamp is not allowed in family 3",
            "wrong_queue": "a command buffer is submitted to a queue of another family",
            "leak": "objects outlive their device: 1",
        }.items():
            with self.subTest(mistake):
                done = run(WORKLOADS, mistake, env=faking("queues extensions"))
                self.assertIn(report, misuses(done))

    def test_validation_sees_the_faked_families(self):
        done = run(WORKLOADS, "reset_on_transfer", env=faking("queues", validate=True))
        self.assertIn("VUID-vkCmdResetQueryPool-commandBuffer-cmdpool", done.stdout)

    def test_the_clock_is_as_asked_for(self):
        wrap_ns, period, drift, bits = 10**15, 62.5, 0.01, 36
        done = run(WORKLOADS, "read_clock",
                   env=faking(f"bits={bits} period={period} drift={drift} wrap_ns={wrap_ns}"))
        before, after = (int((printed(done, name)[0] - wrap_ns) * (1 + drift) / period)
                         for name in ("before", "after"))
        [copied] = printed(done, "copied")
        self.assertEqual(printed(done, "fetched"), [copied])
        self.assertLessEqual((copied - before) % 2**bits, after - before)
        self.assertNotIn(copied >> bits, (0, -1))


if __name__ == "__main__":
    support.main()
