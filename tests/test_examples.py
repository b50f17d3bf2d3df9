"""The examples in the docstrings and the documentation run, and print what they show."""

import doctest
import importlib.util
import pkgutil
from pathlib import Path

import pytest

import semiaxis

pytestmark = pytest.mark.two_backends
ROOT = Path(__file__).parent.parent
MODULES = [
    module.name
    for module in pkgutil.walk_packages(semiaxis.__path__, "semiaxis.")
    if not module.name.startswith(("semiaxis._backend._", "semiaxis.cli", "semiaxis.plot"))
    and (importlib.util.find_spec("dask") or not module.name.endswith("dask_source"))
]
PAGES = [
    page
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    if ">>>" in page.read_text("utf-8")
]


def test_docstrings(backend):
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages(backend, page):
    text = page.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
