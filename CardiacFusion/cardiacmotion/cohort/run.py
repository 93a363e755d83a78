"""The cohort pipeline: list the studies, hand them to workers, store what comes back, and write the tables."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from datetime import timedelta
from pathlib import Path
from typing import Any

import numba

from cardiacmotion.cohort.entries import Entry, Outcome
from cardiacmotion.cohort.index import INDEX, index_html
from cardiacmotion.cohort.job import do_study
from cardiacmotion.cohort.listing import list_cohort
from cardiacmotion.cohort.store import Store, opened_store
from cardiacmotion.cohort.tables import Row, rows_of, write_tables
from cardiacmotion.cohort.workers import Workers, cluster_workers, local_workers
from cardiacmotion.errors import InputError

log = logging.getLogger(__name__)

_POLL_SECONDS = 2.0
_CRASHED = "Its worker died each time it was tried, perhaps for want of memory."


def run_cohort(
    cohort: Path | str,
    output: Path | str,
    options: dict[str, Any] | None = None,
    *,
    scheduler: str | None = None,
    processes: int | None = None,
    overwrite: bool = False,
) -> list[Row]:
    """Bring `output` up to date with a folder or table of studies. `options` are those of `Entry`, for all studies.

    A study's failure is a row of the result. Raises InputError or OSError if the run itself cannot go on.
    """
    entries, output = list_cohort(Path(cohort), options or {}), Path(output)
    for entry in entries:
        if any(output.resolve().is_relative_to(os.path.realpath(path)) for path in entry.inputs if not entry.problem):
            raise InputError(f"{output} lies within the study {entry.name!r}; choose a folder outside the studies.")
    cores = numba.config.NUMBA_NUM_THREADS
    count = min(processes or cores, len(entries))
    chosen = cluster_workers(scheduler) if scheduler else local_workers(count, max(cores // count, 1))
    with opened_store(output) as store:
        with chosen as workers:
            log.info("Studies: %d", len(entries))
            progress, found = _Progress(len(entries)), {}
            for index, outcome in _outcomes(entries, workers, store, overwrite=overwrite):
                outcome = _stored(outcome, store)
                found[index] = rows_of(outcome, store)
                progress.tell(outcome, found[index])
        rows = [row for index in sorted(found) for row in found[index]]
        draft = store.new_draft()
        write_tables(rows, draft)
        (draft / INDEX).write_text(index_html(rows, store.root), encoding="utf-8", errors="replace")
        for file in list(draft.iterdir()):
            file.replace(store.root / file.name)
    return rows


def _outcomes(
    entries: Sequence[Entry], workers: Workers, store: Store, *, overwrite: bool
) -> Iterator[tuple[int, Outcome]]:
    """Each with its entry's index, as they finish. A study whose worker dies is tried once more."""
    yield from ((index, Outcome.failed(entry, entry.problem)) for index, entry in enumerate(entries) if entry.problem)
    waiting = deque(index for index, entry in enumerate(entries) if not entry.problem)
    running: dict[Future[Outcome], int] = {}
    crashed: set[int] = set()
    while waiting or running:
        for _ in range(min(workers.capacity() - len(running), len(waiting))):
            index = waiting.popleft()
            running[workers.submit(do_study, entries[index], store, overwrite)] = index
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            index = running.pop(future)
            try:
                yield index, future.result()
            except (workers.crash, CancelledError):
                if index in crashed:
                    yield index, Outcome.failed(entries[index], _CRASHED)
                else:
                    log.warning("Warning: the worker on %s died; it will be tried again.", entries[index].name)
                    crashed.add(index)
                    waiting.append(index)
            except (ImportError, RuntimeError) as error:  # from a worker, or a scheduler, that cannot load the job
                raise InputError(
                    f"The workers cannot start a study ({type(error).__name__}); "
                    "install the same CardiacMotion wherever they and the scheduler run."
                ) from error


def _stored(outcome: Outcome, store: Store) -> Outcome:
    try:
        if outcome.draft:
            store.accept(outcome.draft, outcome.entry.folder)
    except InputError as error:
        return Outcome.failed(outcome.entry, str(error))
    return outcome


class _Progress:
    """Logs `[3/100] name: cine ok; 0:06:10 left`."""

    def __init__(self, total: int) -> None:
        self.total, self.done, self.worked, self.start = total, 0, 0, time.monotonic()

    def tell(self, outcome: Outcome, rows: list[Row]) -> None:
        self.done += 1
        state = ", ".join(f"{row.kind} {row.status}".strip() for row in rows)
        if outcome.draft and self.done < self.total:
            self.worked += 1
            left = (time.monotonic() - self.start) / self.worked * (self.total - self.done)
            state += f"; about {timedelta(seconds=round(left))} left"
        elif not outcome.draft and not outcome.failures:
            state += " (unchanged)"
        log.info("[%d/%d] %s: %s", self.done, self.total, outcome.entry.name, state)
        for line in (*outcome.notes, *(failure.message for failure in outcome.failures)):
            log.warning("  %s", line)
