"""Open a study from the folders and files that the user names."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from cardiacmotion.errors import InputError
from cardiacmotion.study.dicom import read_dicom
from cardiacmotion.study.plane import Study
from cardiacmotion.study.plane_files import SUFFIX, read_plane
from cardiacmotion.study.views import name_views

MAX_FILES = 100_000


def read_study(inputs: Iterable[Path | str]) -> Study:
    """Read the headers under `inputs`, and recognise each plane's kind and view.

    Raises InputError if they hold no images, damaged ones, or more than one study.
    """
    paths = [Path(path) for path in inputs]
    files = _files(paths)
    study = read_dicom(file for file in files if not file.name.endswith(SUFFIX))
    planes = [*study.planes, *(read_plane(file) for file in files if file.name.endswith(SUFFIX))]
    if not planes:
        raise InputError(f"No DICOM images were found in {', '.join(map(str, paths))}.")
    return replace(study, planes=name_views(planes))


def _files(paths: list[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        found = filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
        files += islice(found, MAX_FILES + 1)
        if len(files) > MAX_FILES:
            raise InputError(f"The input holds more than {MAX_FILES:,} files; give the folder of one study.")
    return sorted(files)
