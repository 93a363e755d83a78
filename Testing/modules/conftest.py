import os
from unittest import mock

import pytest

try:
    from support.hosting import start_host
except ImportError as error:
    if os.environ.get("CARDIACMOTION_NEED_HOST"):
        raise
    pytest.skip(f"the Slicer test host cannot start ({error}); see docs/development.md", allow_module_level=True)


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    with mock.patch.dict(os.environ):
        yield start_host(tmp_path_factory.mktemp("slicer é"), os.environ)


@pytest.fixture
def user(host):
    """Fails the test on any exception in a callback, any error of VTK, and any scratch file that is left."""
    import slicer

    from support.clicking import User

    slicer.mrmlScene.Clear()
    host.agrees, host.questions = True, []
    yield User(host)
    slicer.mrmlScene.Clear()
    slicer.app.processEvents()
    assert host.take_faults() == []
    assert list(host.temporary.iterdir()) == []
