"""A lit test format in which each file named test_*.py is one test, run by pytest."""

import os
import sys

import lit.formats
import lit.Test
import lit.util
from pytest import ExitCode


class PytestFiles(lit.formats.FileBasedTest):
    def getTestsForPath(self, suite, path, lit_config, config):
        if path[-1].startswith("test_"):
            yield from super().getTestsForPath(suite, path, lit_config, config)

    def execute(self, test, lit_config):
        command = [sys.executable, "-m", "pytest", "-q", "-rs", test.getSourcePath()]
        folder = os.path.dirname(test.getExecPath())
        os.makedirs(folder, exist_ok=True)
        out, err, status = lit.util.executeCommand(command, cwd=folder, env=test.config.environment)
        # A file that skips itself, for want of a package, has no tests to collect.
        codes = {ExitCode.OK: lit.Test.PASS, ExitCode.NO_TESTS_COLLECTED: lit.Test.UNSUPPORTED}
        return lit.Test.Result(codes.get(status, lit.Test.FAIL), out + err)


def use_pytest(config, build: str) -> None:
    """Makes the tests of a folder pytest files, which import the package that `build` holds."""
    config.test_format = PytestFiles()
    paths = [os.path.join(build, "python"), config.environment.get("PYTHONPATH", "")]
    config.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    config.environment["PYTHONPYCACHEPREFIX"] = os.path.join(build, "test-output", "bytecode")
    config.environment["PYTEST_ADDOPTS"] = "-p no:cacheprovider"
    if "SAREK_TEST_DEVICES" in os.environ:
        config.environment["SAREK_TEST_DEVICES"] = os.environ["SAREK_TEST_DEVICES"]
