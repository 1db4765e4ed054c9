"""`install`, `doctor` and `uninstall`, with nothing imitated."""

from importlib.metadata import files
from pathlib import Path

import pytest


def test_the_users_name_is_outside_the_code_page():
    """The DLL narrows paths to the code page, so the other tests prove less under a plainer name."""
    with pytest.raises(UnicodeEncodeError):
        str(Path.home()).encode("mbcs")


def test_doctor_names_each_fault_install_mends_it_and_uninstall_leaves_nothing(user):
    """One test, because each command takes Wine seconds, and each step leaves what the next needs."""
    assert "xlfuncs install" in user.run("doctor", status=1)
    assert str(user.xlam) in user.run("install")

    dll = next(Path(file.locate()) for file in files("xlwings") if file.match("xlwings64-*.dll"))
    hidden = dll.rename(dll.with_suffix(".hidden"))
    try:
        assert dll.name in user.run("doctor", status=1)
    finally:
        hidden.rename(dll)

    user.xlam.write_bytes(b"quarantined")
    assert "has changed" in user.run("doctor", status=1)
    user.run("install")
    assert "in order" in user.run("doctor")

    user.run("uninstall")
    assert not user.xlam.exists()
    assert not user.folder.exists(), list(user.folder.rglob("*"))
