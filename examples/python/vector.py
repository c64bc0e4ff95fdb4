"""A vector in space, or a colour. It works the same in compiled code and in plain Python."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Vector:
    x: np.float32
    y: np.float32
    z: np.float32

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other):
        if isinstance(other, Vector):
            return Vector(self.x * other.x, self.y * other.y, self.z * other.z)
        return Vector(self.x * other, self.y * other, self.z * other)

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / math.sqrt(self @ self))
