"""`cardiacmotion list`."""

import json
from argparse import Namespace

from cardiacmotion.cli.messages import warn
from cardiacmotion.study.reading import read_study


def run(options: Namespace) -> None:
    study = read_study(options.inputs)
    rows = [
        {
            "series": plane.series,
            "kind": plane.kind,
            "view": plane.view,
            "frames": plane.frames,
            "slice": plane.name,
            "beat_ms": None if plane.kind == "other" else round(plane.beat_ms),
            "rows": plane.grid.shape[0],
            "columns": plane.grid.shape[1],
        }
        for plane in study.planes
    ]
    warn(study.warnings)
    if options.json:
        print(json.dumps(rows, indent=2))
        return
    table = [list(rows[0]), *(["-" if value is None else str(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
