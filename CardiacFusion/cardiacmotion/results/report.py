"""One self-contained HTML page about a result."""

from pathlib import Path

from cardiacmotion.results import pages
from cardiacmotion.results.figures import curves_figure, overlay_figure
from cardiacmotion.results.folder import read_result
from cardiacmotion.results.opening import REPORT, kind_of
from cardiacmotion.results.report_parts import measures_part, segments_part, settings_part
from cardiacmotion.results.result import MEASURES, CineResult

_COLUMNS = 5


def write_report(folder: Path | str) -> Path:
    """Write `report.html` into a result folder, and return its path."""
    if kind_of(folder) == "tags":  # these load scipy, which would be a seventh of the time of a cine report
        from cardiacmotion.results.tag_folder import read_tags
        from cardiacmotion.results.tag_report import tag_report_html

        page = tag_report_html(read_tags(folder))
    else:
        page = report_html(read_result(folder))
    (Path(folder) / REPORT).write_text(page, encoding="utf-8")
    return Path(folder) / REPORT


def report_html(result: CineResult) -> str:
    short_axis = [plane for plane in result.planes if plane.view == "sa"]
    long_axis = [plane for plane in result.planes if plane.view != "sa"]
    parts = [
        *measures_part("cine", result, MEASURES),
        *([pages.image(curves_figure(result), "Curves over the beat")] if result.curves else []),
        *segments_part(result.regional, *result.time_axis),
        "<h2>Check the tracking</h2>",
        pages.note(
            "End-diastole (ED) above end-systole (ES). Red and green: the endocardium and epicardium as tracked in "
            "the plane. Yellow dots: where the fused 3D wall cuts the plane."
        ),
        *(
            pages.image(overlay_figure(result, planes[start : start + columns], columns), "Tracked borders", "jpeg")
            for planes, columns in ((short_axis, _COLUMNS), (long_axis, _COLUMNS - 1))
            for start in range(0, len(planes), columns)
        ),
    ]
    settings = result.settings
    run = {
        "Contoured frame": settings["frame"],
        "Views": settings["views"],
        "Breath-holds aligned": settings["fusion"]["align"],
    }
    return pages.page("Left-ventricular motion", "From cine MRI.", [*parts, *settings_part(run, result)])
