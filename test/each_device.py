"""A lit test format that repeats a RUN line for each device.

    RUN: %on-each-device sarek-run %s | FileCheck %s

runs once for each device, with `--device` added to every `sarek-run` on the line.
`%on-each-compiled-device` leaves out the interpreters, and `%on-each-hardware-device` lavapipe too.
On lavapipe, whose subgroups follow its vector width, a program whose ops use subgroups also runs
with subgroups of 4 and 16.
"""

import os
import re
from collections.abc import Iterator

import lit.formats
import lit.Test
from lit import TestRunner

INTERPRETED = ["interp", "interp:cuda"]
COMPILED = ["cpu", "cuda", "vulkan"]

MARKER = re.compile(r"%on-each-(compiled-|hardware-)?device\b *")
SAREK_RUN = re.compile(r"(?<![\w./-])sarek-run(?=\s|$)")
USES_SUBGROUPS = re.compile(r"\bsarek\.(reduce|scan|sort|shuffle)\b")


def devices_to_test(listed: dict[str, str]) -> list[str]:
    """The devices that SAREK_TEST_DEVICES names, or else all that are present."""
    present = [*INTERPRETED, "cpu", *(gpu for gpu in ("cuda", "vulkan") if f"{gpu}:0" in listed)]
    chosen = os.environ.get("SAREK_TEST_DEVICES", "").replace(",", " ").split()
    for device in chosen:
        if device not in present:
            raise ValueError(f"SAREK_TEST_DEVICES names {device}, which is not one of {present}")
    return chosen or present


class EachDeviceTest(lit.formats.ShTest):
    def __init__(self, devices: list[str], lavapipe: bool) -> None:
        super().__init__()
        self.devices = devices
        self.lavapipe = lavapipe

    def runners(self, device: str, source: str) -> Iterator[tuple[str, str]]:
        """What to call each run on a device, and what stands for `sarek-run` in it."""
        command = f"sarek-run --device {device}"
        yield device, command
        if device == "vulkan" and self.lavapipe and USES_SUBGROUPS.search(source):
            for size in (4, 16):
                width = f"LP_NATIVE_VECTOR_WIDTH={32 * size}"
                yield f"vulkan with subgroups of {size}", f"env {width} {command}"

    def repeat(self, line: str, source: str) -> Iterator[str]:
        marker = MARKER.search(line)
        if not marker:
            yield line
            return
        place, command = re.fullmatch(TestRunner.kPdbgRegex, MARKER.sub("", line)).groups()
        for device in self.devices:
            if marker.group(1) == "hardware-" and device == "vulkan" and self.lavapipe:
                continue
            if device in COMPILED or not marker.group(1):
                for name, runner in self.runners(device, source):
                    on_device = SAREK_RUN.sub(runner, command)
                    yield TestRunner.buildPdbgCommand(f"{place} on {name}", on_device)

    def execute(self, test, lit_config):
        if test.config.unsupported:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "Test is unsupported")
        script = TestRunner.parseIntegratedTestScript(test)
        if isinstance(script, lit.Test.Result):
            return script

        folder, base = TestRunner.getTempPaths(test)
        substitutions = TestRunner.getDefaultSubstitutions(test, folder, base)
        features = dict.fromkeys(test.config.available_features, True)
        lines = TestRunner.applySubstitutions(script, substitutions, features)
        with open(test.getSourcePath(), encoding="utf-8", errors="replace") as file:
            source = file.read()
        lines = [repeated for line in lines for repeated in self.repeat(line, source)]
        if not lines:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "None of the test's devices is chosen")
        return TestRunner._runShTest(test, lit_config, False, lines, base)
