"""run.py, which sets a clone up."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import run


def test_an_environment_that_works_is_not_made_again(monkeypatch, tmp_path):
    made = []
    monkeypatch.setattr(run.venv, "create", lambda folder, **_: made.append(folder))
    monkeypatch.setattr(run.subprocess, "call", lambda *_, **__: 0)
    monkeypatch.setattr(run, "HOME", tmp_path)
    monkeypatch.setattr(run, "PYTHON", Path(sys.executable))
    run.install("[test]")
    assert made == []
    monkeypatch.setattr(run, "PYTHON", tmp_path / "python")
    run.install("")
    assert made == [tmp_path]


@pytest.mark.parametrize(("version", "platform"), [((3, 10), "darwin"), ((3, 15), "win32")])
def test_a_python_with_no_wheels_is_refused_with_the_range(version, platform):
    run.refuse_unsupported((3, 14), platform)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        run.refuse_unsupported(version, platform)


SLOW_TO_STOP = """
import signal, sys, time
for stop in (signal.SIGINT, signal.SIGTERM):
    signal.signal(stop, signal.default_int_handler)
try:
    print("running", flush=True)
    time.sleep(5)
except KeyboardInterrupt:
    time.sleep(0.6)
    print("cleaned up")
    sys.exit(7)
"""


@pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")
@pytest.mark.parametrize(("send", "stop"), [("killpg", signal.SIGINT), ("kill", signal.SIGTERM)])
def test_a_stopped_command_finishes_its_cleanup_and_gives_its_own_status(tmp_path, send, stop):
    """A terminal sends Ctrl+C to the whole group, and a scheduler signals only the process that it started."""
    (tmp_path / "xlfuncs.py").write_text(SLOW_TO_STOP)
    script = (
        f"import sys; sys.path.append({str(run.ROOT)!r}); import run;"
        "run.PYTHON, run.install = sys.executable, len; sys.exit(run.main(['serve']))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "running\n"
        getattr(os, send)(process.pid, stop)
        assert (process.stdout.read(), process.wait()) == ("cleaned up\n", 7)
