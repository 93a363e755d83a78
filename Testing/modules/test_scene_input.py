"""Images and segmentations that are already in the scene."""

from dataclasses import replace

import numpy as np
import pytest
import slicer
import vtk
from hypothesis import given
from hypothesis import strategies as st
from PySide6 import QtCore
from scipy.spatial.transform import Rotation

from support import loaders
from support.clicking import choose, click, world_points
from support.synthetic import Written, transposed_and_flipped


def in_views(planes):
    return [[plane for plane in planes if plane.view == view] for view in ("sa", "2ch", "3ch", "4ch")]


FORMS = {
    "a sequence a slice": lambda planes: [loaders.multi_volume_sequence([plane]) for plane in planes],
    "a sequence a view": lambda planes: [loaders.multi_volume_sequence(view) for view in in_views(planes)],
    "multi-volumes": lambda planes: [loaders.multi_volume(view) for view in in_views(planes)],
    "one flat sequence": lambda planes: [loaders.image_sequence(planes)],
    "indexed by seconds": lambda planes: [loaders.volume_sequence(view, timed=True) for view in in_views(planes)],
    "indexed by count": lambda planes: [loaders.volume_sequence(view) for view in in_views(planes)],
    "by content time": lambda planes: [loaders.multi_volume_sequence(view, "ContentTime") for view in in_views(planes)],
}


def transform(matrix):
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    slicer.util.updateTransformMatrixFromArray(node, matrix)
    return node


def turn_and_shift():
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xz", [9, -14], degrees=True).as_matrix(), [30, -12, 55]
    return matrix


@pytest.mark.parametrize("form", FORMS)
def test_each_loaders_form_gives_the_planes_of_the_files(user, synthetic, form):
    FORMS[form](synthetic.scan.planes)
    assert user.next_step.startswith("Use the loaded images")
    click(user.panel.study.use)
    found = [plane for stack in user.logic.study.used.values() for plane in stack.planes]
    for plane, true in zip(found, synthetic.scan.planes, strict=True):
        assert plane.view == true.view
        assert plane.grid.pixel_centres_mm()[::37, ::39] == pytest.approx(true.grid.pixel_centres_mm()[::37, ::39])
        assert np.array_equal(plane.read_frames(), true.read_frames())
        assert plane.phases == pytest.approx(true.phases, abs=1e-3)
        assert plane.timed == (form not in ("indexed by count", "by content time"))
        if plane.timed and plane.view != "sa":
            assert plane.times_ms == pytest.approx(true.times_ms, abs=0.01)


def test_images_with_no_times_give_the_measures_but_no_speeds(user, synthetic, result):
    FORMS["indexed by count"](synthetic.scan.planes)
    click(user.panel.study.use)
    for file in synthetic.contours:
        user.bring(file.stem, file)
    user.run()
    found = user.logic.read_result()
    assert found.measures == pytest.approx(result.measures, rel=0.02)
    assert np.isnan(found.surfaces["endo"].velocities_mm_s).all()
    assert "patient042" not in repr([found.warnings, found.settings, found.planes])
    assert user.logic.result.nodes.get("chart").GetXAxisTitle() == "Frame"
    choose(user.panel.result.colouring.box, "Speed, mm/s")
    assert "no trigger times" in user.panel.result.error.label.text
    assert user.panel.result.colouring.box.currentText == "Displacement, mm"


@pytest.mark.parametrize("moved", ["the loaded images", "the views"])
def test_parent_transforms_are_honoured_and_the_users_nodes_are_not_changed(user, synthetic, result, moved):
    sources, parent = FORMS["a sequence a slice"](synthetic.scan.planes), transform(turn_and_shift())
    if moved == "the loaded images":
        for source in sources:
            loaders.shown_by(source).SetAndObserveTransformNodeID(parent.GetID())
    click(user.panel.study.use)
    segmentations = [user.bring(file.stem, file) for file in synthetic.contours]
    views = [stack.volume for stack in user.logic.study.stacks] if moved == "the views" else []
    for node in segmentations + views:
        node.SetAndObserveTransformNodeID(parent.GetID())
    theirs = [*sources, *map(loaders.shown_by, sources), *segmentations]
    theirs += [node.GetSegmentation() for node in segmentations]
    times = [node.GetMTime() for node in theirs]

    user.run()
    assert [node.GetMTime() for node in theirs] == times
    assert user.logic.read_result().measures == pytest.approx(result.measures, rel=0.03)
    apex = turn_and_shift() @ [*result.surfaces["endo"].positions_mm[0, -1] * [-1, -1, 1], 1]
    assert slicer.util.arrayFromModelPoints(user.logic.result.nodes.get("endo"))[-1] == pytest.approx(apex[:3], abs=0.5)
    display = segmentations[0].GetDisplayNode()
    assert display.GetVisibility("vtkMRMLSliceNodeRed")
    assert not display.GetVisibility("vtkMRMLSliceNodeCardiacFusionsa")
    assert not user.logic.result_is_stale
    segmentations[0].SetAndObserveTransformNodeID(None)
    assert user.logic.result_is_stale


def test_a_warping_transform_on_images_is_refused(user, synthetic):
    matrix = np.eye(4)
    matrix[0, 1] = 0.3
    source = loaders.multi_volume_sequence(synthetic.scan.planes[:8])
    loaders.shown_by(source).SetAndObserveTransformNodeID(transform(matrix).GetID())
    click(user.panel.study.use)
    assert "harden the transform" in user.panel.study.error.label.text
    assert not user.logic.study


def test_two_studies_in_the_scene_are_not_mixed(user, synthetic):
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    for planes in in_views(synthetic.scan.planes)[:2]:
        study = hierarchy.CreateStudyItem(hierarchy.CreateSubjectItem(hierarchy.GetSceneItemID(), "who"), "visit")
        hierarchy.CreateItem(study, loaders.shown_by(loaders.multi_volume_sequence(planes)))
    click(user.panel.study.use)
    assert "more than one study" in user.panel.study.error.label.text
    user.panel.study.sources.item(1).setCheckState(QtCore.Qt.Unchecked)
    click(user.panel.study.use)
    assert list(user.logic.study.used) == ["sa"]


def test_a_view_can_be_corrected_and_keeps_its_outline(user, synthetic):
    segmentations = user.prepare(synthetic)
    choose(user.panel.study.views[1].box, "4-chamber")
    assert [user.logic.outline(view) for view in ("4ch", "2ch")] == [segmentations[1], segmentations[3]]
    choose(user.panel.study.views[2].box, "Not used")
    assert slicer.app.layoutManager().layoutLogic().GetViewNodes().GetNumberOfItems() == 4
    user.run()
    assert [(plane.view, plane.series) for plane in user.logic.read_result().planes[-3:]] == [
        ("sa", 8),
        ("2ch", 11),
        ("4ch", 9),
    ]


def test_a_segmentation_made_of_surfaces_gives_the_same_measures(user, synthetic):
    user.open(synthetic.dicom)
    heart = synthetic.scan.heart
    lattice = np.moveaxis(np.mgrid[-50:50:1.0, -50:50:1.0, -10:115:1.0], 0, -1)
    labels = heart.labels(heart.to_patient(lattice), 0.0)
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "surfaces")
    node.GetSegmentation().SetSourceRepresentationName("Closed surface")
    for mask in (labels == 1, labels > 0):
        volume = slicer.vtkMRMLScalarVolumeNode()
        slicer.util.updateVolumeFromArray(volume, mask.T.astype(np.float32))
        surface = vtk.vtkFlyingEdges3D()
        surface.SetInputData(volume.GetImageData())
        surface.SetValue(0, 0.5)
        surface.Update()
        points = vtk.util.numpy_support.vtk_to_numpy(surface.GetOutput().GetPoints().GetData())
        points[:] = heart.to_patient(points + lattice[0, 0, 0]) * [-1, -1, 1]
        node.AddSegmentFromClosedSurfaceRepresentation(surface.GetOutput(), f"{mask.sum()} voxels")
    for selector in user.panel.outline.selectors.values():
        choose(selector, "surfaces")
    user.run()
    measures, (cavity_ml, wall_ml) = user.logic.read_result().measures, heart.volumes_ml(0)
    assert (measures["edv_ml"], measures["mass_g"]) == pytest.approx((cavity_ml, 1.05 * wall_ml), rel=0.05)
    assert not node.GetSegmentation().ContainsRepresentation("Binary labelmap")


def test_a_segmentation_chosen_for_the_wrong_view_stops_the_run_with_its_name(user, synthetic):
    user.open(synthetic.dicom)
    user.bring("sa", synthetic.contours[0])
    user.bring("2ch", synthetic.contours[3])
    click(user.panel.running.run)
    with pytest.raises(Exception, match=r"2ch\.seg\.nrrd lie on none"):
        user.logic.job.wait()
    assert "CardiacMotion-" not in user.panel.running.error.label.text
    assert not user.logic.result


def test_views_with_other_frame_counts_gaps_and_matrices_are_analysed_as_they_were_read(user, tmp_path):
    whole = Written.make(tmp_path / "whole", seed=3, long_axis=("4ch",), long_axis_frames=30, frame=19)
    planes = [transposed_and_flipped(plane) if plane.series == 2 else plane for plane in whole.scan.planes]
    FORMS["a sequence a slice"]([plane for plane in planes if plane.series != 4])
    click(user.panel.study.use)
    user.panel.outline.frame.value = 19
    for file in whole.contours:
        user.draw(file.stem, file)
    stack = slicer.util.arrayFromVolume(user.logic.study.used["sa"].volume)
    assert sorted(map(np.any, stack)) == [False] + [True] * 7
    assert any(np.allclose(image, whole.scan.planes[1].read_frame(19), atol=0.5) for image in stack)
    user.run()
    found = user.logic.read_result()
    assert [len(plane.times_ms) for plane in found.planes] == [20] * 7 + [30]
    assert found.measures == pytest.approx(whole.analyse(frame=19).measures, rel=0.04)


@given(gaps=st.lists(st.floats(4, 25), max_size=8), downward=st.booleans())
def test_any_gaps_are_shown_with_each_slice_in_its_place(host, synthetic, gaps, downward):
    from cardiacmotion.study.stacking import Volume
    from CardiacMotionSlicer.coordinates import place_volume

    plane = synthetic.scan.planes[0]
    offsets = np.cumsum([0, *gaps])[:, None] * plane.grid.normal * (-1 if downward else 1)
    planes = [replace(plane, grid=replace(plane.grid, origin_mm=plane.grid.origin_mm + step)) for step in offsets]
    shown, volume = Volume.of(planes), slicer.vtkMRMLScalarVolumeNode()
    slicer.util.updateVolumeFromArray(volume, np.zeros((max(shown.slices) + 1, 2, 2), np.uint8))
    place_volume(volume, shown.grid, shown.across_mm)
    assert set(shown.slices.values()) == set(planes)
    for index, each in shown.slices.items():
        corner = each.grid.to_patient(np.array([1, 1])) * [-1, -1, 1]
        assert np.linalg.norm(world_points(volume)[index, 1, 1] - corner) < 0.1 * plane.thickness_mm
