"""What the tests need of their environment when SAREK_SANITIZE names the address sanitizer."""

import os
import platform
import re
import subprocess
from pathlib import Path

OPTIONS = (
    # MLIR and LLVM are not instrumented, so they never unpoison what their headers poison for us.
    "allow_user_poisoning=0:detect_container_overflow=0:"
    # An allocation that cannot succeed has to fail as it does elsewhere.
    "allocator_may_return_null=1:"
    # lavapipe frees a few bytes for each block that it runs. Each holds pages while in quarantine.
    "quarantine_size_mb=4:"
    # LLVM gives a thread a signal stack of its own, which the sanitizer would try to unmap.
    "use_sigaltstack=0"
)


def setting(build: str, name: str) -> str:
    cache = Path(build, "CMakeCache.txt")
    found = re.search(f"(?m)^{name}:\\w+=(.*)", cache.read_text() if cache.exists() else "")
    return found[1] if found else ""


def sanitized_environment(build: str) -> dict[str, str]:
    """For the programs of the build. It is empty if they are not sanitized."""
    if "address" not in setting(build, "SAREK_SANITIZE"):
        return {}
    return {
        "ASAN_OPTIONS": f"{OPTIONS}:{os.environ.get('ASAN_OPTIONS', '')}",
        "LSAN_OPTIONS": f'suppressions="{Path(__file__).resolve().with_name("leaks.supp")}"',
    }


def preloading_environment(build: str) -> dict[str, str]:
    """Also for programs that load the build's libraries, such as Python, and leak on purpose."""
    environment = sanitized_environment(build)
    if not environment:
        return {}
    compiler = setting(build, "CMAKE_C_COMPILER")
    runtime = f"-print-file-name=libclang_rt.asan-{platform.machine()}.so"
    return {
        "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0:" + environment["ASAN_OPTIONS"],
        "LD_PRELOAD": subprocess.check_output([compiler, runtime], text=True).strip(),
        "CC": os.path.join(build, "libexec", "sanitized-cc"),
    }
