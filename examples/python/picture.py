"""Writes a picture with nothing but the standard library."""

import struct
import zlib
from pathlib import Path

import numpy as np


def save_png(path, colours):
    """`colours` has the shape (height, width, 3), and values from 0 to 1."""
    pixels = np.rint(255 * np.clip(colours, 0, 1)).astype(np.uint8)
    height, width, _ = pixels.shape
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels), 9),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
