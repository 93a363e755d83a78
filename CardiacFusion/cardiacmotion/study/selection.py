"""The user's choice among the series of a study."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from cardiacmotion.errors import InputError

Repeat = Literal["later", "earlier"]


@dataclass(frozen=True)
class Selection:
    series: tuple[int, ...] = ()
    """Read only these. None given means all."""
    skip_series: tuple[int, ...] = ()
    repeat: Repeat = "later"
    """Which to use of a slice that was acquired again."""

    def takes(self, series: int | None) -> bool:
        return series not in self.skip_series and (not self.series or series in self.series)

    def check(self, present: Collection[int | None]) -> None:
        """A mistyped number would leave the choice silently unmade."""
        for number in (*self.series, *self.skip_series):
            if number not in present:
                raise InputError(f"The input has no series {number}; `cardiacmotion list` shows those that it has.")
        if present and not any(map(self.takes, present)):
            raise InputError("The choice of series leaves none to read.")
