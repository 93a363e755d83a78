"""What is asked for one study of a cohort, and what comes of it."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

KINDS = ("cine", "tags")
_LONGEST_NAME = 60
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    name: str
    inputs: tuple[Path, ...] = ()
    contours: tuple[Path, ...] = ()
    """Files, folders or patterns. None given means those that lie among the inputs."""
    options: dict[str, Any] = field(default_factory=dict)
    """Those that the user gave of `kind`, `frame`, `views`, `method`, `seed`, `series`, `skip_series`, `repeat`."""
    problem: str = ""
    """Why its row of the table cannot be followed."""

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.options["kind"],) if "kind" in self.options else KINDS

    @property
    def folder(self) -> str:
        """The name, or where a file system might refuse that, a likeness that stays unique."""
        safe = re.sub(r"[^\w .-]", "_", self.name)[:_LONGEST_NAME].strip(" .")
        if safe == self.name and not _RESERVED_ON_WINDOWS.fullmatch(safe):
            return safe
        return f"{safe.replace('.', '_')}_{hashlib.sha256(ascii(self.name).encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Failure:
    kind: str
    """Empty if the study failed as a whole."""
    message: str
    """For the terminal."""
    pathless: str
    """For the tables and the index, as the names of files may identify the patient."""


@dataclass
class Outcome:
    entry: Entry
    kinds: list[str] = field(default_factory=list)
    """Those whose result is of today's input and settings."""
    failures: list[Failure] = field(default_factory=list)
    contours_given: bool = False
    draft: Path | None = None
    """Where new results wait to be moved into place."""
    notes: list[str] = field(default_factory=list)
    """For the terminal: the files that were passed over."""

    @classmethod
    def failed(cls, entry: Entry, message: str) -> "Outcome":
        return cls(entry, failures=[Failure("", message, message)])
