"""Tests the drivers with this build, once, so that no other test has to."""

import shutil

from self_test_support import settle
from support import CACHE_HOME

shutil.rmtree(CACHE_HOME / "framelens", ignore_errors=True)
for row in settle():
    print(*row.values(), sep="  ")
