"""The version of all that is stored: files and pickles."""

from ._version import __version__

FORMAT = 3


def require_known_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise ValueError(
            f"{what} was written by a newer semiaxis, in format {version}, but version "
            f"{__version__} reads formats up to {FORMAT}; upgrade semiaxis"
        )
