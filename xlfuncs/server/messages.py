"""The JSON that comes and goes, and its limits. These types check each request, and describe it in OpenAPI."""

import re
from functools import cache
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

MOST_REQUEST_BYTES = 32_000_000
MOST_CALLS = 10_000
MOST_REPLY_BYTES = 64_000_000
SMALL_RESULT_BYTES = 2_000
"""A result up to this size is always sent, so that large ones never crowd it out of the reply."""

T = TypeVar("T")


class ErrorCell(Struct, forbid_unknown_fields=True):
    """An Excel error. The message is empty when the error only passes through from an argument."""

    error: Annotated[str, Meta(pattern="^#", max_length=20)]
    message: str = ""


Cell: TypeAlias = float | int | str | bool | ErrorCell | None


class Call(Struct, forbid_unknown_fields=True):
    """One formula. An argument is a cell, a list of rows, or a flat list for a column. A blank is null."""

    name: Annotated[str, Meta(max_length=255)]
    args: list[Cell | list[Cell | list[Cell]]] = []


class Value(Struct):
    """A formula's answer: one cell, or a list of rows."""

    value: float | str | bool | list[list[Cell]] | None


class _Request(Struct, Generic[T], forbid_unknown_fields=True):
    calls: T


class Refused(Exception):
    """A whole request that is not answered."""

    def __init__(self, status: int, message: str) -> None:
        self.status = status
        self.message = message


_read_request = msgspec.json.Decoder(_Request[list[Raw]]).decode
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f]\w\w))", re.IGNORECASE)


def split(body: bytes | bytearray) -> list[Raw]:
    """Return each call's own JSON, unread: reading cells is the workers' job."""
    shape = 'Send {"calls": [{"name": "MAPE", "args": [...]}]}.'
    try:
        try:
            calls = _calls(body)
        except msgspec.DecodeError:
            # A lone surrogate, as LEFT leaves when it cuts an emoji, makes the whole body invalid. Replace it with a
            # byte that is not UTF-8, which fails only its own call.
            calls = _calls(_ESCAPE.sub(lambda match: b"\xff" if match["half"] else match[0], body))
    except msgspec.ValidationError as error:
        raise Refused(400, f"The request has the wrong shape: {str(error)[:200]}. {shape}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refused(400, f"The request is not JSON: {error}. JSON has no NaN or Infinity. {shape}") from None
    except RecursionError:
        raise Refused(400, "The request's lists are nested too deeply. A range is a list of rows of cells.") from None
    if calls is None or len(calls) > MOST_CALLS:
        raise Refused(413, f"The request has more than {MOST_CALLS:,} calls. Send them in smaller batches.")
    return calls


def _calls(body: bytes | bytearray) -> list[Raw] | None:
    """Return the calls, or None if a large body has too many: a list of millions would take seconds to build."""
    if len(body) > 1_000_000 and getattr(_first_calls().decode(body).calls, f"call{MOST_CALLS}"):
        return None
    return _read_request(body).calls


@cache
def _first_calls() -> "msgspec.json.Decoder[Any]":
    """Return a decoder that keeps the first MOST_CALLS + 1 calls, as fields, and skips the rest."""
    fields = [(f"call{index}", Raw, Raw()) for index in range(MOST_CALLS + 1)]
    return msgspec.json.Decoder(_Request[msgspec.defstruct("Calls", fields, array_like=True)])  # type: ignore[misc]


def refusal(message: str, code: str = "#VALUE!") -> bytes:
    """Return the result of a refused call, which is also the body of a refused request."""
    return msgspec.json.encode(ErrorCell(code, message))


TOO_LARGE = refusal(
    f"This result does not fit in the server's limit of {MOST_REPLY_BYTES // 10**6} MB for one reply. "
    "Ask for fewer cells, or calculate it on its own."
)
