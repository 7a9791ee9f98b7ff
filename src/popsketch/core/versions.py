"""The software that made a result."""

import platform
from importlib.metadata import version

from popsketch import __version__

_PACKAGES = ("numpy", "scipy", "numba", "pyarrow")


def versions() -> dict[str, str]:
    own = {"popsketch": __version__, "Python": platform.python_version()}
    return own | {package: version(package) for package in _PACKAGES}
