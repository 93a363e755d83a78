"""Listing 10,000 DICOM files, and a study of ten times the usual size. Needs a Unix system."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pydicom

from benchmarks.speed import command
from benchmarks.table import print_table
from cardiacmotion.phantom.scan import Protocol
from support.rewriting import changed, new_uid
from support.synthetic import Written

FILES = 10_000
LARGE = Protocol(20, frames=50, shape=(352, 432), pixel_mm=0.83, thickness_mm=5)


def pixels(protocol):
    return (protocol.slices + len(protocol.long_axis)) * protocol.frames * np.prod(protocol.shape)


def crowded(study, folder):
    """The study over and over, each time elsewhere, under headers as long as a scanner's."""
    images = [pydicom.dcmread(file) for file in sorted(study.dicom.rglob("*.dcm"))]
    for data in images:
        block = data.private_block(0x0029, "BENCHMARK", create=True)
        for element in range(120):
            block.add_new(element, "LO" if element else "OB", "a private value" if element else bytes(10_000))
    folder.mkdir()
    for number in range(FILES):
        (data,) = changed(
            [images[number % len(images)]],
            SeriesNumber=lambda data: data.SeriesNumber + 20,
            ImagePositionPatient=lambda data: [round(value + 7, 4) for value in data.ImagePositionPatient],
            SOPInstanceUID=new_uid,
            AcquisitionTime=f"{100000 + number // 1000 * 100 + number % 1000 / 1000:.3f}",
        )
        data.save_as(folder / str(number))
    return folder


def listing_seconds(path):
    start = time.perf_counter()
    line = [sys.executable, "-m", "cardiacmotion", "list", path, "--json"]
    rows = json.loads(subprocess.check_output(line, stderr=subprocess.DEVNULL))
    assert sum(row["frames"] for row in rows) == FILES
    return time.perf_counter() - start


def run():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        studies = {
            protocol: Written.make(folder / str(protocol.slices), 200, base=protocol)
            for protocol in (Protocol(), LARGE)
        }
        runs = [[command(study, folder / "out")[:2] for study in studies.values()] for _ in range(3)]
        costs = np.median(runs, axis=0)
        rows = [
            [pixels(protocol) / pixels(Protocol()), seconds, seconds / costs[0, 0], f"{peak:.0f}"]
            for protocol, (seconds, peak) in zip(studies, costs, strict=True)
        ]
        print_table(["Pixels, times the usual", "`cine`, s", "Times the usual", "Peak, MB"], rows)
        many = crowded(studies[Protocol()], folder / "many")
        inputs = {"a folder": many, "a zip": shutil.make_archive(str(many), "zip", many)}
        rows = [[name, float(np.median([listing_seconds(path) for _ in range(3)]))] for name, path in inputs.items()]
        print_table([f"{FILES:,} files in", "`list`, s"], rows)
