"""Stands in for `slicer.app`, `slicer.modules`, the dialogs, and the loading and selection of modules."""

import importlib
import os
import shlex
import sys
import types
from dataclasses import dataclass, field
from pathlib import Path

import slicer
import vtk
from PySide6 import QtCore, QtWidgets

from host import pythonqt, scripted, widgets
from host.scene import LayoutManager, start_scene

# Slicer's core says these on saving any sequence of markups, loading any oblique view, and first drawing a label map.
_ALWAYS_SAID = ("selection node not found", "invalid orientation preset name: Reformat", "no display properties are")


class _Application(QtCore.QObject):
    startupCompleted = QtCore.Signal()
    temporaryPath = widgets.stored(str, "temporary")

    def __init__(self, logic, temporary):
        super().__init__()
        self.logic, self.temporary, self.layouts = logic, str(temporary), LayoutManager(logic)

    def applicationLogic(self):
        return self.logic

    def layoutManager(self):
        return self.layouts

    def processEvents(self):
        QtWidgets.QApplication.processEvents()

    def topLevelWidgets(self):
        return []


@dataclass(slots=True)
class ModuleInfo:
    """What a scripted module is given as its parent."""

    path: str
    title: str = ""
    categories: list = field(default_factory=list)
    dependencies: list = field(default_factory=list)
    contributors: list = field(default_factory=list)
    helpText: str = ""
    acknowledgementText: str = ""


class Host:
    """There can be one in a process. Its attributes are the user's answers, and what the user has been shown."""

    def __init__(self, folder, module_paths):
        self.agrees, self.chosen_folder = True, ""
        self.questions, self._exceptions, self.samples = [], [], {}
        self.selected = self.toolbar_browser = None
        self.modules, self._widgets = {}, {"SegmentEditor": types.SimpleNamespace(editor=widgets.SegmentEditor())}
        self._vtk_messages = vtk.vtkStringOutputWindow()
        vtk.vtkOutputWindow.SetInstance(self._vtk_messages)
        vtk.vtkLogger.SetStderrVerbosity(vtk.vtkLogger.VERBOSITY_OFF)
        QtCore.qInstallMessageHandler(lambda _kind, _context, text: "propagateSizeHints" in text or print(text))
        self._qt_application = QtWidgets.QApplication(["Slicer"])
        sys.excepthook = self._exception  # Qt and VTK swallow the exceptions of callbacks
        self.temporary = folder / "temporary"
        self.temporary.mkdir()
        _add_python_slicer(folder / "bin")
        logic, logics = start_scene(folder)
        slicer.app = pythonqt.Wrapper(_Application(logic, self.temporary))
        slicer.modules = types.SimpleNamespace(
            **{name.lower(): types.SimpleNamespace(logic=lambda each=each: each) for name, each in logics.items()}
        )
        slicer.modules.sequences.showSequenceBrowser = lambda browser: setattr(self, "toolbar_browser", browser)
        slicer.qMRMLNodeComboBox = pythonqt.wrapping(widgets.NodeComboBox)
        slicer.util.selectModule, slicer.util.getModuleWidget = self.select, self.widget
        slicer.util.confirmOkCancelDisplay = self._confirm
        sys.modules["qt"] = pythonqt.make_qt(lambda: str(self.chosen_folder))
        sys.modules["slicer.ScriptedLoadableModule"] = scripted
        _add_module("ctk", ctkCollapsibleButton=pythonqt.wrapping(widgets.CollapsibleButton))
        _add_module("slicer.i18n", tr=lambda text: text, translate=lambda context, text: text)
        _add_module("SampleData", SampleDataLogic=types.SimpleNamespace(registerCustomSampleDataSource=self._register))
        for path in module_paths:
            self._load_modules(Path(path).resolve())
        slicer.app.target.startupCompleted.emit()

    def widget(self, name):
        if name not in self._widgets:
            frame = pythonqt.Wrapper(widgets.ModuleWidget())
            self._widgets[name] = getattr(sys.modules[name], f"{name}Widget")(frame)
            self._widgets[name].setup()
        return self._widgets[name]

    def select(self, name):
        if name == self.selected:
            return
        if self.selected in self.modules:
            self.widget(self.selected).exit()
            self.widget(self.selected).parent.isEntered = False
        self.selected, widget = name, self.widget(name)
        if name in self.modules:
            widget.parent.isEntered = True
            widget.enter()
            widget.parent.show()

    def take_faults(self):
        """The exceptions in callbacks, and the errors and warnings of VTK, since this was last called."""
        messages = self._vtk_messages.GetOutput().split("\n\n")
        messages = [text for text in messages if text.strip().startswith(("ERROR", "Warning"))]
        faults = self._exceptions + [text for text in messages if not any(said in text for said in _ALWAYS_SAID)]
        self._exceptions, self._vtk_messages = [], vtk.vtkStringOutputWindow()
        vtk.vtkOutputWindow.SetInstance(self._vtk_messages)
        return faults

    def _load_modules(self, folder):
        """Slicer takes every Python file at the top of a module folder for a module."""
        sys.path.insert(0, str(folder))
        for file in sorted(folder.glob("*.py")):
            self.modules[file.stem] = getattr(importlib.import_module(file.stem), file.stem)(ModuleInfo(str(file)))

    def _confirm(self, text, windowTitle=None):
        self.questions.append(text)
        return self.agrees

    def _register(self, *, category, sampleName, uris, fileNames, thumbnailFileName, customDownloader):
        assert len(uris) == len(fileNames)
        assert Path(thumbnailFileName).is_file()
        self.samples[sampleName] = customDownloader

    def _exception(self, kind, error, traceback):
        self._exceptions.append(error)
        sys.__excepthook__(kind, error, traceback)


def _add_module(name, **members):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)


def _add_python_slicer(folder):
    """Like Slicer's launcher, it starts Python as a child, which outlives it if it is killed."""
    folder.mkdir()
    launcher = folder / "PythonSlicer"
    launcher.write_text(f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@"\nexit $?\n')
    launcher.chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
