import os
import subprocess
import sys

import pytest

KERNELS = """
from ggr_gym.compilation.kernels import kernel
from sample import helper, shapes

@kernel
def scaled(x):
    return helper.scale(x)

@kernel
def first(pair):
    return pair.left

print(scaled(1), first(shapes.Pair(left=5, right=6)))
print(*(sum(each.stats.cache_misses.values()) for each in (scaled, first)))
"""
HELPER = """
from ggr_gym.compilation.kernels import jitable
from sample.constants import FACTORS

@jitable
def scale(x):
    return FACTORS[0] * x {}
"""
CONSTANTS = "import numpy\nFACTORS = numpy.array([{}])\n"
SHAPES = "from collections import namedtuple\nPair = namedtuple('Pair', '{}')\n"


@pytest.mark.slow
def test_only_the_kernels_that_an_edit_reaches_are_compiled_again(tmp_path, write, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)  # The kernels belong beside the sample.

    def run(**variables):
        """The two results, and whether each kernel was compiled."""
        command = [sys.executable, "-B", "-c", "import sample.work"]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path), **variables}
        return list(map(int, subprocess.check_output(command, env=environment).split()))

    (tmp_path / "sample").mkdir()
    write("sample/__init__.py", ""), write("sample/work.py", KERNELS)
    write("sample/helper.py", HELPER.format("")), write("sample/constants.py", CONSTANTS.format(2))
    write("sample/shapes.py", SHAPES.format("left right"))
    assert run() == [2, 5, 1, 1]
    # As in a read-only image, where numba would look only in the folder that it can write.
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "elsewhere")) == [2, 5, 0, 0]
    write("sample/unrelated.py", "x = 1")
    assert run() == [2, 5, 0, 0]
    write("sample/helper.py", HELPER.format("+ 1"))
    assert run() == [3, 5, 1, 0]
    write("sample/constants.py", CONSTANTS.format(7))
    assert run() == [8, 5, 1, 0]
    write("sample/shapes.py", SHAPES.format("right left"))
    assert run() == [8, 5, 0, 1]
    for file in tmp_path.rglob("*.nb[ic]"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(), run()] == [[8, 5, 1, 1], [8, 5, 0, 0]]
