"""A lit test format that repeats a RUN line for each device.

    RUN: %on-each-device sarek-run %s | FileCheck %s

runs once for each device, with `--device` added to every `sarek-run` on the line.
`%on-each-compiled-device` leaves out the interpreters.
"""

import os
import re
import subprocess
from collections.abc import Iterator

import lit.formats
import lit.Test
from lit import TestRunner

INTERPRETED = ["interp", "interp:cuda"]
COMPILED = ["cpu", "cuda"]

MARKER = re.compile(r"%on-each-(compiled-)?device\b *")
SAREK_RUN = re.compile(r"(?<![\w./-])sarek-run(?=\s|$)")


def has_cuda(sarek_run: str) -> bool:
    if not os.path.exists(sarek_run):
        return False
    listing = subprocess.run([sarek_run, "--list-devices"], capture_output=True, text=True)
    return re.search(r"^\s*cuda:\d", listing.stdout, re.MULTILINE) is not None


def devices_to_test(sarek_run: str) -> list[str]:
    """The devices that SAREK_TEST_DEVICES names, or else all that are present."""
    present = [d for d in INTERPRETED + COMPILED if d != "cuda" or has_cuda(sarek_run)]
    chosen = os.environ.get("SAREK_TEST_DEVICES", "").replace(",", " ").split()
    for device in chosen:
        if device not in present:
            raise ValueError(f"SAREK_TEST_DEVICES names {device}, which is not one of {present}")
    return chosen or present


class EachDeviceTest(lit.formats.ShTest):
    def __init__(self, devices: list[str]) -> None:
        super().__init__()
        self.devices = devices

    def repeat(self, line: str) -> Iterator[str]:
        marker = MARKER.search(line)
        if not marker:
            yield line
            return
        place, command = re.fullmatch(TestRunner.kPdbgRegex, MARKER.sub("", line)).groups()
        for device in self.devices:
            if device in COMPILED or not marker.group(1):
                on_device = SAREK_RUN.sub(f"sarek-run --device {device}", command)
                yield TestRunner.buildPdbgCommand(f"{place} on {device}", on_device)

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
        lines = [repeated for line in lines for repeated in self.repeat(line)]
        if not lines:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "None of the test's devices is chosen")
        return TestRunner._runShTest(test, lit_config, False, lines, base)
