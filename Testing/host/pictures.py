"""Render the panel and the layout to images. Slice and 3D views are drawn by Slicer's own displayable managers."""

import io

import numpy as np
import slicer
import vtk
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont
from PySide6 import QtCore
from vtkmodules.util.numpy_support import vtk_to_numpy

_SHARED = ["Markups", "ColorLegend"]
_SLICE = ["vtkMRMLModelSliceDisplayableManager", "vtkMRMLSegmentationsDisplayableManager2D"]
_THREE_D = [f"vtkMRML{name}DisplayableManager" for name in ("Camera", "View", "Model")]
_BAR = 20
_views = {}


def widget_picture(widget, width=430):
    target = widget.target
    slicer.app.processEvents()
    target.layout().activate()
    target.resize(width, max(target.layout().totalHeightForWidth(width), target.minimumSizeHint().height()))
    slicer.app.processEvents()
    buffer = QtCore.QBuffer()
    target.grab().save(buffer, "PNG")
    return Image.open(io.BytesIO(buffer.data().data())).convert("RGB")


def layout_picture(size):
    """The views of the present layout in their places, each under a bar with its label.

    A view is made for its first picture, and shows only the legends that are added after that.
    """
    logic, picture = slicer.app.layoutManager().layoutLogic(), Image.new("RGB", size, "#303030")
    layout = logic.GetLayoutNode()

    def place(node, left, top, width, height):
        draw = ImageDraw.Draw(picture)
        draw.rectangle((left, top, left + width - 3, top + _BAR), tuple(int(255 * c) for c in node.GetLayoutColor()))
        draw.text((left + 6, top + 2), node.GetLayoutLabel(), "black", ImageFont.load_default(13))
        picture.paste(view_picture(node, (width - 2, height - _BAR - 2)), (left, top + _BAR))

    def divide(element, box):
        if element.GetName() == "view":
            tag, kind = element.GetAttribute("singletontag"), element.GetAttribute("class")
            return place(slicer.mrmlScene.GetSingletonNode(tag, kind), *box)
        items = [element.GetNestedElement(index) for index in range(element.GetNumberOfNestedElements())]
        axis = int(element.GetAttribute("type") == "vertical")
        shares = np.cumsum([0] + [int(item.GetAttribute("splitSize") or 1) for item in items])
        edges = (box[axis] + box[axis + 2] * shares // shares[-1]).tolist()
        for item, start, end in zip(items, edges, edges[1:], strict=False):
            part = list(box)
            part[axis], part[axis + 2] = start, end - start
            divide(item.GetNestedElement(0), part)
        return None

    if layout.GetNumberOfMaximizedViewNodes():
        place(layout.GetMaximizedViewNode(0), 0, 0, *size)
    else:
        divide(layout.GetLayoutRootElement(), (0, 0, *size))
    return picture


def view_picture(node, size):
    if node.IsA("vtkMRMLPlotViewNode"):
        return _plot(slicer.mrmlScene.GetNodeByID(node.GetPlotChartNodeID()), size)
    if node not in _views:
        _views[node] = _View(node)
    return _views[node].picture(size)


class _View:
    def __init__(self, node):
        self._node, self._renderer, self._window = node, vtk.vtkRenderer(), vtk.vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        self._window.SetMultiSamples(0)
        self._window.AddRenderer(self._renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self._window)
        application = slicer.app.applicationLogic()
        self._slice_logic = application.GetSliceLogic(node) if node.IsA("vtkMRMLSliceNode") else None
        kind = "Slice" if self._slice_logic else "ThreeD"
        factory = getattr(slicer, f"vtkMRML{kind}ViewDisplayableManagerFactory").GetInstance()
        factory.SetMRMLApplicationLogic(application)
        shared = [f"vtkMRML{name}DisplayableManager" for name in _SHARED]
        for manager in (_SLICE if self._slice_logic else _THREE_D) + shared:
            if not factory.IsDisplayableManagerRegistered(manager):
                factory.RegisterDisplayableManager(manager)
        if self._slice_logic:
            self._renderer.GetActiveCamera().ParallelProjectionOn()
            self._image, actor = vtk.vtkImageMapper(), vtk.vtkActor2D()
            self._image.SetColorWindow(255)
            self._image.SetColorLevel(127.5)
            actor.SetMapper(self._image)
            actor.GetProperty().SetDisplayLocationToBackground()
            self._renderer.AddViewProp(actor)
        self._managers = slicer.vtkMRMLDisplayableManagerGroup()
        self._managers.Initialize(factory, self._renderer)
        self._managers.SetMRMLDisplayableNode(node)

    def picture(self, size):
        self._window.SetSize(*size)
        if self._slice_logic:
            self._slice_logic.ResizeSliceNode(*size)
            self._image.SetInputConnection(self._slice_logic.GetImageDataConnection())
        self._node.Modified()  # after a scene is loaded, the managers would keep the old plane
        self._renderer.ResetCameraClippingRange()
        self._window.Render()
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self._window)
        grab.ReadFrontBufferOff()
        grab.Update()
        pixels = vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars())
        return Image.fromarray(pixels.reshape(size[1], size[0], 3)[::-1].copy())


def _plot(chart, size):
    """Slicer's plot view needs its Qt libraries, so matplotlib draws what the plot nodes describe."""
    figure = Figure(figsize=np.array(size) / 100, dpi=100, layout="constrained")
    axes = figure.add_subplot(xlabel=chart.GetXAxisTitle(), ylabel=chart.GetYAxisTitle())
    for series in map(chart.GetNthPlotSeriesNode, range(chart.GetNumberOfPlotSeriesNodes())):
        names = series.GetXColumnName(), series.GetYColumnName()
        columns = (slicer.util.arrayFromTableColumn(series.GetTableNode(), name) for name in names)
        axes.plot(*columns, ".-", color=series.GetColor(), label=series.GetName())
    if chart.GetLegendVisibility():
        axes.legend(fontsize=7, frameon=False)
    axes.set_title(chart.GetTitle() if chart.GetTitleVisibility() else "", fontsize=10)
    axes.grid(alpha=0.3)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return Image.open(buffer).convert("RGB").resize(size)
