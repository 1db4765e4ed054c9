"""Import only the used parts of large libraries, in a command that is soon over."""

import importlib.util
import sys
from typing import Any

_PACKAGE = "scipy.special"
_COMPILED = "scipy.special._ufuncs"  # private to SciPy, so a release without it is imported in the ordinary way


def defer_numpy_tools() -> None:
    """Load NumPy's test and Fortran tools only when they are used. SciPy's import names them, which takes 30 ms."""
    import numpy as np

    for tool in ("testing", "f2py"):
        name = f"numpy.{tool}"
        if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, tool, module)


def defer_scipy_special() -> None:
    """Load the compiled functions of `scipy.special` now, and the rest of it when another name is asked for.

    They are the very objects that the whole package gives. The rest takes 50 ms, mostly to rewrite its docstrings
    for other array libraries. This is for a process of our own, with one thread that imports.
    """
    import scipy

    if _PACKAGE in sys.modules or not (spec := importlib.util.find_spec(_PACKAGE)) or not (loader := spec.loader):
        return
    package = sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    try:
        compiled = importlib.import_module(_COMPILED)
        names = {name: getattr(compiled, name) for name in compiled.__all__}
    except (ImportError, AttributeError):
        loader.exec_module(package)
        return

    def from_the_rest(name: str) -> Any:
        if name == "cython_special":  # compiled too, and a module of its own
            return importlib.import_module(f"{_PACKAGE}.{name}")
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package).update(names, __getattr__=from_the_rest)
    scipy.special = package


def import_openpyxl_without_pillow() -> None:
    """Import openpyxl for a process that reads and writes no picture. It would load Pillow wherever that is found."""
    if "PIL" in sys.modules:
        return
    sys.modules["PIL"] = None  # type: ignore[assignment]  # Python's way to say that a module is absent
    try:
        importlib.import_module("openpyxl")
    finally:
        del sys.modules["PIL"]
