"""`cardiacmotion demo`."""

import re
from argparse import Namespace
from pathlib import Path

from cardiacmotion.analysis import analyse_cine
from cardiacmotion.cli.messages import log, tell_measures
from cardiacmotion.compute import computing
from cardiacmotion.phantom.files import write_study
from cardiacmotion.phantom.heart import make_heart
from cardiacmotion.phantom.scan import Protocol, scan
from cardiacmotion.phantom.scoring import errors_mm, rms
from cardiacmotion.results.folder import REPORT, is_result, write_result
from cardiacmotion.results.report import write_report
from cardiacmotion.results.staging import staged

_STUDY_FILES = re.compile(r"cine(/.*)?|study(/dicom(/series\d+(/\d+\.dcm)?)?|/contours(/(sa|[234]ch)\.nrrd)?)?")


def run(options: Namespace) -> None:
    with staged(options.output, _is_demo, overwrite=options.overwrite) as folder, computing():
        log.info("Making a synthetic study")
        study = scan(make_heart(options.seed), Protocol(shift_mm=2.0), options.seed)
        dicom, contours = write_study(study, folder / "study")
        result = analyse_cine([dicom], contours)
        write_result(result, folder / "cine")
        write_report(folder / "cine")
    tell_measures(result)
    log.info(
        "The 3D motion is within %.2f mm (RMS) of this synthetic heart's exact motion.", rms(errors_mm(result, study))
    )
    log.info("The report is %s", options.output / "cine" / REPORT)


def _is_demo(folder: Path) -> bool:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    return is_result(folder / "cine") and all(map(_STUDY_FILES.fullmatch, names))
