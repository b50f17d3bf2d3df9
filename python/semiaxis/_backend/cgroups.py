"""The limits that Linux's control groups set on a container."""

from collections.abc import Iterator


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""


def limits(root: str, controller: str, file: str, old_files: list[str]) -> Iterator[list[int]]:
    """The numbers in ``file``, for each group around the process that sets any.

    Version 1 of control groups has them in ``old_files``.
    """
    for line in _text_of(f"{root}/proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and controller not in controllers.split(","):
            continue
        parts, names = group.rstrip("/").split("/"), old_files if controllers else [file]
        for depth in range(len(parts)):
            folder = f"{root}/sys/fs/cgroup/{controllers}/{'/'.join(parts[: depth + 1])}"
            fields = " ".join(_text_of(f"{folder}/{controller}.{x}") for x in names).split()
            if len(fields) == len(old_files) and all(x.isdecimal() and int(x) for x in fields):
                yield list(map(int, fields))
