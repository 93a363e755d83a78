"""The user's changes to a result's segments: insertion points and overruled scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cardiacmotion.results.folder import read_result, write_result
from cardiacmotion.results.regional import Regional
from cardiacmotion.results.result import CineResult
from cardiacmotion.results.tag_folder import is_tag_result, read_tags, write_tags
from cardiacmotion.results.tag_result import TagResult
from cardiacmotion.wall.regions import overrule, with_regions


def read_either(folder: Path) -> CineResult | TagResult:
    return read_tags(folder) if is_tag_result(folder) else read_result(folder)


@dataclass(frozen=True)
class Revision:
    insertions_mm: list[float] = field(default_factory=list)
    """Six LPS coordinates, or none."""
    scores: Mapping[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, regional: Regional | None) -> "Revision":
        if not regional:
            return cls()
        scores = {number: int(regional.values["score"][number - 1]) for number in regional.overruled}
        return cls(regional.insertions_mm.ravel().tolist() if regional.oriented_by == "markups" else [], scores)

    def write(self, result: CineResult | TagResult, folder: Path) -> CineResult | TagResult:
        """Write the result with these changes, and no others, to a new folder."""
        revised = with_regions(result, self.insertions_mm)  # type: ignore[type-var]
        regional = revised.regional and overrule(revised.regional, self.scores)
        revised = replace(revised, regional=regional, settings=revised.settings | {"insertions_mm": self.insertions_mm})
        if isinstance(revised, TagResult):
            write_tags(revised, folder)
        else:
            write_result(revised, folder)
        return revised
