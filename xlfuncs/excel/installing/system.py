"""What an operating system does for the add-ins. All of it is the user's own, and needs no administrator."""

from pathlib import Path
from typing import Protocol


class System(Protocol):
    xlam: Path | None
    """Where Excel loads the xlwings add-in from, on a system that runs it."""

    def refuse_unsupported(self) -> None:
        """Raise InputError if no installation could work here."""

    def xlam_obstacles(self) -> list[str]:
        """Return each company policy that stops the .xlam inside Excel, with the way around it."""

    def keep_private(self, key: Path) -> None: ...

    def is_private(self, key: Path) -> bool: ...

    def trust(self, certificate: Path) -> None: ...

    def trusts(self, certificate: Path) -> bool: ...

    def distrust(self, certificate: Path) -> None: ...

    def sideload(self, manifest: Path) -> None: ...

    def has_sideloaded(self, manifest: Path) -> bool: ...

    def remove_sideloaded(self) -> None: ...

    def start_server(self, python: Path, port: int) -> None:
        """Start it now, and at each login."""

    def starts_at_login(self) -> bool: ...

    def stop_server(self) -> None:
        """Stop it now, and for good."""
