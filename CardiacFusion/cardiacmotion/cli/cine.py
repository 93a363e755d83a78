"""`cardiacmotion cine`."""

from argparse import Namespace

from cardiacmotion.analysis import CineSettings, analyse_cine
from cardiacmotion.cli.listing import selection_of
from cardiacmotion.cli.messages import log, tell_measures
from cardiacmotion.fusion.settings import FusionSettings
from cardiacmotion.results.folder import is_result, write_result
from cardiacmotion.results.result import MEASURES
from cardiacmotion.results.staging import check_target
from cardiacmotion.wall.classifier import load_classifier


def run(options: Namespace) -> None:
    check_target(options.output, is_result, overwrite=options.overwrite)
    fusion = FusionSettings(align=not options.no_align, literal=options.literal)
    settings = CineSettings(
        options.frame,
        options.views,
        fusion=fusion,
        selection=selection_of(options),
        insertions_mm=tuple(options.insertions),
    )
    result = analyse_cine(
        options.inputs, options.contours, settings, options.classifier and load_classifier(options.classifier)
    )
    write_result(result, options.output, overwrite=options.overwrite)
    tell_measures(result, MEASURES)
    log.info("The result is in %s", options.output)
