"""Runs the GoogleTest executables of a build."""

import os

import lit.formats

build = lit_config.params["build"]

config.name = "Sarek-Unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = config.test_exec_root = os.path.join(build, "libexec")
for name in ("CUDA_VISIBLE_DEVICES", "HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
