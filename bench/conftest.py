import time

import pytest
from pytest_benchmark.fixture import BenchmarkFixture
from sklearn import decomposition

import semiaxis as sx
from semiaxis._backend import active, loader

BLAS_SPIN_SECONDS = 0.15
QUICK_SHRINK = 20
REPORTS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="small inputs, to check that all runs")
    parser.addoption("--peak-program", help="its path, less the name of the backend")


def pytest_configure(config):
    config.addinivalue_line("markers", "peer(name): what the contender 'peer' runs")


def pytest_terminal_summary(terminalreporter, config):
    for tables in config.stash.get(REPORTS, {}).values():
        for title, lines in tables.items():
            terminalreporter.section(title)
            terminalreporter.line("\n".join(lines))


def pytest_benchmark_update_json(config, output_json):
    """What page.py needs beside the times."""
    kernels, threads = active()
    reports = config.stash.get(REPORTS, {})
    output_json.update(
        reports=reports, backend=sx.backend(), threads=threads, build=kernels.describe()
    )


@pytest.fixture(autouse=True)
def pause_before_timing(monkeypatch, pytestconfig):
    """Making the input wakes the workers of BLAS, which would take cores from the timed call."""
    timed = BenchmarkFixture.__call__

    def paused(*arguments, **keywords):
        time.sleep(BLAS_SPIN_SECONDS)
        return timed(*arguments, **keywords)

    if not pytestconfig.getoption("--quick"):
        monkeypatch.setattr(BenchmarkFixture, "__call__", paused)


@pytest.fixture
def report(request):
    """Adds a line to a titled table that is printed at the end."""
    tables = request.config.stash.setdefault(REPORTS, {}).setdefault(request.path.stem, {})
    return lambda title, line: tables.setdefault(title, []).append(line)


@pytest.fixture(scope="session")
def rows(request):
    """Gives the size to use for a nominal one."""
    quick = request.config.getoption("--quick")
    return lambda count: max(count // QUICK_SHRINK, min(count, 150)) if quick else count


@pytest.fixture(params=["native", "fallback", "peer"])
def contender(request, benchmark):
    fastest, peer = loader.available()[0], request.node.get_closest_marker("peer")
    if request.param == "native" and fastest == "numpy":
        pytest.skip("no compiled module")
    benchmark.extra_info.update(contender=request.param, peer=peer and peer.args[0])
    with sx.config(backend="numpy" if request.param == "fallback" else fastest):
        yield request.param


@pytest.fixture
def module(contender):
    """Where the estimators come from."""
    return decomposition if contender == "peer" else sx
