"""Installs Sarek with pip, away from the checkout, and uses it: check_wheel.py BUILD LIBRARIES

The committed tree is installed twice, as a wheel and from a git URL. Both are compiled as BUILD
was, so that ccache has the objects. PyTorch, JAX and Numba come from the folder LIBRARIES, or if
there is none, are installed.
"""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[4]

# Each of the others brings an LLVM of its own, and compiles with it.
NEIGHBOURS = {
    "sarek": "import sarek as sk\n"
    "assert np.allclose(np.asarray(sk.jit(lambda x: np.sin(x) * 2)(x)), expected)",
    "torch": "import torch\nassert np.allclose(torch.sin(torch.from_numpy(x)) * 2, expected)",
    "jax": "import jax\nassert np.allclose(jax.jit(lambda x: jax.numpy.sin(x) * 2)(x), expected)",
    "numba": "import numba\n"
    "assert np.allclose(numba.njit(parallel=True)(lambda x: np.sin(x) * 2)(x), expected)",
}


def run(*command, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}"
    return done.stdout


def settings_of(build):
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))
    kind = cache["CMAKE_BUILD_TYPE"]
    names = ["C_COMPILER", "CXX_COMPILER", "CXX_COMPILER_LAUNCHER", f"CXX_FLAGS_{kind.upper()}"]
    same = [name for name in (f"CMAKE_{name}" for name in names) if name in cache]
    settings = [f"cmake.define.{name}={cache[name]}" for name in same]
    settings += [f"build-dir={build.name}", f"cmake.build-type={kind}"]
    return [f"--config-settings={setting}" for setting in settings]


def new_environment(name):
    run(sys.executable, "-m", "venv", name)
    return Path(name, "bin").resolve()


def run_python(tools, text, **environment):
    Path("script.py").write_text(text)
    return run(tools / "python", "script.py", **environment)


def check_commands(tools):
    smooth = SOURCE / "examples" / "smooth.mlir"
    printed = run(tools / "sarek-run", smooth, "--input", "[4, 8, 2]", "--input", "0.5")
    assert printed == "[2.0, 5.0, 3.5]\n", printed
    assert "llvm.func" in run(tools / "sarek-opt", smooth, "--sarek-to-llvm")
    run(tools / "sarek-compile", smooth, "--device=cpu", "--emit=library", "-o", "library")
    run("cc", smooth.with_suffix(".c"), "-Ilibrary", "-Llibrary", "-lsmooth", "-Wl,-rpath,library")
    assert run("./a.out").split() == ["2", "5", "3.5"]


def check_readme(tools):
    example = re.search(r"^```python\n(.*?)^```", (SOURCE / "README.md").read_text(), re.S | re.M)
    run_python(tools, example[1])


def check_libdevice(tools):
    """NVIDIA's package is found before any toolkit, as spoiling its copy shows."""
    command = [tools / "sarek-compile", SOURCE / "examples" / "monte_carlo.mlir"]
    command += ["--device=cuda", "--emit=ptx", "-o", "ptx"]
    run(*command)
    (libdevice,) = tools.parent.rglob("libdevice.10.bc")
    original = libdevice.read_bytes()
    libdevice.write_bytes(b"spoilt")
    assert "nvidia/cu13" in subprocess.run(command, capture_output=True, text=True).stderr
    libdevice.write_bytes(original)


def check_libraries(tools):
    (package,) = tools.parent.glob("lib/python*/site-packages/sarek")
    runtimes = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so"
    for binary in [*package.glob("*.so"), *package.glob("bin/*")]:
        for name, path in re.findall(r"(\S+) => (\S+)", run("ldd", binary)):
            assert re.match(runtimes, name) or Path(path).resolve().is_relative_to(package), path
    exported = run("nm", "-D", "--defined-only", "-j", package / "lib" / "libSarek.so").split()
    assert exported and all(name.startswith("sarek") for name in exported), exported


def check_neighbours(tools, folder):
    if not folder.is_dir():
        run(tools / "pip", "install", "torch", "jax", "numba")
    start = "import numpy as np\nx = np.arange(1e5, dtype=np.float32)\nexpected = np.sin(x) * 2"
    for order in (list(NEIGHBOURS), list(reversed(NEIGHBOURS))):
        uses = [NEIGHBOURS[name] for name in order * 2]
        run_python(tools, "\n".join([start, *uses]), PYTHONPATH=str(folder), JAX_PLATFORMS="cpu")


def check_wheel(settings, libraries):
    run("git", "clone", "--quiet", SOURCE, "clone")
    tools = new_environment("from-wheel")
    run(tools / "pip", "wheel", "--no-deps", *settings, "./clone")
    (wheel,) = Path().glob("sarek-*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "libdevice" in name]
    print(f"{wheel}: {wheel.stat().st_size >> 20} MiB", flush=True)
    run("rm", "-r", "--force", "clone")
    run(tools / "pip", "install", wheel)
    for check in (check_libraries, check_commands, check_libdevice, check_readme):
        check(tools)
    check_neighbours(tools, libraries)


def check_git_url(settings):
    tools = new_environment("from-git")
    commit = run("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
    run(tools / "pip", "install", "--no-cache-dir", *settings, f"git+{SOURCE.as_uri()}@{commit}")
    check_commands(tools)
    check_readme(tools)


if __name__ == "__main__":
    build, libraries = (Path(argument).resolve() for argument in sys.argv[1:])
    settings = settings_of(build)
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check_wheel(settings, libraries)
        check_git_url(settings)
