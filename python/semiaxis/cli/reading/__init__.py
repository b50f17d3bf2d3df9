"""Any table file as batches of numbers and labels."""

from ._dataset import Batch, Dataset, Wishes
from ._opening import opened

__all__ = ["Batch", "Dataset", "Wishes", "opened"]
