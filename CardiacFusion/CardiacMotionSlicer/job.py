"""One run of the `cardiacmotion` command in a child process, while the window stays responsive."""

import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from cardiacmotion.errors import ERROR_PREFIX, InputError
from CardiacMotionSlicer import packages

_CHILD = Path(__file__).with_name("child.py")
_STAGE = re.compile(r"\[(\d+)/(\d+)\] (.*)")
_SHOWN = ("Compiling", "Making", "Collecting", "Installing")
_POLL_MS = 40


class Job:
    """Write the input to `folder`, then `start`. The folder is removed when the job ends, however it does.

    `status` and `fraction` say how far it is, `error` why it failed, and `on_change` is called when any changes.
    """

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="CardiacMotion-", dir=slicer.app.temporaryPath))
        self.status = ""
        self.fraction: float | None = None
        self.error = ""
        self.cancelled = False
        self.on_change: Callable[[], None] = lambda: None
        self._process: subprocess.Popen[bytes] | None = None
        self._installing = False
        self._observer = 0
        self._timer = qt.QTimer()
        self._timer.connect("timeout()", self._poll)

    @property
    def running(self) -> bool:
        return self._process is not None

    def start(self, arguments: Sequence[str | Path], finish: Callable[[], None]) -> None:
        """Run the command, and call `finish` if it succeeds. Missing packages are installed first, on consent."""
        self._arguments, self._finish = [str(argument) for argument in arguments], finish
        self._installing = not packages.are_installed()
        if self._installing and not slicer.util.confirmOkCancelDisplay(packages.question(), "CardiacMotion"):
            self._installing, self.cancelled = False, True
            self._end()
            return
        self._observer = slicer.mrmlScene.AddObserver(slicer.mrmlScene.StartCloseEvent, lambda *_event: self.cancel())
        self._timer.start(_POLL_MS)
        self._guarded(self._launch)

    def cancel(self) -> None:
        """Stop at once, and leave nothing behind."""
        if self.folder.exists() and not self.cancelled:
            self.cancelled = True
            self._end()

    def wait(self) -> None:
        """Return when the job has ended. Raises InputError if it failed or was cancelled."""
        while self.running:
            time.sleep(0.01)
            slicer.app.processEvents()
        if self.error or self.cancelled:
            raise InputError(self.error or _("Cancelled."))

    def _launch(self) -> None:
        if self._installing:
            packages.discard()
        command = ["pip", *packages.pip_arguments()] if self._installing else ["cardiacmotion", *self._arguments]
        python = shutil.which("PythonSlicer")
        if not python:
            raise InputError(_("PythonSlicer was not found; start Slicer with its launcher."))
        environment = {"NUMBA_CACHE_DIR": str(packages.home() / "compiled"), **os.environ}
        environment |= {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "TMPDIR": str(self.folder)}
        (self.folder / "lease").touch()
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [python, _CHILD, self.folder / "lease", packages.folder(), *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=environment,
                startupinfo=_no_console(),
            )
        self._report(_("Installing packages") if self._installing else _("Starting"), None)

    def _poll(self) -> None:
        self._guarded(self._follow)

    def _follow(self) -> None:
        if not self._process:
            return
        exit_status = self._process.poll()
        lines = (self.folder / "log").read_text(encoding="utf-8", errors="replace").splitlines()
        if exit_status is None:
            self._show_progress(lines)
        elif exit_status:
            logging.error("CardiacMotion's worker ended with status %d:\n%s", exit_status, "\n".join(lines))
            raise InputError(self._explanation(lines))
        elif self._installing:
            packages.mark_installed()
            self._installing = False
            self._launch()
        else:
            self._timer.stop()
            self._finish()
            self._end()

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:  # this runs in a timer, where nobody else could end the job
            if not isinstance(error, InputError | OSError):
                logging.exception("CardiacMotion failed")
            self.error = str(error) or repr(error)
            self._end()

    def _show_progress(self, lines: list[str]) -> None:
        status, fraction = self.status, self.fraction
        for line in lines:
            if stage := _STAGE.fullmatch(line):
                status, fraction = stage[3], (int(stage[1]) - 0.5) / int(stage[2])
            elif line.startswith(_SHOWN):
                status = line.partition(":")[0]
        if (status, fraction) != (self.status, self.fraction):
            self._report(status, fraction)

    def _explanation(self, lines: list[str]) -> str:
        last = next((line for line in reversed(lines) if line.strip()), "")
        if self._installing:
            return f"{packages.advice()}\n\n{last}"
        for line in lines:
            if line.startswith(ERROR_PREFIX):
                return line.removeprefix(ERROR_PREFIX).replace(f"{self.folder}{os.sep}", "")
        return _("The analysis stopped unexpectedly; Slicer's error log has the details.") + f"\n\n{last}"

    def _end(self) -> None:
        self._timer.stop()
        if self._observer:
            slicer.mrmlScene.RemoveObserver(self._observer)
        (self.folder / "lease").unlink(missing_ok=True)
        if self._process:
            try:
                self._process.wait(timeout=3)
            except subprocess.TimeoutExpired:
                self._process.kill()
        if self._installing:
            packages.discard()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._process, self._observer = None, 0
        self._report("", None)

    def _report(self, status: str, fraction: float | None) -> None:
        self.status, self.fraction = status, fraction
        self.on_change()


def _no_console() -> Any:
    if sys.platform != "win32":
        return None
    return subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESHOWWINDOW, wShowWindow=subprocess.SW_HIDE)
