"""Run from the Testing folder: python -m benchmarks [real] [synthetic] [tags] [speed] [reading] [modules] [cohort]"""

import importlib
import sys

for name in sys.argv[1:] or ("real", "synthetic", "tags", "speed", "reading", "modules", "cohort"):
    importlib.import_module(f"benchmarks.{name}").run()
