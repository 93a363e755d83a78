"""python -m host FOLDER...: load the modules in the folders, and run their self-tests."""

import sys
import tempfile
import unittest
from pathlib import Path

from host.application import Host

with tempfile.TemporaryDirectory() as scratch:
    host = Host(Path(scratch), sys.argv[1:])
    outcome = unittest.TextTestRunner(verbosity=2).run(unittest.TestLoader().loadTestsFromNames(host.modules))
faults = host.take_faults()
print(*faults, sep="\n")
sys.exit(not outcome.wasSuccessful() or bool(faults) or outcome.testsRun < max(len(host.modules), 1))
