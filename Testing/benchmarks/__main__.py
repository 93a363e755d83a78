"""Run from the Testing folder: python -m benchmarks [real] [synthetic] [tags] [speed] [reading] [modules]"""

import importlib
import sys

for name in sys.argv[1:] or ("real", "synthetic", "tags", "speed", "reading", "modules"):
    importlib.import_module(f"benchmarks.{name}").run()
