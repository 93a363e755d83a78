"""`cardiacmotion demo`."""

from argparse import Namespace
from pathlib import Path

from cardiacmotion.analysis import analyse_cine
from cardiacmotion.cli.messages import log, tell_measures
from cardiacmotion.cli.sample import is_sample, make_sample
from cardiacmotion.compute import computing
from cardiacmotion.phantom.scoring import errors_mm, rms
from cardiacmotion.results.folder import REPORT, is_result, write_result
from cardiacmotion.results.report import write_report
from cardiacmotion.results.staging import staged


def run(options: Namespace) -> None:
    with staged(options.output, _is_demo, overwrite=options.overwrite) as folder, computing():
        study, dicom, contours = make_sample(folder / "study", options.seed)
        result = analyse_cine([dicom], contours)
        write_result(result, folder / "cine")
        write_report(folder / "cine")
    tell_measures(result)
    log.info(
        "The 3D motion is within %.2f mm (RMS) of this synthetic heart's exact motion.", rms(errors_mm(result, study))
    )
    log.info("The report is %s", options.output / "cine" / REPORT)


def _is_demo(folder: Path) -> bool:
    parts = {path.name for path in folder.iterdir()}
    return parts <= {"cine", "study"} and is_result(folder / "cine") and is_sample(folder / "study")
