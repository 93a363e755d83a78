"""Throughput and memory of `batch` on cine studies of the usual size: python -m benchmarks.cohort [STUDIES]"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.table import print_table
from cardiacmotion.phantom.scan import Protocol
from support.synthetic import Written

HEARTS = 4


def linked_cohort(folder, studies):
    hearts = [Written.make(folder / f"heart{seed}", 200 + seed, base=Protocol()) for seed in range(HEARTS)]
    hearts[0].analyse()  # so that compiling is not timed
    (folder / "cohort").mkdir()
    for number in range(studies):
        (folder / "cohort" / f"study{number:04d}").symlink_to(hearts[number % HEARTS].dicom.parent)
    return folder / "cohort"


def batch(cohort, output):
    """Seconds, and the resident megabytes of all its processes as each study ends."""
    start, megabytes = time.perf_counter(), []
    line = [sys.executable, "-m", "cardiacmotion", "batch", cohort, "-o", output]
    with psutil.Popen(line, stderr=subprocess.PIPE, text=True) as command:
        for message in command.stderr:
            if re.match(r"\[\d+/\d+]", message):
                megabytes.append(sum(map(resident_megabytes, (command, *command.children(recursive=True)))))
        assert command.wait() == 0
    return time.perf_counter() - start, megabytes


def resident_megabytes(process):
    try:
        return process.memory_info().rss / 2**20
    except psutil.NoSuchProcess:  # the workers leave after the last study
        return 0


def run(studies=100):
    with tempfile.TemporaryDirectory() as scratch:
        cohort, output = linked_cohort(Path(scratch), studies), Path(scratch) / "out"
        seconds, megabytes = batch(cohort, output)
        again = batch(cohort, output)[0]
    # One reading catches the other workers anywhere in a study, so the most of several is taken.
    span = max(studies // 10, 2)
    spans = {f"MB, studies {end - span + 1} to {end}": megabytes[end - span : end] for end in (span, 2 * span, studies)}
    header = ["Studies", "Seconds", "Studies an hour", *spans, "Again, unchanged, s"]
    memory = [round(max(readings)) for readings in spans.values()]
    print_table(header, [[studies, seconds, round(3600 * studies / seconds), *memory, again]])


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
