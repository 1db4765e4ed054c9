"""A formula or a workbook calculated from Python runs on one BLAS thread, and leaves the caller's setting as it was."""

import os
import subprocess
import sys

import openpyxl
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import xlfuncs
from xlfuncs.formulas import find
from xlfuncs.runtime.blas import ONE_BLAS_THREAD


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


pytestmark = pytest.mark.skipif(find("DIST_SD") and not threads(), reason="This BLAS has no setting for its threads")


@pytest.mark.parametrize("ask", [xlfuncs.dist_sd, lambda text: xlfuncs.call("DIST_SD", text)])
def test_the_setting_is_restored_after_an_answer_and_after_a_refusal(ask, monkeypatch):
    monkeypatch.setattr(find("DIST_SD"), "function", lambda _: float(max(threads())))
    with threadpool_limits(2):
        assert ask("Normal(0, 5)") == 1
        with pytest.raises(xlfuncs.FormulaError):
            ask("Normal(0, -5)")
        assert threads() == {2}


def test_the_last_of_overlapping_calls_restores_it():
    with threadpool_limits(2):
        with ONE_BLAS_THREAD:
            xlfuncs.dist_sd("Normal(0, 5)")
            assert threads() == {1}
        assert threads() == {2}


WATCHED = """
import sys, xlfuncs
from threadpoolctl import threadpool_info
from xlfuncs.formulas.catalogue import Formula

def show():
    print(max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"))

call = Formula.call
Formula.call = lambda *given: show() or call(*given)
xlfuncs.calc(sys.argv[1])
show()
"""


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="BLAS takes no more threads than there are cores")
def test_a_workbook_is_calculated_on_one_thread_though_it_loads_the_libraries_itself(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = '=DIST_SD("Normal(0, 5)")'
    book.save(tmp_path / "model.xlsx")
    two = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    shown = subprocess.check_output([sys.executable, "-c", WATCHED, tmp_path / "model.xlsx"], env=two, text=True)
    assert shown.split() == ["1", "2"]
