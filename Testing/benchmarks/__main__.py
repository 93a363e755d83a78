"""Run from the Testing folder: python -m benchmarks [NAME ...]"""

import importlib
import sys

for name in sys.argv[1:] or ("real", "synthetic", "tags", "wall", "speed", "parts", "reading", "modules", "cohort"):
    importlib.import_module(f"benchmarks.{name}").run()
