"""What the modules add to the command's time, on the test host. Rendering is not counted."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.speed import SIZES
from benchmarks.table import print_table
from support.hosting import start_host
from support.synthetic import Written


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def row(user, study, folder):
    opening = seconds(user.open, study.dicom)
    for file in study.contours:
        user.bring(file.stem, file)
    running = np.median([seconds(user.run) for _ in range(3)])
    user.logic.export(folder / "out")
    loading = np.median([seconds(user.logic.result.load, folder / "out", [], []) for _ in range(3)])
    steps = [seconds(user.logic.go_to_frame, frame) for frame in range(1, user.logic.study.clock.frames)]
    wall = type(user)(user.host, "RegionalWall").logic
    turning = np.median([seconds(wall.set_insertions, wall.regional.insertions_mm + mm) for mm in (1, 2, 3)])
    return [opening, running, loading, f"{1000 * np.median(steps):.1f}", turning]


def run():
    with tempfile.TemporaryDirectory() as scratch:
        host = start_host(Path(scratch), os.environ)
        from support.clicking import User

        rows = []
        for index, (name, protocol) in enumerate(SIZES.items()):
            folder = Path(scratch) / str(index)
            rows.append([name, *row(User(host), Written.make(folder, 200, base=protocol), folder)])
    header = ["Opening, s", "Run to result, s", "Loading the result, s", "A frame, ms", "Moving an insertion, s"]
    print_table(["Study", *header], rows)
