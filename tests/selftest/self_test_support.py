"""What the tests of the driver self-test share."""

import json
import os
from pathlib import Path

from support import BUILD, FRAMELENS, run

LAVAPIPE = Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")
PROGRAM = BUILD / "lib/framelens/framelens-selftest"


def environment(**extra):
    """The tests' answers are lavapipe's, so it is used unless the caller has chosen a driver."""
    driver = {"VK_ICD_FILENAMES": str(LAVAPIPE)} if LAVAPIPE.exists() else {}
    return {**driver, **os.environ, **{name: str(value) for name, value in extra.items()}}


def doctor(*flags, framelens=FRAMELENS, **variables):
    done = run(framelens, "doctor", "--format", "json", *flags, env=environment(**variables))
    return json.loads(done.stdout)["rows"]


def settle(**options):
    """Runs the doctor until it has a result for each check, which a busy machine can put off."""
    for _ in range(8):
        rows = doctor(**options)
        if not any("noise left" in row["text"] or "within a minute" in row["text"] for row in rows):
            break
    return rows


def cache_file(cache_home, api):
    (path,) = (cache_home / "framelens").glob(f"{api}-llvmpipe*.txt")
    return path


def results_in(path):
    """Maps each mode and check to its verdict and the units of work that were reported."""
    lines = [line.split() for line in path.read_text().splitlines()]
    return {(words[0], words[1]): (words[2], [float(n) for n in words[3].split(":") if n != "-"])
            for words in lines if words[0] in ("passes", "isolated")}
