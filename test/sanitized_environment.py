"""What the tests need of their environment when SAREK_SANITIZE names the address sanitizer."""

import os
import platform
import re
import subprocess
from pathlib import Path

# MLIR and LLVM are not instrumented, so they never unpoison what their headers poison in our code.
# An allocation that cannot succeed has to fail as it does elsewhere.
OPTIONS = "allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1"


def setting(build: str, name: str) -> str:
    cache = Path(build, "CMakeCache.txt")
    found = re.search(f"(?m)^{name}:\\w+=(.*)", cache.read_text() if cache.exists() else "")
    return found[1] if found else ""


def sanitized_environment(build: str) -> dict[str, str]:
    """For the programs of the build. It is empty if they are not sanitized."""
    if "address" not in setting(build, "SAREK_SANITIZE"):
        return {}
    return {"ASAN_OPTIONS": f"{OPTIONS}:{os.environ.get('ASAN_OPTIONS', '')}"}


def preloading_environment(build: str) -> dict[str, str]:
    """Also for programs that load the build's libraries, such as Python, and leak on purpose."""
    environment = sanitized_environment(build)
    if not environment:
        return {}
    compiler = setting(build, "CMAKE_C_COMPILER")
    runtime = f"-print-file-name=libclang_rt.asan-{platform.machine()}.so"
    sanitizers = setting(build, "SAREK_SANITIZE").replace(";", ",")
    return {
        "ASAN_OPTIONS": "detect_leaks=0:" + environment["ASAN_OPTIONS"],
        "LD_PRELOAD": subprocess.check_output([compiler, runtime], text=True).strip(),
        "CC": f"{compiler} -fsanitize={sanitizers} -shared-libsan",
    }
