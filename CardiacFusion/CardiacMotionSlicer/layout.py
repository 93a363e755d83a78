"""The view layouts: the study's views, each in its own slice view, beside the 3D view and the plot.

This is imported as Slicer starts, because a saved scene can only return to a layout that is registered.
"""

import xml.etree.ElementTree as ET
from collections.abc import Collection
from itertools import product
from typing import TYPE_CHECKING, Any

import slicer

if TYPE_CHECKING:
    from cardiacmotion.study.plane import View

VIEWS: "tuple[View, ...]" = ("sa", "2ch", "3ch", "4ch")

_COLOURS = dict(zip(VIEWS, ("#F34A33", "#EDD54C", "#6EB04B", "#4FA3E0"), strict=True))
_FIRST_ID = 73_100  # any number above Slicer's own
_TAG = "CardiacMotion"


def register_layouts() -> None:
    """One for each set of views, with and without the plot. Registering again changes nothing."""
    for *shown, plot in product((False, True), repeat=len(VIEWS) + 1):
        views = [view for view, on in zip(VIEWS, shown, strict=True) if on]
        layout_node().AddLayoutDescription(_layout_id(views, plot=plot), _description(views, plot=plot))


def set_layout(views: Collection[str], *, plot: bool) -> None:
    register_layouts()
    layout_node().RemoveAllMaximizedViewNodes()
    layout_node().SetViewArrangement(_layout_id(views, plot=plot))


def layout_node() -> Any:
    return slicer.app.layoutManager().layoutLogic().GetLayoutNode()


def slice_node(view: str) -> Any:
    """None until a layout with that view has been shown."""
    return slicer.mrmlScene.GetSingletonNode(f"{_TAG}{view}", "vtkMRMLSliceNode")


def view_3d() -> Any:
    return slicer.mrmlScene.GetSingletonNode(f"{_TAG}3D", "vtkMRMLViewNode")


def plot_view() -> Any:
    return slicer.mrmlScene.GetSingletonNode(f"{_TAG}Plot", "vtkMRMLPlotViewNode")


def other_view_ids() -> list[str]:
    """The views that are not ours."""
    views = slicer.util.getNodesByClass("vtkMRMLAbstractViewNode")
    return [view.GetID() for view in views if not (view.GetSingletonTag() or "").startswith(_TAG)]


def _layout_id(views: Collection[str], *, plot: bool) -> int:
    return _FIRST_ID + sum(on << bit for bit, on in enumerate([*(view in views for view in VIEWS), plot]))


def _description(views: list["View"], *, plot: bool) -> str:
    slices = [_view("vtkMRMLSliceNode", view, orientation="Axial", viewcolor=_COLOURS[view]) for view in views]
    rows = [slices[:2], slices[2:]] if len(slices) == 4 else [slices[:1], slices[1:]]
    images = [_group("vertical", [_group("horizontal", row) for row in rows if row])] if slices else []
    results = [_view("vtkMRMLViewNode", "3D"), *([_view("vtkMRMLPlotViewNode", "Plot")] if plot else [])]
    root = _group("horizontal", [*images, _group("vertical", results, (650, 350))], (620, 380))
    return ET.tostring(root, encoding="unicode")


def _view(kind: str, name: str, **properties: str) -> ET.Element:
    view = ET.Element("view", {"class": kind, "singletontag": f"{_TAG}{name}"})
    for key, value in (properties | {"viewlabel": name}).items():
        ET.SubElement(view, "property", name=key, action="default").text = value
    return view


def _group(direction: str, members: list[ET.Element], sizes: tuple[int, ...] = ()) -> ET.Element:
    """With `sizes`, the user can drag the border between two members."""
    split = len(sizes) == len(members)
    group = ET.Element("layout", {"type": direction} | ({"split": "true"} if split else {}))
    for index, member in enumerate(members):
        ET.SubElement(group, "item", {"splitSize": str(sizes[index])} if split else {}).append(member)
    return group
