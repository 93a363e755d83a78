"""The `qt` module: PySide6 objects behind the manners of PythonQt."""

import types

from PySide6 import QtCore, QtGui, QtWidgets

_CLASSES = (
    "QCheckBox QComboBox QGridLayout QHBoxLayout QLabel QListWidget QProgressBar QPushButton QSlider QSpinBox "
    "QTimer QVBoxLayout QWidget"
)


class Wrapper:
    """Qt's properties are attributes that hide their getters, and no other attribute can be set."""

    def __init__(self, target):
        self.__dict__["target"] = target

    def __getattr__(self, name):
        if self.target.metaObject().indexOfProperty(name) >= 0:
            return self.target.property(name)
        method = getattr(self.target, name)
        return lambda *arguments: _wrap(method(*map(unwrap, arguments)))

    def __setattr__(self, name, value):
        if self.target.metaObject().indexOfProperty(name) < 0 or not self.target.setProperty(name, value):
            raise AttributeError(f"{type(self.target).__name__}.{name} cannot be set to {value!r}")

    def connect(self, signature, function):
        """PythonQt would only return False for a signal that does not exist."""
        name, _, arguments = signature.rstrip(")").partition("(")
        if self.target.metaObject().indexOfSignal(signature.replace("vtkMRMLNode*", "PyObject")) < 0:
            raise AttributeError(f"{type(self.target).__name__} has no signal {signature}")
        getattr(self.target, name).connect((lambda value: function(value)) if arguments else (lambda: function()))
        return True


def _wrap(value):
    return Wrapper(value) if isinstance(value, QtCore.QObject) else value


def unwrap(value):
    return value.target if isinstance(value, Wrapper) else value


def wrapping(qt_class):
    return lambda *arguments: Wrapper(qt_class(*map(unwrap, arguments)))


def make_qt(choose_folder):
    qt = types.ModuleType("qt")
    for name in _CLASSES.split():
        setattr(qt, name, wrapping(getattr(QtWidgets, name, None) or getattr(QtCore, name)))
    qt.Qt, qt.QIcon, qt.QStandardPaths = QtCore.Qt, QtGui.QIcon, QtCore.QStandardPaths
    qt.QImage, qt.QPixmap, qt.QUrl = QtGui.QImage, QtGui.QPixmap, QtCore.QUrl
    qt.QDesktopServices = types.SimpleNamespace(openUrl=lambda url: url.isLocalFile())
    qt.QApplication = QtWidgets.QApplication
    qt.QFileDialog = types.SimpleNamespace(getExistingDirectory=lambda parent, caption: choose_folder())
    return qt
