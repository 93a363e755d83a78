"""One self-contained HTML page about a result."""

import base64
import io
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from cardiacmotion.results.figures import curves_figure, overlay_figure
from cardiacmotion.results.folder import read_result
from cardiacmotion.results.opening import REPORT, kind_of
from cardiacmotion.results.result import MEASURES, CineResult, Measure
from cardiacmotion.results.tag_figures import tag_curves_figure, tag_overlay_figure
from cardiacmotion.results.tag_folder import read_tags
from cardiacmotion.results.tag_result import TAG_MEASURES, TagResult

_COLUMNS = 5
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 62em; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0 } h2 { margin-top: 1.4em; break-after: avoid }
table { border-collapse: collapse; width: 100% }
td, th { border-bottom: 1px solid #d9dee5; padding: .3em .6em; text-align: left; vertical-align: baseline }
th { white-space: nowrap }
td.value { text-align: right; font-weight: 600; white-space: nowrap }
.note { color: #5b6675; font-size: 90% }
.warnings { background: #fff4d6; border-left: 4px solid #e0a100; padding: .6em 1em .6em 2em }
img { width: 100%; display: block; margin-bottom: 4px; break-inside: avoid }
"""


def write_report(folder: Path | str) -> Path:
    """Write `report.html` into a result folder, and return its path."""
    page = tag_report_html(read_tags(folder)) if kind_of(folder) == "tags" else report_html(read_result(folder))
    (Path(folder) / REPORT).write_text(page, encoding="utf-8")
    return Path(folder) / REPORT


def report_html(result: CineResult) -> str:
    short_axis = [plane for plane in result.planes if plane.view == "sa"]
    long_axis = [plane for plane in result.planes if plane.view != "sa"]
    overlays = "".join(
        _image(overlay_figure(result, planes[start : start + columns], columns), "Tracked borders", "jpeg")
        for planes, columns in ((short_axis, _COLUMNS), (long_axis, _COLUMNS - 1))
        for start in range(0, len(planes), columns)
    )
    run = f"Contours drawn on frame {result.settings['frame']}; views used: {result.settings['views']}"
    body = f"""{_image(curves_figure(result), "Curves over the beat", "png") if result.curves else ""}
<h2>Check the tracking</h2>
<p class="note">End-diastole (ED) above end-systole (ES). Red and green: the endocardium and epicardium as
tracked in the plane. Yellow dots: where the fused 3D wall cuts the plane.</p>
{overlays}"""
    return _page("Left-ventricular motion", run, result, MEASURES, body)


def tag_report_html(result: TagResult) -> str:
    body = f"""{_image(tag_curves_figure(result), "Curves over the beat", "png")}
<h2>Check the tracking</h2>
<p class="note">Green tags are seen, and red ones are not and stay out of the measures. The last picture of each row
is the strain along the wall at its peak.</p>
{"".join(_image(tag_overlay_figure(each), "Tracked tags", "jpeg") for each in result.slices)}"""
    return _page(
        "Left-ventricular strain from tags", f"Method: {result.settings['method']}", result, TAG_MEASURES, body
    )


def _page(title: str, run: str, result: CineResult | TagResult, measures: dict[str, Measure], body: str) -> str:
    values = result.measures
    rows = "".join(
        f'<tr><th>{measure.label}</th><td class="value">{measure.show(values[key])}</td>'
        f'<td class="note">{measure.definition}</td></tr>'
        for key, measure in measures.items()
    )
    warnings = "".join(f"<li>{escape(warning)}</li>" for warning in result.warnings)
    run += f"; CardiacMotion {result.versions['cardiacmotion']}."
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style></head>
<body>
<h1>{title}</h1>
<p class="note">For research, not for diagnosis. {escape(run)}</p>
{f'<ul class="warnings">{warnings}</ul>' if warnings else ""}
<table>{rows}</table><br>
{body}
</body></html>
"""


def _image(figure: Figure, description: str, kind: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=130)
    return f'<img alt="{description}" src="data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}">'
