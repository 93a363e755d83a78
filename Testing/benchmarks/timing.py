"""How the benchmarks take a time."""

import subprocess
import sys
import timeit

import numpy as np


def seconds(action, repeats=3):
    """The median, after a run that compiles and loads."""
    return float(np.median(timeit.repeat(action, "gc.enable()", number=1, repeat=1 + repeats)[1:]))


def command(*arguments):
    subprocess.run([sys.executable, "-m", "cardiacmotion", *arguments], check=True, capture_output=True)
