"""A result folder kept whole inside the scene, so that it can be exported or read again after reopening."""

import base64
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import slicer

from cardiacmotion.results.staging import staged
from CardiacMotionSlicer.coordinates import Node


def pack(folder: Path, text_node: Node) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    text_node.SetForceCreateStorageNode(slicer.vtkMRMLTextNode.CreateStorageNodeAlways)
    text_node.SetText(base64.encodebytes(buffer.getvalue()).decode())


def export(text_node: Node, folder: Path, is_ours: Callable[[Path], bool], *, overwrite: bool) -> None:
    with staged(folder, is_ours, overwrite=overwrite) as draft:
        _unpack(text_node, draft)


@contextmanager
def unpacked(text_node: Node) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=slicer.app.temporaryPath) as folder:
        _unpack(text_node, Path(folder))
        yield Path(folder)


def _unpack(text_node: Node, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(text_node.GetText()))) as archive:
        archive.extractall(folder)
