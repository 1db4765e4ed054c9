"""Run the named benchmarks, or all of them, on one thread."""

import importlib
import os
import pkgutil
import platform
import sys

import benchmarks
from benchmarks.measure import compile_package


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    compile_package()
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for topic in sys.argv[1:] or [name for name in found if not name.startswith("_") and name != "measure"]:
        print(f"\n== {topic}", flush=True)
        importlib.import_module(f"benchmarks.{topic}").run()


if __name__ == "__main__":
    main()
