"""The `xlfuncs` command. Each command imports what it needs when it runs, so `--help` loads no numerical library."""

import errno
import gc
import io
import os
import signal
import sys

from xlfuncs.errors import NO_MEMORY, InputError, QuestionError


def main() -> None:
    """Run the command line. Exit with 0 when done, 1 when a result shows a problem, and 2 when nothing was done."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Ctrl+C ends a command at once, even deep in a library. Files are replaced whole, so there is nothing to undo.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # multiprocessing tidies up after a command that was stopped, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    # Our matrices are small. More threads gain nothing, and on a busy machine they cost many times the work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows cannot hold every letter of a file's name or a cell's text.
        sys.stdout.reconfigure(errors="backslashreplace")

    gc.disable()  # Imports leave next to no garbage.
    from xlfuncs.cli.commands import app
    from xlfuncs.cli.output import warn

    gc.freeze()
    gc.enable()

    try:
        # Typer would read "plan [2].xlsx" as a pattern on Windows, and a formula's %...% as a variable.
        app(prog_name="xlfuncs", windows_expand_args=False)
    except QuestionError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except InputError as error:
        warn(error)
        sys.exit(2)
    except MemoryError:
        warn(NO_MEMORY)
        sys.exit(2)
    except OSError as error:  # Libraries write temporary files of their own.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        warn(f"A file cannot be written: {error.strerror}. Free some space, also for temporary files, and try again.")
        sys.exit(2)
    finally:
        gc.freeze()  # spares a last search for garbage, as Python exits
