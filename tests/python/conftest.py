import functools
import os
import subprocess
import sys

import pytest

import motes


@functools.cache
def gpu_problem():
    try:
        motes.Sim("plummer", n=2, backend="gpu")
    except ValueError as error:
        return str(error)
    return None


@pytest.fixture
def gpu():
    if problem := gpu_problem():
        (pytest.fail if os.environ.get("MOTES_REQUIRE_GPU") else pytest.skip)(problem)


@pytest.fixture(params=["cpu-scalar", "cpu", "gpu"])
def backend(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def command(tmp_path):
    """Runs the program in the test's folder."""

    def run(*words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "motes", *map(str, words)], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def opengl(command):
    if "Offscreen   ok" not in command("doctor").stdout:
        pytest.skip("there is no OpenGL")
