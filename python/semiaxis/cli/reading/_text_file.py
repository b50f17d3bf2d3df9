"""A text file as blocks of whole rows, in UTF-8."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Generator
from typing import Any

import numpy as np
from bs4.dammit import UnicodeDammit

from ... import _progress, _tuning
from ._dataset import damage_error

# Tried in order, if there is no byte-order mark. A few names cannot tell other code pages apart.
ENCODINGS = ["utf-8", "cp1252", "latin-1"]
PROBE_BYTES = 1 << 20
FIRST_BLOCK_BYTES = 1 << 17
FIRST_BLOCK_LINES = 64

# A block ends outside quotes. After so many more lines, the odd quote is taken for an inch sign.
LONGEST_CELL_LINES = 200


def count_of(character: str, block: bytes) -> int:
    """Quicker than ``bytes.count``, and other threads may run meanwhile."""
    if character.encode() not in block:
        return 0
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


class TextFile:
    def __init__(self, path: str, is_packed: bool, encoding: str | None) -> None:
        self._path, self._is_packed = path, is_packed
        with open(path, "rb") as raw:
            probe = self._guarded(lambda: self._unpacked(raw).read(PROBE_BYTES))
        if len(probe) == PROBE_BYTES and b"\0" not in probe:  # It may end inside a character.
            probe = probe.rstrip(bytes(range(128, 256)))
        if encoding is None:
            found = UnicodeDammit(probe, user_encodings=ENCODINGS)
            encoding, start = (
                found.original_encoding or "utf-8",
                (found.unicode_markup or "")[:4096],
            )
            if len(re.findall("[\0-\x08\x0e-\x19\x80-\x9f]", start)) > 1 + len(start) // 100:
                raise ValueError(
                    "it is not text, nor a table in a binary format that semiaxis reads (xlsx, "
                    "Parquet, .npy). If it is text, name its encoding with --encoding"
                )
        self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        self._is_ready = self.encoding == "utf-8" and b"\n" in probe

    def _unpacked(self, raw: io.BufferedReader) -> Any:
        return gzip.GzipFile(fileobj=raw) if self._is_packed else raw

    def _guarded(self, read: Any) -> Any:
        try:
            return read()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise damage_error("gzip", error) from None
        except UnicodeError as error:
            raise self.encoding_error(error, "it") from None

    def encoding_error(self, error: UnicodeError, where: str) -> ValueError:
        start = getattr(error, "start", 0)
        near = getattr(error, "object", b"")[max(start - 12, 0) : start + 12]
        return ValueError(
            f"{where} is not valid {self.encoding} text, near {near!r}; name the file's encoding, "
            "such as --encoding cp1252"
        )

    def _next_block(self, stream: Any, size: int, least_lines: int) -> bytes:
        def read(method: Any, *count: int) -> bytes:
            part: bytes | str = method(*count)
            return part.encode() if isinstance(part, str) else part

        parts = [read(stream.read, size), *(read(stream.readline) for _ in range(1 + least_lines))]
        quotes = sum(count_of('"', part) for part in parts)
        while quotes % 2 and parts[-1] and len(parts) < least_lines + LONGEST_CELL_LINES:
            parts.append(read(stream.readline))
            quotes += parts[-1].count(b'"')
        return b"".join(parts)

    def blocks(self) -> Generator[bytes]:
        """The first is short, and later ones have at least as many lines."""
        bar, done = _progress.current.bar, 0
        with open(self._path, "rb") as raw:
            stream = self._unpacked(raw)
            stream = stream if self._is_ready else io.TextIOWrapper(stream, self.encoding)
            block = self._guarded(
                lambda: self._next_block(stream, FIRST_BLOCK_BYTES, FIRST_BLOCK_LINES)
            )
            yield block.removeprefix(codecs.BOM_UTF8)
            if bar:
                bar.begin_pass(os.path.getsize(self._path), "B")
            size = max(_tuning.TEXT_BLOCK_BYTES, len(block))
            while block := self._guarded(lambda: self._next_block(stream, size, 0)):
                if bar:
                    bar.advance(raw.tell() - done)
                    done = raw.tell()
                yield block
