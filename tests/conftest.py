import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import semiaxis as sx
from suite import BACKENDS, THOROUGH

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=3000 if THOROUGH else 60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    def is_spare(item):
        params = item.callspec.params if hasattr(item, "callspec") else {}
        name = params.get("native_backend", params.get("backend"))
        is_narrower = name in BACKENDS[1:] and name != "numpy"
        return is_narrower and item.get_closest_marker("two_backends") and not THOROUGH

    config.hook.pytest_deselected(items=list(filter(is_spare, items)))
    items[:] = [item for item in items if not is_spare(item)]


@pytest.fixture(params=BACKENDS)
def backend(request):
    with sx.config(backend=request.param):
        yield request.param


@pytest.fixture(params=[name for name in BACKENDS if name != "numpy"])
def native_backend(request):
    with sx.config(backend=request.param):
        yield request.param


@pytest.fixture(scope="session")
def data_dir():
    """The public data sets that docs/development.md lists."""
    folder = os.environ.get("SEMIAXIS_DATA")
    if not folder:
        pytest.skip("SEMIAXIS_DATA does not name a folder of public data sets")
    return Path(folder)
