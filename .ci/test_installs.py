"""Each way to install semiaxis or to build on it, in a new environment outside the checkout.

`make test-installs` puts the wheel and the sdist in dist/ first.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pybind11
import pytest

ROOT = Path(__file__).resolve().parent.parent
DOWNSTREAM = ROOT / "examples" / "downstream"
[WHEEL] = ROOT.glob("dist/*.whl")
[SDIST] = ROOT.glob("dist/*.tar.gz")
SOURCES = {"sdist": SDIST, "git": f"git+{ROOT.as_uri()}"}  # git installs the last commit.
ONE_SET = "SEMIAXIS_INSTRUCTION_SETS=host"
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SEMIAXIS_BACKEND", "SEMIAXIS_REQUIRE_NATIVE", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)


def run(*command, stdin="", **variables):
    options = {"env": os.environ | variables, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.run(command, input=stdin, check=False, **options)
    print(process.stdout)
    process.check_returncode()
    return process.stdout


def install(*arguments, **variables):
    """The Python of a new environment."""
    venv.create("venv", symlinks=True)
    python = Path("venv/bin/python").absolute()
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-compile", *arguments, **variables)
    return python


def check_backend(python, expected):
    assert "backend" in run(python, ROOT / ".ci" / "smoke.py", expected)


def check_program(definition):
    run("cmake", "-S", DOWNSTREAM, "-B", "program", f"-D{definition}", CXXFLAGS=STRICT)
    run("cmake", "--build", "program")
    assert run("program/planefit", stdin="0 0 0  1 3 -4  7 0 0  2 6 -8").split()[1:] == [
        "0.8",
        "0.6",
    ]


def cmake_dir_of(python):
    return run(python, "-c", "import semiaxis; print(semiaxis.cmake_dir())").strip()


def test_wheel():
    python = install(WHEEL)
    check_backend(python, "native")
    check_program(f"semiaxis_DIR={cmake_dir_of(python)}")


def test_editable():
    check_program(f"semiaxis_DIR={cmake_dir_of(sys.executable)}")


@pytest.mark.parametrize("source", SOURCES)
def test_with_a_compiler(source):
    check_backend(install(SOURCES[source], f"-Ccmake.define.{ONE_SET}"), "native")


@pytest.mark.parametrize("source", SOURCES)
def test_without_a_compiler(source):
    # pip must not reuse or keep a wheel, since it would not know which kind that is.
    check_backend(install("--no-cache-dir", SOURCES[source], CXX="no-such-compiler"), "numpy")


def test_downstream_package():
    """With the search of site-packages off, only the entry point can lead CMake to the core."""
    constraints = Path("constraints.txt")
    constraints.write_text(f"semiaxis @ {WHEEL.as_uri()}")
    source = shutil.copytree(DOWNSTREAM, Path("source").absolute())
    options = [
        f"--build-constraint={constraints.absolute()}",
        "-Csearch.site-packages=false",
        f"-Ccmake.define.pybind11_DIR={pybind11.get_cmake_dir()}",
    ]
    run(install(source, *options, CXXFLAGS=STRICT), DOWNSTREAM / "check.py")


def test_cmake_install():
    run("cmake", "-S", ROOT, "-B", "core", "-G", "Ninja", f"-D{ONE_SET}")
    run("cmake", "--build", "core")
    run("cmake", "--install", "core", "--prefix", "prefix")
    shutil.rmtree("core")
    moved = Path("prefix").rename("moved").absolute()
    check_program(f"CMAKE_PREFIX_PATH={moved}")


def test_one_binary_cannot_link_two_cores(capfd):
    folder = Path(cmake_dir_of(sys.executable))
    if len(list(folder.parent.parent.glob("*core_*"))) < 2:
        pytest.skip("only one core is built")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.24)
        project(mixed LANGUAGES CXX)
        find_package(semiaxis CONFIG REQUIRED)
        add_executable(mixed "{DOWNSTREAM}/program.cpp")
        list(GET semiaxis_INSTRUCTION_SETS -1 widest)
        target_link_libraries(mixed PRIVATE semiaxis::core semiaxis::core_${{widest}})
    """)
    with pytest.raises(subprocess.CalledProcessError):
        run("cmake", "-B", "mixed", f"-Dsemiaxis_DIR={folder}")
    assert "INTERFACE_SEMIAXIS_INSTRUCTION_SET" in capfd.readouterr().err
