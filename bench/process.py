"""A process for a contender, so that one's libraries, threads and crashes cannot touch another."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

from tool import sk

_Result = TypeVar("_Result")


class Failure(Exception):
    pass


def _wait_for_rest() -> None:
    """A library's threads may spin long after a call, and would slow the next contender."""
    pause, most_pauses = 0.005, 100
    for _ in range(most_pauses):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 5:
            return


def _serve(connection: Connection, device: str) -> None:
    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            os._exit(0)
        try:
            with sk.device(device):
                result = function(*arguments)
            _wait_for_rest()
            connection.send((result, None))
        except Exception as error:
            connection.send((None, f"{type(error).__name__}: {error}"[:500]))


class Process:
    """It starts with its first call, and starts again after a crash or a hang.

    Its caches, Sarek's and the CUDA driver's, start empty, so compiling is timed in full.
    """

    def __init__(self, device: str, environment: Mapping[str, str], scratch: Path) -> None:
        self._device = device
        caches = tempfile.mkdtemp(dir=scratch)
        self._environment = {
            **environment,
            "SAREK_CACHE_DIR": f"{caches}/sarek",
            "SAREK_CACHE_SIZE": "1G",
            # What a stopped process leaves behind is cleared up, with no need for a warning.
            "PYTHONWARNINGS": "ignore:resource_tracker",
            "CUDA_CACHE_PATH": f"{caches}/cuda",
        }
        self._running: tuple[BaseProcess, Connection] | None = None

    def call(self, patience: float, function: Callable[..., _Result], *arguments: Any) -> _Result:
        self.begin(function, *arguments)
        result: _Result = self.wait(patience)
        return result

    def begin(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._running and not self._running[0].is_alive():
            self.stop()
        self._running = self._running or self._start()
        self._running[1].send((function, arguments))

    def wait(self, patience: float) -> Any:
        assert self._running
        process, connection = self._running
        try:
            if not connection.poll(patience):
                self.stop()
                raise Failure(f"no answer within {patience:.0f} s")
            result, error = connection.recv()
        except (EOFError, ConnectionError):
            process.join()
            self.stop()
            raise Failure(f"its process ended with status {process.exitcode}") from None
        if error:
            raise Failure(error)
        return result

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            process.kill()
            connection.close()
        self._running = None

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._device))
        # Libraries read their settings as they are imported, so the process has to inherit them.
        saved = dict(os.environ)
        os.environ.update(self._environment)
        process.start()
        os.environ.clear()
        os.environ.update(saved)
        theirs.close()
        return process, ours
