"""What `simulate` and `optimize` share: open the model, and write a workbook of results."""

import hashlib
from collections.abc import Mapping
from datetime import date
from os import PathLike
from pathlib import Path

from xlfuncs.cells.values import Value
from xlfuncs.errors import InputError
from xlfuncs.reports.library import find_source
from xlfuncs.reports.reporting import failed_check, open_source, settings_text
from xlfuncs.runtime.checksums import sealed
from xlfuncs.runtime.files import read_whole, refuse_locked, refuse_other_suffix, refuse_output, write_whole
from xlfuncs.workbook.settings import apply_settings


class ModelRun:
    """A model with its settings typed in and its check passed, and the path for its results."""

    def __init__(
        self,
        book: str | PathLike[str],
        output: str | PathLike[str] | None,
        settings: Mapping[str, Value | date],
        name: str | None,
        *,
        kind: str,
    ) -> None:
        """With no `output`, the results go beside the model as NAME-KIND.xlsx."""
        self._source, self._named = find_source(book), bool(output)
        self.path = Path(output or Path(book).with_name(f"{self._source.stem}-{kind}.xlsx"))
        content = read_whole(self._source)
        self._refuse_unwritable()  # before the run, which may be long
        self.model = open_source(content, name or self._source.name)
        apply_settings(self.model, settings)
        if failure := failed_check(self.model):
            raise InputError(failure[0])
        self.fingerprint, self.settings = hashlib.sha256(content).hexdigest(), settings_text(settings)

    def write(self, results: bytes) -> None:
        self._refuse_unwritable()  # The user may have saved the earlier results during the run.
        write_whole(self.path, sealed(results))

    def _refuse_unwritable(self) -> None:
        refuse_other_suffix(self.path, ".xlsx")
        if not self.path.parent.is_dir():
            raise InputError(f"{self.path} cannot be written: the folder {self.path.parent} does not exist.")
        refuse_output(self.path, [self._source], named=self._named)
        refuse_locked(self.path)
