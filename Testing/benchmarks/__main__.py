"""Run from the Testing folder: python -m benchmarks [NAME ...]"""

import importlib
import sys

ALL = ("real", "synthetic", "draft", "tags", "wall", "speed", "parts", "reading", "features", "cohort")

for name in sys.argv[1:] or ALL:
    importlib.import_module(f"benchmarks.{name}").run()
