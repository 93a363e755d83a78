"""What the Slicer modules share: nodes to and from the library, the worker process, and parts of panels.

This runs in Slicer's own process, so it uses only the packages that Slicer bundles.
"""
