"""These tests install and uninstall the add-in for the real user, so they run only when this folder is named."""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.windows.dll_host import call_udf

SECONDS_TO_ANSWER = 180


class User:
    """The user of this Windows, at a prompt and in Excel."""

    xlam = Path(os.environ["APPDATA"], "Microsoft/Excel/XLSTART/xlfuncs.xlam")
    folder = Path.home() / ".xlfuncs"

    def run(self, *arguments, status=0):
        """Run the command that pip installed, and return what it printed."""
        command = [Path(sys.executable).with_name("xlfuncs.exe"), *arguments]
        variables = os.environ | {"PYTHONIOENCODING": "utf-8"}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=variables, timeout=SECONDS_TO_ANSWER)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    @contextmanager
    def excel(self):
        """Give a function that calls one of the add-in's modules through the DLL."""
        with ProcessPoolExecutor(1) as process:

            def call(module, name, *arguments):
                future = process.submit(call_udf, self.xlam, f"xlfuncs.excel.{module}", name, arguments)
                return future.result(SECONDS_TO_ANSWER)

            yield call


@pytest.fixture(scope="module")
def user(own_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("XLFUNCS_HOME")
        assert not User.folder.exists(), "These tests would remove your own add-in. Run xlfuncs uninstall first."
        yield User()
        if User.folder.exists():
            User().run("uninstall")
