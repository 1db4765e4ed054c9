"""Reporting a bug without logging any of the user's cells."""

import logging
import traceback

from xlfuncs.errors import bug_message

logger = logging.getLogger("xlfuncs.server")


def report(bug: BaseException) -> str:
    """Log a bug's type and lines of code, and return a message for the user. Its own may quote a cell."""
    logger.error("xlfuncs has a bug: %s\n%s", type(bug).__name__, "".join(traceback.format_tb(bug.__traceback__)))
    return bug_message(bug)
