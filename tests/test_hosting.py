"""Living in someone else's process: what import does, and whose limits on threads count."""

import importlib.util
import json

import pytest
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

import semiaxis as sx
from processes import on_linux, output_of, with_native
from semiaxis._backend import active, cpus


def threads():
    return active()[1]


@on_linux
def test_import_leaves_no_trace():
    code = """
        import ctypes, os, sys, warnings, numpy as np

        def state():
            environment = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
            variables = []
            while environment[len(variables)]:
                variables.append(environment[len(variables)])
            tiny, third = np.float64(5e-324) * 2, np.longdouble(1) / 3
            modes = tiny > 0, third, np.float64(1) / 10, np.geterr()
            hooks = [*warnings.filters, *sys.meta_path]
            return variables, modes, hooks, os.listdir("/proc/self/task")

        before = state()
        import semiaxis
        print(state() == before)
    """
    assert output_of(code) == "True"


def test_no_optional_package_is_imported():
    code = """
        import io, pickle, sys, numpy
        before = set(sys.modules)
        import semiaxis as sx
        X = numpy.sin(numpy.arange(90_000.0)).reshape(-1, 30)
        for kind in sx.PCA, sx.IncrementalPCA, sx.TruncatedSVD:
            model = pickle.loads(pickle.dumps(kind().set_params(n_components=2).fit(X)))
            model.transform(X), repr(model), model.get_feature_names_out(), model.save(io.BytesIO())
        added = {name.split(".")[0] for name in set(sys.modules) - before}
        print(added - sys.stdlib_module_names - {"numpy"})
    """
    assert output_of(code) == "{'semiaxis'}"


@with_native
def test_threadpoolctl_lists_and_limits_the_pool():
    usual = threads()
    (entry,) = (pool for pool in threadpool_info() if pool["user_api"] == "semiaxis")
    assert (entry["num_threads"], entry["version"]) == (cpus.granted_threads(), sx.__version__)
    with threadpool_limits(5, "semiaxis"):
        assert threads() == 5
        with threadpool_limits(1):
            assert threads() == 1
            with sx.config(threads=3):
                assert threads() == 3
        assert threads() == 5
    assert threads() == usual


@on_linux
@with_native
@pytest.mark.parametrize("api", [None, "blas"])
@pytest.mark.parametrize("first", ["semiaxis", "threadpoolctl", "sklearn"])
def test_a_limit_holds_whatever_was_imported_first(first, api):
    code = f"""
        import os, numpy as np, {first}, threadpoolctl
        X = np.sin(np.arange(2e6)).reshape(-1, 100)

        def threads_started():
            import semiaxis
            before = len(os.listdir("/proc/self/task"))
            semiaxis.PCA(2).fit_transform(X)
            return len(os.listdir("/proc/self/task")) - before

        with threadpoolctl.threadpool_limits(1, {api!r}):
            print(threads_started())
        print(threads_started())
    """
    if cpus.usable_cpus() < 2:
        pytest.skip("BLAS starts with one thread here, so a limit cannot show")
    assert output_of(code, SEMIAXIS_NUM_THREADS="3", OPENBLAS_NUM_THREADS="2").split() == ["0", "2"]


def test_a_variable_for_blas_alone_is_not_a_limit():
    code = "import threadpoolctl, semiaxis._backend as b; print(b.active()[1])"
    assert output_of(code, SEMIAXIS_NUM_THREADS="3", OPENBLAS_NUM_THREADS="1") == "3"


def test_joblib_workers_take_their_share(monkeypatch):
    monkeypatch.delenv("SEMIAXIS_NUM_THREADS", raising=False)
    for share in (1, 3):
        with parallel_config("loky", inner_max_num_threads=share):
            assert Parallel(2)(delayed(cpus.granted_threads)() for _ in range(2)) == [share] * 2


@on_linux
def test_an_affinity_set_after_the_first_use():
    code = """
        import os, semiaxis._backend as b
        b.active()
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(b.active()[1])
    """
    assert output_of(code) == "1"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, None),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "100 100000"}, 1),
        (
            "5:cpuset:/\n4:cpu,cpuacct:/docker/not-mounted",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "400000\n",
                "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
            },
            4,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
        ("", {}, None),
    ],
)
def test_container_quotas(tmp_path, groups, files, expected):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpus.quota(str(tmp_path)) == (expected or cpus.MOST_THREADS)


def test_a_quota_limits_the_threads():
    code = "import semiaxis._backend as b; b.cpus.quota = lambda: 1; print(b.active()[1])"
    assert output_of(code) == "1"


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize("modules", ["torch, semiaxis", "semiaxis, torch"])
def test_beside_pytorch(modules):
    code = f"""
        import {modules}
        torch.manual_seed(0)
        X, threads = torch.randn(20_000, 64, dtype=torch.float64), torch.get_num_threads()
        torch.set_flush_denormal(True)
        for _ in range(3):
            theirs = torch.linalg.svdvals(X - X.mean(0)).numpy()
            error = abs(semiaxis.PCA().fit(X).singular_values_ / theirs - 1).max()
        print([error.item(), torch.get_num_threads() - threads])
    """
    error, change = json.loads(output_of(code))
    assert (error < 1e-10, change) == (True, 0)
