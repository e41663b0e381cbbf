"""Where the icon, the examples and the manual are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel holds these folders inside the package; a checkout has them beside the package.
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS: Path = _HOME / "assets"
MANUAL: Path = _HOME / "docs"
