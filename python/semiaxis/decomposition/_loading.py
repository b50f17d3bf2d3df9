"""Reading a saved model."""

from ._incremental import IncrementalPCA
from ._pca import PCA
from ._state import File
from ._truncated import TruncatedSVD


def load(file: File) -> PCA | IncrementalPCA | TruncatedSVD:
    """The model that ``save`` wrote to a path or a binary file. No code in the file is run.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or is from a newer version. The message says which.

    Examples
    --------
    >>> import io
    >>> file = io.BytesIO()
    >>> PCA(1).fit([[0, 0], [2, 1], [4, 2]]).save(file)
    >>> load(io.BytesIO(file.getvalue()))
    PCA(n_components=1)
    """
    from ._storage import read  # Its imports are slow.

    name, parameters, state = read(file)
    model = next(kind() for kind in (PCA, IncrementalPCA, TruncatedSVD) if name == kind._KIND)
    model.set_params(**parameters).__setstate__(state)
    return model
