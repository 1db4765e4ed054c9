import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from tests.server.running import results, running, started

FAULTY = (sys.executable, str(Path(__file__).with_name("faulty.py")), "serve")
QUICK = ("EXPECTED_VALUE", "Normal(5, 1)")


@pytest.fixture(scope="module")
def url():
    with running("--workers", 2, command=FAULTY, env={"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}) as url:
        yield url


def until(condition):
    for _ in range(1500):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def hanging(folder):
    return [int(file.stem) for file in folder.glob("*.pid")]


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_more_slow_calls_than_workers_hold_up_no_quick_one_and_all_finish(url, tmp_path):
    with ThreadPoolExecutor(5) as threads:
        slow = [threads.submit(results, url, ("HANG", str(tmp_path))) for _ in range(5)]
        until(lambda: len(hanging(tmp_path)) >= 4)
        try:
            assert results(url, QUICK) == [{"value": 5}]
            assert not any(each.done() for each in slow)
        finally:
            (tmp_path / "go").touch()
    assert [each.result() for each in slow] == [[{"value": "done"}]] * 5


def test_the_rest_of_a_batch_is_calculated_while_its_slow_call_runs(url, tmp_path):
    answers = results(url, QUICK, ("HANG", str(tmp_path)), QUICK, ("RELEASE", str(tmp_path)))
    assert [each["value"] for each in answers] == [5, "done", 5, "released"]


def test_a_call_that_ends_its_process_fails_alone(url):
    before, crashed, after = results(url, QUICK, ("CRASH",), QUICK)
    assert before == after == {"value": 5}
    assert "process was ended" in crashed["message"]


def test_work_stops_when_its_caller_has_gone(url, tmp_path):
    body = json.dumps({"calls": [{"name": "HANG", "args": [str(tmp_path)]}]})
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as caller:
        caller.sendall(
            f"POST /v1/call HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        until(lambda: hanging(tmp_path))
    until(lambda: all(map(gone, hanging(tmp_path))))


def test_a_worker_has_one_blas_thread(url):
    assert results(url, ("THREADS",)) == [{"value": 1}]


def test_the_time_limit_ends_the_work_and_nothing_logs_a_cell(tmp_path):
    with started("--workers", 1, "--time-limit", 1, command=FAULTY, stderr=subprocess.STDOUT) as (process, url):
        calls = QUICK, ("HANG", str(tmp_path)), ("BUG", "Payroll"), ("EXPECTED_VALUE", "Payroll"), QUICK
        before, stopped, bug, refused, after = results(url, *calls)
        assert before == after == {"value": 5}
        assert "time limit of 1 s" in stopped["message"]
        assert "bug" in bug["message"]
        assert "Payroll" in refused["message"]
        assert list(map(gone, hanging(tmp_path))) == [True]
        process.terminate()
        log = process.stdout.read()
    assert "ValueError" in log
    assert "Payroll" not in log
    assert tmp_path.name not in log


@pytest.mark.parametrize("stop", ["kill"] if sys.platform == "win32" else ["terminate", "kill"])  # no SIGTERM there
def test_stopping_in_the_middle_of_a_call_leaves_no_process(tmp_path, stop):
    with started("--workers", 1, command=FAULTY, stderr=subprocess.STDOUT) as (process, url), ThreadPoolExecutor() as t:
        slow = t.submit(results, url, ("HANG", str(tmp_path)))
        until(lambda: hanging(tmp_path))
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        assert len(children) >= 3
        getattr(process, stop)()
        until(lambda: all(map(gone, children)))
        if stop == "terminate":
            assert "server stopped" in slow.result()[0]["message"]
            assert (process.wait(), process.stdout.read()) == (0, "")
