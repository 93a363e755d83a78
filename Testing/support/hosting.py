"""Start the test host on this checkout's modules."""

from pathlib import Path

from host.application import Host

ROOT = Path(__file__).resolve().parents[2]


def start_host(folder, environment):
    """Its worker takes the packages and the compiled code of the present Python. `environment` is changed."""
    environment["CARDIACMOTION_HOME"] = str(folder / "home")
    environment.setdefault("NUMBA_CACHE_DIR", "")
    host = Host(folder, [path.parent for path in sorted(ROOT.glob("*/CMakeLists.txt"))])
    from CardiacMotionSlicer import packages

    packages.mark_installed()
    return host
