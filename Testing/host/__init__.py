"""A stand-in for the Slicer application, round its real core (`slicer-core`) and real Qt (PySide6).

The scene, the module logics and the displayable managers are Slicer's own. Everything in this package is not, and
proves nothing about the real thing: keep it small, let it refuse what it does not know, and check each name against
Slicer's source before adding it.
"""

import os
import sys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "linux":
    os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
