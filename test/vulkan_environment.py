"""What tests need in their environment to use Vulkan."""

import os
import subprocess

# These choose a driver.
INHERITED = ("VK_", "__EGL_VENDOR_LIBRARY_", "LP_NATIVE_VECTOR_WIDTH")


def list_devices(sarek_run: str, **variables: str) -> dict[str, str]:
    """Descriptions by name."""
    if not os.path.exists(sarek_run):
        return {}
    listing = subprocess.run(
        [sarek_run, "--list-devices"], capture_output=True, text=True, env=os.environ | variables
    )
    return dict(line.split(maxsplit=1) for line in listing.stdout.splitlines())


def vulkan_environment(sarek_run: str) -> dict[str, str]:
    """It turns the validation layers on, if they are installed."""
    variables = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
    if "vulkan:0" in list_devices(sarek_run, SAREK_VULKAN_VALIDATE="1"):
        variables["SAREK_VULKAN_VALIDATE"] = "1"
    return variables
