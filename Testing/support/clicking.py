"""Use a module's panel as a person would: only through controls that are showing and enabled."""

import numpy as np
import SimpleITK
import slicer
from PySide6 import QtCore, QtTest


def click(button):
    slicer.app.processEvents()
    assert button.visible
    assert button.enabled
    start_of_it = QtCore.QPoint(8, button.height // 2)
    QtTest.QTest.mouseClick(button.target, QtCore.Qt.LeftButton, pos=start_of_it)
    slicer.app.processEvents()


def choose(box, text):
    slicer.app.processEvents()
    assert box.visible
    assert box.enabled
    index = box.findText(text)
    assert index >= 0
    box.currentIndex = index
    box.target.activated.emit(index)
    slicer.app.processEvents()


def reopen(path):
    assert slicer.mrmlScene.WriteToMRB(str(path))
    slicer.mrmlScene.Clear()
    assert slicer.mrmlScene.ReadFromMRB(str(path), True)
    slicer.app.processEvents()


class User:
    def __init__(self, host, module="CardiacFusion"):
        self.host = host
        host.select(module)
        self.widget = host.widget(module)
        self.logic, self.panel = self.widget.logic, self.widget.panel

    @property
    def next_step(self):
        slicer.app.processEvents()
        return self.panel.next_step.label.text

    @property
    def measures(self):
        return {label.text: value.text for label, value in self.panel.result.measures.rows}

    def open(self, folder):
        self.host.chosen_folder = folder
        click(self.panel.study.open)

    def draw(self, view, label_map):
        """Press Outline, paint the labels of a file that is on the view's pixels, and come back."""
        click(self.panel.outline.buttons[view])
        self.paint(label_map)
        self.host.select("CardiacFusion")

    def paint(self, label_map):
        editor = self.host.widget("SegmentEditor").editor
        labels = _on_volume(label_map, editor.volume)
        for value, segment in enumerate(editor.segmentation.GetSegmentation().GetSegmentIDs(), 1):
            mask = (labels == value).astype(np.uint8)
            slicer.util.updateSegmentBinaryLabelmapFromArray(mask, editor.segmentation, segment, editor.volume)

    def bring(self, view, label_map):
        """Load a segmentation from another tool, and choose it for a view."""
        node = slicer.modules.segmentations.logic().LoadSegmentationFromFile(str(label_map), False, f"my {view}")
        choose(self.panel.outline.selectors[view], node.GetName())
        return node

    def prepare(self, study):
        self.open(study.dicom)
        return [self.bring(file.stem, file) for file in study.contours]

    def run(self):
        click(self.panel.running.run)
        self.logic.job.wait()


def world_points(volume):
    """(k, j, i, 3): the RAS position of each voxel, before any transform."""
    matrix = slicer.util.vtkMatrixFromArray(np.eye(4))
    volume.GetIJKToRASMatrix(matrix)
    matrix = slicer.util.arrayFromVTKMatrix(matrix)
    return np.indices(volume.GetImageData().GetDimensions()).T @ matrix[:3, :3].T + matrix[:3, 3]


def _on_volume(label_map, volume):
    image = SimpleITK.ReadImage(label_map)
    steps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    indices = np.rint((world_points(volume) * [-1, -1, 1] - image.GetOrigin()) @ np.linalg.inv(steps).T).astype(int)
    inside = ((indices >= 0) & (indices < image.GetSize())).all(-1)
    return inside * SimpleITK.GetArrayFromImage(image).T[tuple(np.moveaxis(indices * inside[..., None], -1, 0))]
