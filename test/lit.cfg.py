"""The lit suite. `sarek-lit` runs it, and says which build to test."""

import os
import shutil
import sys

source = os.path.dirname(os.path.abspath(__file__))
sys.path.insert(0, source)

from each_device import EachDeviceTest, devices_to_test  # noqa: E402
from sanitized_environment import preloading_environment  # noqa: E402
from vulkan_environment import list_devices, vulkan_environment  # noqa: E402

if "build" not in lit_config.params:
    lit_config.fatal("run the tests with build/bin/sarek-lit")
build = lit_config.params["build"]
tools = os.path.join(build, "bin")
sarek_run = os.path.join(tools, "sarek-run")
sanitized = preloading_environment(build)
listed = list_devices(sarek_run)

try:
    devices = devices_to_test(listed)
except ValueError as error:
    lit_config.fatal(str(error))

config.name = "Sarek"
config.test_format = EachDeviceTest(devices, lavapipe="llvmpipe" in listed.get("vulkan:0", ""))
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = source
config.test_exec_root = os.path.join(build, "test-output")

config.environment["PATH"] = os.pathsep.join([tools, config.environment["PATH"]])
config.environment["SAREK_VERIFY_STEPS"] = "1"
# Each run compiles afresh, unless its test turns the cache on in a folder of its own.
config.environment["SAREK_CACHE_SIZE"] = "0"
config.environment["SAREK_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")
config.environment.update(vulkan_environment(sarek_run) | sanitized)
if "vulkan" in devices and "SAREK_VULKAN_VALIDATE" not in config.environment:
    lit_config.note("Vulkan's validation layers are not installed")
for name in ("CUDA_VISIBLE_DEVICES", "HOME", "PYTHONPATH"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions.append(("%python", sys.executable))
config.substitutions.append(("%libraries", os.path.join(sys.prefix, "libraries")))
config.substitutions.append(("%examples", os.path.join(os.path.dirname(source), "examples")))
config.available_features.update({"cuda", "vulkan"} & set(devices))
if "vulkan" in devices and config.test_format.lavapipe:
    config.available_features.add("lavapipe")
config.available_features.update(filter(shutil.which, ("ptxas", "glslangValidator", "spirv-val")))
if sanitized:
    config.available_features.add("sanitized")
if compiler := sanitized.get("CC") or shutil.which("cc") or shutil.which("clang-22"):
    config.available_features.add("cc")
    config.substitutions.append(("%cc", compiler))

# The bundle has neither a plugin nor a build to install.
if os.path.exists(os.path.join(build, "CMakeCache.txt")):
    config.available_features.add("cmake-build")
    config.substitutions.append(("%build", build))
    plugin = os.path.join(build, "lib", "SarekPlugin.so")
    mlir_opt = f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"
    config.substitutions.append(("%mlir-opt", mlir_opt))
