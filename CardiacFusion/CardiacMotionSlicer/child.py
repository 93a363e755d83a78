"""Start of the worker process: child.py LEASE PACKAGES MODULE [ARGUMENT...] runs MODULE as `python -m` would.

PythonSlicer is a launcher. It puts Slicer's packages ahead of PYTHONPATH, so ours are put first here; and killing
it would leave Python running, so Python ends itself as soon as the file LEASE is removed.
"""

import os
import runpy
import sys
import threading
import time
from pathlib import Path


def _end_with(lease: Path) -> None:
    while lease.exists():
        time.sleep(0.02)
    os._exit(130)


if __name__ == "__main__":
    _, lease, packages, *sys.argv = sys.argv
    sys.path[:1] = [packages, str(Path(__file__).resolve().parents[1])]
    threading.Thread(target=_end_with, args=[Path(lease)], daemon=True).start()
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
