"""Prints the seconds of a bare mahotas loop over squares: mahotas_peer.py LEVELS.npy SIDE COUNT."""

import sys
import time

import mahotas.features
import numpy as np

levels, side, count = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
corners = np.random.default_rng(0).integers(0, np.subtract(levels.shape, side), (count, 2))
start = time.perf_counter()
for y, x in corners:
    mahotas.features.haralick(levels[y : y + side, x : x + side])
print(time.perf_counter() - start)
