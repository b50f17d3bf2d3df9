"""Process monitoring: how far a new row is from normal operation, within a PCA and across it."""

from ._monitor import Monitor

__all__ = ["Monitor"]
