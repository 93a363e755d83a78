"""What the commands tell the user on standard error."""

import logging
from collections.abc import Iterable

from cardiacmotion.results.result import MEASURES, CineResult

log = logging.getLogger(__name__)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        log.warning("Warning: %s", warning)


def tell_measures(result: CineResult) -> None:
    for key, measure in MEASURES.items():
        log.info("  %-30s %s", measure.label, measure.show(result.measures[key]))
    warn(result.warnings)
