"""A histogram of the distances between all pairs of points, as a tiled kernel.

A block reads the points a tile at a time into shared memory, counts in bins of its own, and adds
those to the result at the end.
"""

import numpy as np

import sarek as sk

TILE, BINS = 128, 32


@sk.kernel
def count_pairs(points, bin_width, counts):
    tile, own_counts = sk.shared((TILE, 3), np.float32), sk.shared(BINS, np.int32)
    t, i, n = sk.thread_id(), sk.global_id(), len(points)
    if t < BINS:
        own_counts[t] = 0
    for start in range(sk.block_id() * TILE, n, TILE):
        if start + t < n:
            tile[t] = points[start + t]
        sk.barrier()
        for j in range(max(start, i + 1), min(start + TILE, n)):
            bin = int(np.linalg.norm(points[i] - tile[j - start]) / bin_width)
            if bin < BINS:
                sk.atomic_add(own_counts, bin, 1)
        sk.barrier()
    if t < BINS:
        sk.atomic_add(counts, t, own_counts[t])


def pair_distances(points, bin_width):
    counts = sk.zeros(BINS, np.int64)
    count_pairs.launch(points, bin_width, counts, grid=-(-len(points) // TILE), block=TILE)
    return counts


if __name__ == "__main__":
    points = np.random.default_rng(0).random((10_000, 3), np.float32)
    counts = np.asarray(pair_distances(points, bin_width=0.05))
    for bin, count in enumerate(counts):
        print(f"{0.05 * bin:.2f} {'#' * (60 * count // counts.max())}")
