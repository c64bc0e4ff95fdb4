"""Runs one function of a program with the command on this script's own command line."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

COMMAND = sys.argv[1:]
IS_INTERPRETED = any("interp" in word for word in COMMAND)


def check_entry(program, entry, inputs, expected, tolerance=0.0):
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, str(Path(__file__).with_name(program)), f"--entry={entry}"]
        for number, array in enumerate(inputs):
            np.save(f"{folder}/in{number}.npy", array)
            command.append(f"--input={folder}/in{number}.npy")
        command += [f"--output={folder}/out{number}.npy" for number in range(len(expected))]
        subprocess.run(command, check=True)
        for number, right in enumerate(expected):
            found = np.load(f"{folder}/out{number}.npy")
            where = f"{entry} of {[array.shape for array in inputs]}"
            assert found.shape == right.shape, f"{where} has shape {found.shape}"
            np.testing.assert_allclose(found, right, rtol=tolerance, err_msg=where)
