"""Slicer's real scene, module logics and layout logic, put together as the application does."""

import slicer
import vtk

_LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "Cameras": "vtkSlicerCamerasModuleLogic",
    "SubjectHierarchy": "vtkSlicerSubjectHierarchyModuleLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Models": "vtkSlicerModelsLogic",
    "Transforms": "vtkSlicerTransformLogic",
    "Markups": "vtkSlicerMarkupsLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Sequences": "vtkSlicerSequencesLogic",
    "Tables": "vtkSlicerTablesLogic",
    "Plots": "vtkSlicerPlotsLogic",
    "Texts": "vtkSlicerTextsLogic",
}


def start_scene(folder):
    """Sets `slicer.mrmlScene`. Returns the application logic, and the module logics by name."""
    scene = slicer.mrmlScene = slicer.vtkMRMLScene()
    (folder / "share" / "ColorFiles").mkdir(parents=True)
    colours = "".join(f"{index} label{index} {60 * index} 90 90 255\n" for index in range(4))
    for name in ("GenericColors.txt", "GenericAnatomyColors.txt"):
        (folder / "share" / "ColorFiles" / name).write_text(f"# Color table file\n{colours}")
    cache, transfers = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(folder / "cache"))
    transfers.SetCacheManager(cache)
    scene.SetCacheManager(cache)
    scene.SetDataIOManager(transfers)
    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene, True)

    application = slicer.vtkSlicerApplicationLogic()
    application.SetMRMLScene(scene)
    application.SetTemporaryPath(str(folder))
    application.SetHomeDirectory(str(folder))
    application.SetShareDirectory("share")
    application.SetSliceLogics(vtk.vtkCollection())
    application.SetViewLogics(vtk.vtkCollection())
    crosshair = scene.AddNewNodeByClass("vtkMRMLCrosshairNode")
    crosshair.SetCrosshairName("default")

    logics = {name: getattr(slicer, kind)() for name, kind in _LOGICS.items()}
    for name, logic in logics.items():
        logic.SetMRMLApplicationLogic(application)
        application.SetModuleLogic(name, logic)
        logic.SetMRMLScene(scene)
    application.SetColorLogic(logics["Colors"])
    logics["Colors"].AddDefaultColorNodes()
    _keep_hierarchy(scene)
    return application, logics


def _keep_hierarchy(scene):
    """As qSlicerSubjectHierarchyPluginLogic does: an item for each node that shows, for as long as it is there."""

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def added(_scene, _event, node):
        if node.IsA("vtkMRMLStorableNode") and not node.GetHideFromEditors() and not scene.IsImporting():
            scene.GetSubjectHierarchyNode().CreateItem(scene.GetSubjectHierarchyNode().GetSceneItemID(), node)

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def leaving(_scene, _event, node):
        if node.IsA("vtkMRMLSubjectHierarchyNode") or scene.IsClosing():
            return
        if item := scene.GetSubjectHierarchyNode().GetItemByDataNode(node):
            scene.GetSubjectHierarchyNode().RemoveItem(item, False, False)

    scene.AddObserver(scene.NodeAddedEvent, added)
    scene.AddObserver(scene.NodeAboutToBeRemovedEvent, leaving)
    for event in (scene.EndImportEvent, scene.EndCloseEvent):
        scene.AddObserver(event, lambda *_: slicer.vtkMRMLSubjectHierarchyNode.ResolveSubjectHierarchy(scene))


class LayoutManager:
    """The real layout logic makes the view nodes. This gives each its logic, as a view's widget would."""

    def __init__(self, application):
        self._application, self._logic = application, slicer.vtkMRMLLayoutLogic()
        slicer.mrmlScene.AddObserver(slicer.mrmlScene.NodeAddedEvent, self._node_added)
        self._logic.SetMRMLScene(slicer.mrmlScene)
        self._logic.GetLayoutNode().SetViewArrangement(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)

    def layoutLogic(self):
        return self._logic

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def _node_added(self, scene, _event, node):
        if node.IsA("vtkMRMLSliceNode"):
            logic, logics = slicer.vtkMRMLSliceLogic(), self._application.GetSliceLogics()
        elif node.IsA("vtkMRMLViewNode"):
            logic, logics = slicer.vtkMRMLViewLogic(), self._application.GetViewLogics()
        else:
            return
        logic.SetMRMLApplicationLogic(self._application)
        logic.SetMRMLScene(scene)
        if node.IsA("vtkMRMLSliceNode"):
            logic.SetSliceNode(node)
        else:
            logic.SetName(node.GetLayoutName())
            camera = slicer.vtkMRMLCameraNode()  # in Slicer, the view's camera displayable manager adds it
            camera.SetLayoutName(node.GetLayoutName())
            scene.AddNode(camera)
        logics.AddItem(logic)
