"""What the scene remembers of a draft: whether each view is still as drafted, and what was in doubt."""

import json

import numpy as np
from slicer.i18n import tr as _

from cardiacmotion.study.stacking import Volume
from CardiacMotionSlicer import outlines
from CardiacMotionSlicer.coordinates import Node
from CardiacMotionSlicer.study_nodes import Stack, view_title


class SceneDrafts:
    def __init__(self, parameters: Node) -> None:
        self._parameters = parameters

    def take(self, stack: Stack, node: Node, planes: list[dict], *, clicked_only: bool) -> None:
        """Fill the view's segmentation with its planes from `draft.json`."""
        edited = clicked_only and not self.is_untouched(stack, node)
        doubts = self._facts(stack).get("doubts", {}) if clicked_only else {}
        planes = [plane for plane in planes if plane["clicked"] or not clicked_only]
        contours = [{name: np.array(border) for name, border in plane["borders_mm"].items()} for plane in planes]
        if not planes:  # whatever the view holds stays, and is as much a draft as before
            self._keep(stack, self._facts(stack).get("fingerprint", []), {"0": _("no ventricle was found; press Redo")})
            return
        outlines.fill_outline(node, stack, contours, keep_others=clicked_only)
        volume = Volume.of(stack.placed_planes)
        for plane, borders_mm in zip(planes, contours, strict=True):
            doubts[str(volume.index_at(borders_mm["endo"][0]))] = plane["doubt"]
        drafted = list(map(int, doubts))
        for index in (index for index in volume.slices if min(drafted) < index < max(drafted) and not clicked_only):
            doubts.setdefault(str(index), _("no cavity was found; press Redo"))
        self._keep(stack, [] if edited else outlines.fingerprint(node), doubts)

    def forget(self, stack: Stack) -> None:
        self._parameters.UnsetParameter(f"draft{stack.number}")

    def is_untouched(self, stack: Stack, node: Node) -> bool:
        then, now = self._facts(stack).get("fingerprint", []), outlines.fingerprint(node)
        return len(now) == len(then) and np.allclose(now, then, rtol=0, atol=1e-4)

    def doubts(self, stack: Stack) -> list[str]:
        """A sentence for each doubtful plane. Slices are counted from the base."""
        doubts = {int(index): doubt for index, doubt in self._facts(stack).get("doubts", {}).items() if doubt}
        if stack.view != "sa" or not doubts:
            return [_("Check {view}: {doubt}.").format(view=view_title(stack.view), doubt=d) for d in doubts.values()]
        slices = Volume.of(stack.planes).slices
        text = _("Check short-axis slice {number} of {count} from the base: {doubt}.")
        numbered = sorted((stack.planes.index(slices[index]) + 1, doubt) for index, doubt in doubts.items())
        return [text.format(number=number, count=len(stack.planes), doubt=doubt) for number, doubt in numbered]

    def _keep(self, stack: Stack, fingerprint: list[float], doubts: dict[str, str | None]) -> None:
        facts = {"fingerprint": fingerprint, "doubts": doubts}
        self._parameters.SetParameter(f"draft{stack.number}", json.dumps(facts))

    def _facts(self, stack: Stack) -> dict:
        return dict(json.loads(self._parameters.GetParameter(f"draft{stack.number}") or "{}"))
