import time

import pytest

import semiaxis as sx
from semiaxis._backend import loader

BLAS_SPIN_SECONDS = 0.3
QUICK_SHRINK = 20
REPORTS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="small inputs, to check that all runs")


def pytest_terminal_summary(terminalreporter, config):
    for title, lines in config.stash.get(REPORTS, {}).items():
        terminalreporter.section(title)
        terminalreporter.line("\n".join(lines))


@pytest.fixture
def report(pytestconfig):
    """Adds a line to a titled table that is printed at the end."""
    tables = pytestconfig.stash.setdefault(REPORTS, {})
    return lambda title, line: tables.setdefault(title, []).append(line)


@pytest.fixture(scope="session")
def rows(request):
    """Gives the size to use for a nominal one."""
    quick = request.config.getoption("--quick")
    return lambda count: max(count // QUICK_SHRINK, min(count, 150)) if quick else count


@pytest.fixture(params=["native", "fallback", "peer"])
def contender(request):
    """The peer is LAPACK through NumPy or SciPy, or else scikit-learn."""
    fastest = loader.available()[0]
    if request.param == "native" and fastest == "numpy":
        pytest.skip("no compiled module")
    if not request.config.getoption("--quick"):
        time.sleep(BLAS_SPIN_SECONDS)  # BLAS workers would take cores from the next contender.
    with sx.config(backend="numpy" if request.param == "fallback" else fastest):
        yield request.param
