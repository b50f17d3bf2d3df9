"""A model's state in an ``.npz`` file, with no pickle. docs/storage.md describes the format."""

import contextlib
import json
import numbers
import os
import zipfile
from collections.abc import Iterator
from typing import IO, Any, TypeGuard, cast

import numpy as np

from .._format import require_known_format
from .._inputs import as_choice, as_integer
from .._replacing import replacing
from .._version import __version__
from ._state import LAYOUTS, OPTIONAL, VERSION, File, missing_fields

HEADER = "semiaxis"

type Contents = tuple[str, dict[str, Any], dict[str, Any]]  # Estimator, parameters, state.


def _plain(name: str, value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if name == "random_state":
        return None  # A generator has no effect on the model.
    raise ValueError(f"{name}={value!r:.60} cannot be saved")


def _check_fields(kind: str, fitted: dict[str, Any]) -> None:
    sizes: dict[str, int] = {}
    for name, form in LAYOUTS[kind].items():
        if name not in fitted:
            raise ValueError(f"{name} is missing")
        value = fitted[name]
        if not isinstance(form, str):
            if not isinstance(value, numbers.Real if form is float else form):
                raise ValueError(f"{name} is not of type {form.__name__}")
        elif value is not None or name not in OPTIONAL:
            array = np.asarray(value)
            if array.dtype.kind != ("i" if name.endswith("exponents") else "f"):
                raise ValueError(f"{name} has the dtype {array.dtype}")
            known = tuple(map(sizes.setdefault, form, array.shape, strict=False))
            if array.ndim != len(form) or array.shape != known:
                raise ValueError(f"the shape of {name}, {array.shape}, does not fit the others")
    names = fitted.get("feature_names_in_")
    if names is not None and (
        len(names) != sizes["d"] or not all(isinstance(x, str) for x in names)
    ):
        raise ValueError("feature_names_in_ does not name each feature")
    if (fitted["n_components_"], fitted["n_features_in_"]) != (sizes["k"], sizes["d"]):
        raise ValueError("n_components_ and n_features_in_ are not the shape of components_")


def _is_path(file: object, method: str) -> TypeGuard[str | os.PathLike[str]]:
    if not isinstance(file, str | os.PathLike) and not hasattr(file, method):
        raise TypeError(f"expected a path or a binary file; got {type(file).__name__}")
    return isinstance(file, str | os.PathLike)


def write(file: File, kind: str, parameters: dict[str, Any], fitted: dict[str, Any]) -> None:
    layout = LAYOUTS[kind]
    try:
        _check_fields(kind, fitted)
    except ValueError as error:
        raise ValueError(
            f"the model's attributes were edited, and it cannot be saved: {error}"
        ) from None
    arrays: dict[str, Any] = {
        name: np.asarray(fitted[name])
        for name, form in layout.items()
        if isinstance(form, str) and fitted[name] is not None
    }
    names = fitted.get("feature_names_in_")
    header = {
        "format": fitted[VERSION],
        "written_by": __version__,
        "estimator": kind,
        "parameters": {name: _plain(name, value) for name, value in parameters.items()},
        "fitted": {name: _plain(name, fitted[name]) for name in layout if name not in arrays},
        "feature_names": None if names is None else list(names),
        "output": fitted.get("_sklearn_output_config", {}),
        "requests": fitted.get("_weight_requests", {}),
    }
    arrays[HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(file) if _is_path(file, "write") else contextlib.nullcontext(file) as stream:
        np.savez(stream, **arrays)


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(f"{name}.npy") as member:
        return np.lib.format.read_array(member, allow_pickle=False)


@contextlib.contextmanager
def _as_damage(label: str) -> Iterator[None]:
    """Damaged bytes can fail in any way on their way through zipfile, NumPy and json."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{label} is damaged: {error}") from error


def _read(stream: IO[bytes], label: str) -> Contents:
    start = stream.tell()
    magic = stream.read(2)
    stream.seek(start)
    if magic != b"PK":
        cause = (
            "is not a semiaxis model, or is damaged"
            if len(magic) == 2
            else "is damaged: it is empty"
        )
        raise ValueError(f"{label} {cause}")
    with _as_damage(label):
        archive = zipfile.ZipFile(stream)
        if (broken := archive.testzip()) is not None:
            raise ValueError(f"{broken} fails its checksum")
    if f"{HEADER}.npy" not in archive.namelist():
        raise ValueError(f"{label} is not a semiaxis model, or is damaged: it has no header")
    with _as_damage(label):
        header = json.loads(_array(archive, HEADER).tobytes())
        version = as_integer(header["format"], "its format", 1)
    require_known_format(version, label)
    with _as_damage(label):
        kind = as_choice(header["estimator"], "its estimator", tuple(LAYOUTS))
        given = missing_fields(version) | header["fitted"]
        fitted = {x: given[x] if x in given else _array(archive, x)[()] for x in LAYOUTS[kind]}
        if header["feature_names"] is not None:
            fitted["feature_names_in_"] = np.array(header["feature_names"], object)
        _check_fields(kind, fitted)
        for key, name in ("output", "_sklearn_output_config"), ("requests", "_weight_requests"):
            fitted |= {name: dict(header[key])} if header[key] else {}
        return kind, dict(header["parameters"]), fitted | {VERSION: version}


def read(file: File) -> Contents:
    if not _is_path(file, "read"):
        return _read(cast(IO[bytes], file), "the file")
    with open(file, "rb") as stream:
        return _read(stream, repr(os.fspath(file)))
