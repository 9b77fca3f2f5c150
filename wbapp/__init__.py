"""White balance for RAW and JPEG photos. docs/python.md describes the API."""

from typing import TYPE_CHECKING, Any

__version__ = "1.4.0"
__all__ = ["correct", "estimate", "open"]

if TYPE_CHECKING:
    from wbapp.api import correct, estimate, open


def __getattr__(name: str) -> Any:
    """Every process imports this package, and `wbapp --help` is not to wait for the rest."""
    if name not in __all__:
        raise AttributeError(f"module 'wbapp' has no attribute {name!r}")
    from wbapp import api

    return getattr(api, name)
