"""``semiaxis info``."""

import argparse

from .._backend import show_config


def run(_: argparse.Namespace) -> None:
    show_config()
