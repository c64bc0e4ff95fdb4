"""Lloyd's k-means, in plain NumPy. The array of all distances is never stored."""

import numpy as np

import sarek as sk


@sk.jit
def kmeans(points, centres, steps):
    for _ in range(steps):
        nearest = ((points[:, None] - centres) ** 2).sum(-1).argmin(1)
        sums = np.zeros_like(centres)
        np.add.at(sums, nearest, points)
        counts = np.bincount(nearest, minlength=len(centres))[:, None]
        centres = np.where(counts > 0, sums / counts.astype(sums.dtype), centres)
    return centres


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    corners = np.array([[1, 1], [1, 9], [9, 1], [9, 9]])
    points = (np.tile(corners, (250_000, 1)) + rng.normal(size=(1_000_000, 2))).astype(np.float32)
    print(np.round(kmeans(points, points[:4], steps=10), 2))
