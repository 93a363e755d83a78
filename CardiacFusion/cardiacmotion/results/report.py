"""One self-contained HTML page about a result."""

import base64
import io
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from cardiacmotion.results.figures import curves_figure, overlay_figure
from cardiacmotion.results.folder import REPORT, read_result
from cardiacmotion.results.result import MEASURES, CineResult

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
    path = Path(folder) / REPORT
    path.write_text(report_html(read_result(folder)), encoding="utf-8")
    return path


def report_html(result: CineResult) -> str:
    rows = "".join(
        f'<tr><th>{measure.label}</th><td class="value">{measure.show(result.measures[key])}</td>'
        f'<td class="note">{measure.definition}</td></tr>'
        for key, measure in MEASURES.items()
    )
    warnings = "".join(f"<li>{escape(warning)}</li>" for warning in result.warnings)
    short_axis = [plane for plane in result.planes if plane.view == "sa"]
    long_axis = [plane for plane in result.planes if plane.view != "sa"]
    overlays = "".join(
        _image(overlay_figure(result, planes[start : start + columns], columns), "Tracked borders", "jpeg")
        for planes, columns in ((short_axis, _COLUMNS), (long_axis, _COLUMNS - 1))
        for start in range(0, len(planes), columns)
    )
    run = (
        f"Contours drawn on frame {result.settings['frame']}; views used: {result.settings['views']}; "
        f"CardiacMotion {result.versions['cardiacmotion']}."
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Left-ventricular motion</title><style>{_STYLE}</style></head>
<body>
<h1>Left-ventricular motion</h1>
<p class="note">For research, not for diagnosis. {escape(run)}</p>
{f'<ul class="warnings">{warnings}</ul>' if warnings else ""}
<table>{rows}</table><br>
{_image(curves_figure(result), "Curves over the beat", "png") if result.curves else ""}
<h2>Check the tracking</h2>
<p class="note">End-diastole (ED) above end-systole (ES). Red and green: the endocardium and epicardium as
tracked in the plane. Yellow dots: where the fused 3D wall cuts the plane.</p>
{overlays}
</body></html>
"""


def _image(figure: Figure, description: str, kind: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=130)
    return f'<img alt="{description}" src="data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}">'
