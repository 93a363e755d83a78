"""`cardiacmotion report`."""

from argparse import Namespace

from cardiacmotion.cli.messages import log
from cardiacmotion.results.report import write_report


def run(options: Namespace) -> None:
    log.info("The report is %s", write_report(options.folder))
