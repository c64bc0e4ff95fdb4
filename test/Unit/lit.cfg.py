"""Runs the GoogleTest executables of a build."""

import os
import sys

import lit.formats

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from sanitized_environment import sanitized_environment  # noqa: E402
from vulkan_environment import vulkan_environment  # noqa: E402

build = lit_config.params["build"]

config.name = "Sarek-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = config.test_exec_root = os.path.join(build, "libexec")
config.environment.update(vulkan_environment(os.path.join(build, "bin", "sarek-run")))
config.environment.update(sanitized_environment(build))
config.environment["SAREK_CACHE_SIZE"] = "0"
for name in ("CUDA_VISIBLE_DEVICES", "HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
