"""3D motion of the left ventricle from cardiac MRI.

Importing this package, `study` or `results.folder` loads neither numba nor matplotlib, so that they
can run in Slicer's own process.
"""

__version__ = "0.1.0"
