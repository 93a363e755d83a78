"""A cine result as nodes of the scene."""

import json
from pathlib import Path

import numpy as np
import slicer
from slicer.i18n import tr as _

from cardiacmotion.arrays import Array, length, unit
from cardiacmotion.results.folder import read_result
from cardiacmotion.results.result import MEASURES, CineResult, Surface
from CardiacMotionSlicer import archive, layout, models, viewing
from CardiacMotionSlicer.coordinates import Node, to_lps
from CardiacMotionSlicer.nodes import Owned, show_only_in
from CardiacMotionSlicer.outlines import CAVITY_COLOUR, WALL_COLOUR
from CardiacMotionSlicer.study_nodes import SceneStudy, Stack, view_title

_COLOURS = {"endo": CAVITY_COLOUR, "epi": WALL_COLOUR}
_INPUTS, _RANGES = "CardiacMotion.Inputs", "CardiacMotion.Ranges"
# Hundreds of markups scrub slowly. These are rings from the base down, and meridians round each.
_MARKED_RINGS, _MARKED_MERIDIANS = (0, 4, 8, 12), 6


def scalar_titles() -> dict[str, str]:
    return {"displacement_mm": _("Displacement, mm"), "speed_mm_s": _("Speed, mm/s"), "sd_mm": _("Uncertainty, mm")}


class SceneResult:
    """Keys of `nodes`: endo, epi, cut<stack>, points, trajectories, curve, chart, measures, warnings, files."""

    def __init__(self, parameters: Node, study: SceneStudy) -> None:
        self.nodes = Owned(parameters, "result", _("CardiacFusion result"))
        self._study = study

    def __bool__(self) -> bool:
        return bool(self.nodes.get("files"))

    def load(self, folder: Path, inputs: list[float], warnings: list[str]) -> None:
        """Replace the result with that of a folder. `inputs` tell later whether it is out of date."""
        result = read_result(folder)
        colouring = self.colouring
        self.nodes.clear()
        viewing.show_study(self._study, plot="cavity_ml" in result.curves)
        browser = self._study.browser
        count = browser.GetNumberOfItems()
        frames = np.rint(np.arange(count) * len(result.times_ms) / count).astype(int) % len(result.times_ms)
        with slicer.util.NodeModify(browser):  # or each new sequence would refresh all the others
            self._add_surfaces(result, frames)
            layers = self.nodes.new("layers", "vtkMRMLProceduralColorNode", _("Wall colours"))
            models.fill_ramp(layers, list(_COLOURS.values()))
            for stack in self._study.used.values():
                self._add_cut(result, frames, stack)
            self._add_points(result.surfaces["endo"], frames)
        self._add_curve(result)
        self._add_measures(result)
        self.nodes.new("warnings", "vtkMRMLTextNode", _("Warnings")).SetText("\n".join([*warnings, *result.warnings]))
        files = self.nodes.new("files", "vtkMRMLTextNode", _("Result files"))
        files.SetAttribute(_INPUTS, json.dumps(inputs))
        archive.pack(folder, files)
        self.colour_by(colouring if colouring in self.scalars else "displacement_mm")

    @property
    def inputs(self) -> list[float]:
        return list(json.loads(self.nodes.get("files").GetAttribute(_INPUTS)))

    @property
    def warnings(self) -> str:
        node = self.nodes.get("warnings")
        return str(node.GetText() or "") if node else ""

    @property
    def measures(self) -> list[tuple[str, ...]]:
        """The label, the value with its unit, and the definition of each."""
        table = self.nodes.get("measures")
        rows = range(table.GetNumberOfRows() if table else 0)
        return [tuple(table.GetCellText(row, column) for column in range(3)) for row in rows]

    @property
    def scalars(self) -> dict[str, float]:
        """What the surfaces can be coloured by, with the top of each one's scale."""
        colours = self.nodes.get("colours")
        return dict(json.loads(colours.GetAttribute(_RANGES))) if colours else {}

    @property
    def colouring(self) -> str | None:
        endo = self.nodes.get("endo")
        return endo and endo.GetDisplayNode().GetActiveScalarName()

    def colour_by(self, scalar: str) -> None:
        for surface in filter(None, map(self.nodes.get, _COLOURS)):
            models.colour(surface.GetDisplayNode(), self.nodes.get("colours"), scalar, (0, self.scalars[scalar]))
            if legend := slicer.modules.colors.logic().GetColorLegendDisplayNode(surface):
                legend.SetTitleText(scalar_titles()[scalar])

    def is_shown(self, key: str) -> bool:
        node = self.nodes.get(key)
        return bool(node and node.GetDisplayVisibility())

    def show(self, key: str, visible: bool) -> None:
        if node := self.nodes.get(key):
            node.SetDisplayVisibility(visible)

    def show_cuts(self, visible: bool) -> None:
        """The outlines follow their stacks when the user changes a view's name."""
        for stack in self._study.stacks:
            if cut := self.nodes.get(f"cut{stack.number}"):
                own = layout.slice_node(stack.view)
                cut.SetDisplayVisibility(visible and bool(own))
                show_only_in(cut.GetDisplayNode(), [own.GetID()] if own else [])

    def aim_views(self) -> None:
        if endo := self.nodes.get("endo"):
            points_mm = to_lps(slicer.util.arrayFromModelPoints(endo).astype(float))
            centre_mm, apex_mm = (points_mm.min(0) + points_mm.max(0)) / 2, points_mm[-1]
            size_mm = 2 * float(length(points_mm - centre_mm).max())
            viewing.aim_slices(self._study, centre_mm, 1.35 * size_mm)
            viewing.aim_camera(centre_mm, unit(points_mm.mean(0) - apex_mm), 1.15 * size_mm)

    def _add_surfaces(self, result: CineResult, frames: Array) -> None:
        diastole = result.measures["end_diastole_frame"]
        fields = {name: surface.scalars(diastole) for name, surface in result.surfaces.items()}
        tops = {key: np.percentile([each[key] for each in fields.values()], 99.5) for key in scalar_titles()}
        colours = self.nodes.new("colours", "vtkMRMLProceduralColorNode", _("Motion colours"))
        models.fill_ramp(colours)
        colours.SetAttribute(_RANGES, json.dumps({key: _rounded_up(top) for key, top in tops.items() if top > 0}))
        for name, surface in result.surfaces.items():
            triangles, known = surface.triangles, {key: fields[name][key] for key in self.scalars}
            meshes = (
                models.model(surface.positions_mm[k], triangles, {key: field[k] for key, field in known.items()})
                for k in frames
            )
            title = _("Endocardium") if name == "endo" else _("Epicardium")
            node = self.nodes.new_playing(name, title, meshes, self._study.browser)
            display = _outlined_in_slices(node)
            display.SetColor(*_COLOURS[name])
            models.colour(display, colours, "displacement_mm", (0, 1))
            display.SetOpacity(1.0 if name == "endo" else 0.25)
            display.SetAmbient(0.3)
            display.SetDiffuse(0.75)
            show_only_in(display, [layout.view_3d().GetID(), *layout.other_view_ids()])
        models.add_legend(self.nodes.get("endo"), [layout.view_3d().GetID()])

    def _add_cut(self, result: CineResult, frames: Array, stack: Stack) -> None:
        """The surfaces for one slice view, moved back by each breath-hold's shift so that they lie on its images."""
        surfaces = list(result.surfaces.values())
        points_mm = np.concatenate([surface.positions_mm for surface in surfaces], axis=1)
        count, grid = surfaces[0].positions_mm.shape[1], stack.placed_planes[0].grid
        planes = [plane for plane in result.planes if plane.view == stack.view]
        if planes:
            depths_mm = np.array([grid.distance_mm(plane.grid.origin_mm + plane.shift_mm) for plane in planes])
            order = np.argsort(depths_mm)
            shifts_mm, at_mm = np.array([plane.shift_mm for plane in planes])[order], grid.distance_mm(points_mm)
            points_mm -= np.stack([np.interp(at_mm, depths_mm[order], shift) for shift in shifts_mm.T], axis=-1)
        triangles = np.concatenate([surface.triangles + index * count for index, surface in enumerate(surfaces)])
        layers = np.repeat(np.arange(len(surfaces)), count)
        meshes = (models.model(points_mm[k], triangles, {"layer": layers}, shaded=False) for k in frames)
        title = _("Wall on {view}").format(view=view_title(stack.view))
        display = _outlined_in_slices(self.nodes.new_playing(f"cut{stack.number}", title, meshes, self._study.browser))
        models.colour(display, self.nodes.get("layers"), "layer", (0, 1))
        show_only_in(display, [layout.slice_node(stack.view).GetID()])

    def _add_points(self, endo: Surface, frames: Array) -> None:
        round_ring = np.arange(0, endo.meridians, endo.meridians // _MARKED_MERIDIANS)
        marked = [*(endo.meridians * np.array(_MARKED_RINGS)[:, None] + round_ring).ravel(), -1]
        paths_mm = endo.positions_mm[:, marked]
        lists = (models.point_list(paths_mm[k]) for k in frames)
        points = self.nodes.new_playing("points", _("Tracked points"), lists, self._study.browser).GetDisplayNode()
        points.SetPointLabelsVisibility(False)
        points.SetSelectedColor(*CAVITY_COLOUR)
        points.SetUseGlyphScale(False)
        points.SetGlyphSize(0.035 * float(length(paths_mm[0, 0] - paths_mm[0, -1])))
        trajectories = self.nodes.new("trajectories", "vtkMRMLModelNode", _("Trajectories"))
        trajectories.SetAndObservePolyData(models.loops(paths_mm.swapaxes(0, 1)))
        trajectories.CreateDefaultDisplayNodes()
        lines = trajectories.GetDisplayNode()
        lines.SetColor(1, 1, 1)
        lines.SetLighting(False)
        lines.SetLineWidth(1.5)
        points.SetVisibility2D(False)

    def _add_curve(self, result: CineResult) -> None:
        if "cavity_ml" not in result.curves:
            return
        (across, times), up = result.time_axis, _("Volume, ml")
        table = self.nodes.new("curve", "vtkMRMLTableNode", _("Volume curve"))
        models.fill_table(table, {across: np.array(times), up: np.array(result.curves["cavity_ml"])})
        series = self.nodes.new("series", "vtkMRMLPlotSeriesNode", _("LV cavity"))
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetPlotType(series.PlotTypeScatter)
        series.SetXColumnName(across)
        series.SetYColumnName(up)
        series.SetColor(*CAVITY_COLOUR)
        series.SetMarkerSize(5)
        chart = self.nodes.new("chart", "vtkMRMLPlotChartNode", _("Volume plot"))
        chart.AddAndObservePlotSeriesNodeID(series.GetID())
        chart.SetXAxisTitle(across)
        chart.SetYAxisTitle(up)
        chart.SetLegendVisibility(False)
        chart.SetTitleVisibility(False)
        layout.plot_view().SetPlotChartNodeID(chart.GetID())

    def _add_measures(self, result: CineResult) -> None:
        columns: dict = {
            _("Measure"): [measure.label for measure in MEASURES.values()],
            _("Value"): [measure.show(result.measures[key]) for key, measure in MEASURES.items()],
            _("Definition"): [measure.definition for measure in MEASURES.values()],
        }
        models.fill_table(self.nodes.new("measures", "vtkMRMLTableNode", _("Measures")), columns)


def _outlined_in_slices(model: Node) -> Node:
    display = model.GetDisplayNode()
    display.SetVisibility2D(True)
    display.SetSliceIntersectionThickness(2)
    return display


def _rounded_up(value: float) -> float:
    """To a top whose quarters, which the legend shows, are round numbers."""
    tops = 10 ** np.floor(np.log10(value)) * np.array([1, 1.2, 1.6, 2, 2.4, 3.2, 4, 6, 8, 10])
    return float(tops[np.searchsorted(tops, value)])
