"""What every Python test may use. A test that takes no device runs on the CPU."""

import os
import subprocess
import sys
import textwrap

import pytest

import sarek as sk

KINDS = ("cpu", "cuda", "vulkan")


def devices_to_test():
    """The devices that SAREK_TEST_DEVICES names, or else all that are present."""
    named = os.environ.get("SAREK_TEST_DEVICES", "").replace(",", " ").split()
    if named:
        return [kind for kind in KINDS if kind in named]
    present = {str(device).partition(":")[0] for device in sk.devices()}
    return [kind for kind in KINDS if kind in present]


DEVICES = devices_to_test()


def pytest_configure(config):
    # Tests pass one host array to a GPU as often as they like.
    config.addinivalue_line("filterwarnings", "ignore::sarek.CopyWarning")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAREK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("SAREK_CACHE_SIZE", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def cpu_by_default():
    with sk.device("cpu"):
        yield


@pytest.fixture(params=DEVICES)
def device(request):
    """Runs the test inside `with sk.device(name)` for each device, and gives the name."""
    with sk.device(request.param):
        yield request.param


@pytest.fixture(params=["cuda", "vulkan"])
def gpu(request):
    """The same, for the devices that have a memory of their own."""
    if request.param not in DEVICES:
        pytest.skip(f"no {request.param} device")
    with sk.device(request.param):
        yield request.param


@pytest.fixture
def cuda():
    if "cuda" not in DEVICES:
        pytest.skip("no cuda device")
    with sk.device("cuda"):
        yield "cuda"


@pytest.fixture
def run_script(tmp_path):
    """Runs Python source in a new process, which must succeed, and gives what it prints."""

    def run(source, *arguments, **variables):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        done = subprocess.run(
            [sys.executable, script, *arguments],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
