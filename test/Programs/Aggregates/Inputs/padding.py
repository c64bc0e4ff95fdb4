"""Usage: padding.py write|check FILE"""

import struct
import sys
from pathlib import Path

import numpy as np

padded = np.dtype([("a", "i1"), ("b", "f8"), ("c", "i4")], align=True)
if sys.argv[1] == "write":
    rows = np.frombuffer(bytearray(b"\xff" * 2 * padded.itemsize), padded)
    rows["a"], rows["b"], rows["c"] = [1, -4], [2.5, 5.5], [3, -6]
    np.save(sys.argv[2], rows)
else:
    assert np.load(sys.argv[2]).dtype == padded
    expected = struct.pack("<b7xdi4x" + "b7xdi4x", 1, 6.5, 3, -4, -4.5, -6)
    assert Path(sys.argv[2]).read_bytes().endswith(expected)
