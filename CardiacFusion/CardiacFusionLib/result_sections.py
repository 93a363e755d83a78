"""Steps 3 and 4 of the panel: run, then see and keep the result."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import qt
from slicer.i18n import tr as _

from CardiacFusionLib.logic import CardiacFusionLogic
from CardiacFusionLib.result_nodes import scalar_titles
from cardiacmotion.errors import InputError
from cardiacmotion.results.result import MEASURES
from CardiacMotionSlicer.controls import Choice, Notice, Progress, Section, Widget, ask_folder, row, tip


class RunSection(Section):
    def __init__(self, logic: CardiacFusionLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("3. Run"), changed)
        self._logic = logic
        self.align = qt.QCheckBox(_("Align breath-holds"))
        self.align.toolTip = tip(_("Correct the shifts of the heart between slices. Leave this on."))
        self.align.connect("clicked(bool)", partial(self.attempt, setattr, logic, "align"))
        self.progress = Progress(self, changed)
        self.run = self.button(_("Run"), _("Track, fuse and measure."), lambda: self.progress.follow(logic.run()))
        self.run.minimumHeight = 30
        self.layout.addWidget(row(self.align, self.run, stretch=1))
        self.layout.addWidget(self.progress.box)

    def refresh(self) -> None:
        self.align.checked = self._logic.align
        self.align.enabled = not self._logic.busy
        self.run.enabled = bool(self._logic.outlined) and not self._logic.busy


class ResultSection(Section):
    def __init__(self, logic: CardiacFusionLogic, changed: Callable[[], None]) -> None:
        super().__init__(_("4. Result"), changed)
        self._logic = logic
        self.warnings, self.saved = Notice("warning"), Notice("step")
        self.measures = [(qt.QLabel(), qt.QLabel()) for _measure in MEASURES]
        self._table = qt.QWidget()
        grid = qt.QGridLayout(self._table)
        grid.setContentsMargins(4, 0, 4, 4)
        grid.setVerticalSpacing(2)
        for index, (label, value) in enumerate(self.measures):
            value.styleSheet = "QLabel { font-weight: bold }"
            value.setAlignment(qt.Qt.AlignRight)
            grid.addWidget(label, index, 0)
            grid.addWidget(value, index, 1)
        self.colouring = Choice(scalar_titles(), partial(self.attempt, self._colour_by))
        self.epicardium = self._switch(_("Epicardium"), "epi")
        self.points = self._switch(_("Points and trajectories"), "points", "trajectories")
        self.export = self.button(_("Export..."), _("Write the tracks, meshes and measures as a folder."), self._export)
        colours = row(qt.QLabel(_("Colour")), self.colouring.box, stretch=1)
        switches = row(self.epicardium, self.points, stretch=1)
        for widget in (self.warnings.label, self._table, colours, switches, self.export, self.saved.label):
            self.layout.addWidget(widget)

    def refresh(self) -> None:
        result, stale = self._logic.result, self._logic.result_is_stale
        self.box.visible = bool(result)
        outdated = [_("This result is from before the last change to the outlines or settings.")] if stale else []
        self.warnings.show("\n".join([*outdated, *result.warnings.splitlines()]))
        self._table.enabled = not stale
        self._table.visible = bool(result.measures)
        for (label, value), texts in zip(self.measures, result.measures, strict=False):
            label.text, value.text, label.toolTip = *texts[:2], tip(texts[2])
        if result.colouring in scalar_titles():
            self.colouring.show(result.colouring)
        self.epicardium.checked, self.points.checked = result.is_shown("epi"), result.is_shown("points")
        self.epicardium.enabled = bool(result.nodes.get("epi"))
        if self._logic.busy or not result:
            self.saved.show("")

    def _switch(self, text: str, *keys: str) -> Widget:
        def switched(visible: bool) -> None:
            for key in keys:
                self._logic.result.show(key, visible)

        box = qt.QCheckBox(text)
        box.connect("clicked(bool)", switched)
        return box

    def _colour_by(self, scalar: str) -> None:
        if scalar not in self._logic.result.scalars:
            raise InputError(_("These images have no trigger times, so speeds are not known."))
        self._logic.result.colour_by(scalar)

    def _export(self) -> None:
        """Into the chosen folder if it is empty, and otherwise into a new one within it."""
        if chosen := ask_folder(_("Where to put the result folder")):
            folder = Path(chosen)
            if any(folder.iterdir()):
                names = (folder / f"cardiacmotion-{number}" for number in count(1))
                folder = next(name for name in names if not name.exists())
            self._logic.export(folder)
            self.saved.show(_("The result is in {folder}").format(folder=folder))
