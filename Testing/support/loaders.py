"""Put planes in the scene in the forms that Slicer 5.12's own loaders give them."""

import numpy as np
import slicer


def _volume(planes, voxels, kind="vtkMRMLScalarVolumeNode"):
    """A lone slice is 1 mm thick, as ITK reads it."""
    grid = planes[0].grid
    across = planes[1].grid.origin_mm - grid.origin_mm if planes[1:] else grid.normal
    matrix = np.eye(4)
    matrix[:3] = (np.vstack([grid.steps_mm, across, grid.origin_mm]) * [-1, -1, 1]).T
    volume = getattr(slicer, kind)()
    slicer.util.updateVolumeFromArray(volume, voxels.astype(np.int16))
    volume.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(matrix))
    return volume


def _frames(planes):
    return np.stack([plane.read_frames() for plane in planes], axis=1)


def _sequence(name, volumes, index_name, unit="", indices=None):
    sequence = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceNode", name)
    sequence.SetIndexName(index_name)
    sequence.SetIndexUnit(unit)
    for index, volume in zip(indices or range(len(volumes)), volumes, strict=True):
        sequence.SetDataNodeAtValue(volume, str(index))
    browser = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode")
    browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
    browser.SetSaveChanges(sequence, True)
    return sequence


def _labelled(node, planes, tag):
    labels = planes[0].times_ms if tag == "TriggerTime" else 10.0 * np.arange(planes[0].frames)
    node.SetAttribute("MultiVolume.FrameLabels", ",".join(map(str, labels)))
    node.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagName", tag)
    node.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits", "ms")
    return node


def multi_volume_sequence(planes, tag="TriggerTime"):
    volumes = [_volume(planes, frame) for frame in _frames(planes)]
    return _labelled(_sequence(f"{planes[0].series}: cine by {tag}", volumes, ""), planes, tag)


def multi_volume(planes):
    """slicer-core has no vtkMRMLMultiVolumeNode. A vector volume also has one component a frame."""
    volume = _volume(planes, np.moveaxis(_frames(planes), 0, -1), "vtkMRMLVectorVolumeNode")
    volume.SetName(f"{planes[0].series}: cine")
    return _labelled(slicer.mrmlScene.AddNode(volume), planes, "TriggerTime")


def image_sequence(planes):
    """One flat sequence that mixes places and phases."""
    volumes = []
    for frame in range(planes[0].frames):
        for plane in planes:
            volumes.append(_volume([plane], plane.read_frame(frame)[None]))
            volumes[-1].SetAttribute("DICOM.triggerTime", f"{plane.times_ms[frame]:.4f}")
    return _sequence("5: MR cine", volumes, "instance number")


def volume_sequence(planes, *, timed=False):
    """From a file or a 4D reconstruction. A sequence's index is called time, in seconds, unless someone changes it."""
    seconds = [f"{time_ms / 1000:.5f}" for time_ms in planes[0].times_ms] if timed else None
    return _sequence("patient042_4d", [_volume(planes, frame) for frame in _frames(planes)], "time", "s", seconds)


def shown_by(source):
    browser = slicer.modules.sequences.logic().GetFirstBrowserNodeForSequenceNode(source)
    return browser.GetProxyNode(source)
