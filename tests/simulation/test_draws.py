"""The shortcuts that a run takes change no draw."""

import subprocess
import sys

import pytest

from xlfuncs.simulation.draws import Hypercube


@pytest.mark.parametrize("trials", [100, 5000])
def test_trials_that_are_picked_out_have_the_draws_of_the_whole_run(trials):
    draws = Hypercube(["price", "volume"], [], trials, 1)
    whole = draws.chunk(0, trials)
    picked = list(draws.each([range(7, 9), range(trials - 1, trials)]))
    assert picked == [{0: whole(0)[at], 1: whole(1)[at]} for at in (7, 8, trials - 1)]


def test_numpys_tools_load_when_they_are_used_and_not_before():
    script = """
import sys
from xlfuncs.runtime.quick_imports import defer_numpy_tools
defer_numpy_tools()
import scipy.special
assert "numpy.f2py.crackfortran" not in sys.modules
from numpy.testing import assert_equal
assert_equal(scipy.special.ndtri(0.5), 0)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
