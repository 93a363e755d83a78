"""Announce and time the stages of a run."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

log = logging.getLogger(__name__)


class Stages:
    """Logs `[2/5] Tracking` as each stage starts, and keeps how long it took."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = list(names)
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        log.info("[%d/%d] %s", self._names.index(name) + 1, len(self._names), name.capitalize())
        start = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - start, 3)
