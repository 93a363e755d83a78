"""Stand-ins for the C++ widgets of CTK and Slicer, with only the members that the modules use."""

import slicer
from PySide6 import QtCore, QtWidgets


def stored(kind, name):
    return QtCore.Property(kind, lambda self: self.__dict__[name], lambda self, new: self.__dict__.update({name: new}))


class CollapsibleButton(QtWidgets.QGroupBox):
    text = QtCore.Property(str, QtWidgets.QGroupBox.title, QtWidgets.QGroupBox.setTitle)


class ModuleWidget(QtWidgets.QWidget):
    isEntered = stored(bool, "entered")

    def __init__(self):
        super().__init__()
        self.entered = False
        QtWidgets.QVBoxLayout(self)


class NodeComboBox(QtWidgets.QComboBox):
    """Always has None as its first item."""

    nodeActivated = QtCore.Signal(object)
    nodeTypes = stored("QStringList", "types")
    noneEnabled, addEnabled, removeEnabled = (stored(bool, name) for name in ("none", "add", "remove"))

    def __init__(self):
        super().__init__()
        self.nodes = [None]
        self.activated.connect(lambda index: self.nodeActivated.emit(self.nodes[index]))

    def setMRMLScene(self, scene):
        for event in (scene.NodeAddedEvent, scene.NodeRemovedEvent):
            scene.AddObserver(event, lambda *_: self.setCurrentNode(self.currentNode()))
        self.setCurrentNode(None)

    def currentNode(self):
        return self.nodes[max(self.currentIndex(), 0)]

    def setCurrentNode(self, node):
        self.nodes = [None, *(each for kind in self.types for each in slicer.util.getNodesByClass(kind))]
        self.clear()
        self.addItems([each.GetName() if each else "None" for each in self.nodes])
        self.setCurrentIndex(self.nodes.index(node) if node in self.nodes else 0)


class SegmentEditor:
    """Keeps what it is told, and does to the slice views what the real one does on getting a source volume."""

    __slots__ = ("segment", "segmentation", "volume")

    def setSegmentationNode(self, node):
        self.segmentation = node

    def setSourceVolumeNode(self, node):
        self.volume = node
        for logic in slicer.app.applicationLogic().GetSliceLogics():
            if self.segmentation.GetDisplayNode().IsDisplayableInView(logic.GetSliceNode().GetID()):
                logic.GetSliceCompositeNode().SetBackgroundVolumeID(node.GetID())

    def setCurrentSegmentID(self, segment):
        self.segment = segment
