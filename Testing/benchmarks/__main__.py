"""Run from the Testing folder: python -m benchmarks [real] [synthetic] [speed]"""

import importlib
import sys

for name in sys.argv[1:] or ("real", "synthetic", "speed"):
    importlib.import_module(f"benchmarks.{name}").run()
