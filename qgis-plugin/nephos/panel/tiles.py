"""Which part of a view to classify next."""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

SIDE = 128  # pixels
MOST_IN_A_PIECE = 192  # tiles: enough for a window of 1920 × 1080
Tile = tuple[int, int]
Box = tuple[int, int, int, int]  # x, y, width and height


class Tiles(NamedTuple):
    columns: range
    rows: range

    @staticmethod
    def around(left: float, top: float, right: float, bottom: float) -> Tiles:
        return Tiles(
            *(range(int(low // SIDE), math.ceil(high / SIDE)) for low, high in ((left, right), (top, bottom)))
        )

    def each(self) -> set[Tile]:
        return set(product(self.columns, self.rows))

    def pixels(self, width: int, height: int) -> Box:
        """Within an image of that size."""
        x, y = self.columns.start * SIDE, self.rows.start * SIDE
        return x, y, min(self.columns.stop * SIDE, width) - x, min(self.rows.stop * SIDE, height) - y


def next_piece(missing: set[Tile], pixel: tuple[float, float]) -> Tiles:
    """A rectangle of missing tiles, grown from the nearest to a pixel."""
    left, top = right, bottom = min(
        missing, key=lambda tile: math.dist(tile, [each / SIDE - 0.5 for each in pixel])
    )
    sides = [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    while sides:
        west, north, east, south = side = sides.pop(0)
        grown = Tiles(range(left - west, right + east + 1), range(top - north, bottom + south + 1)).each()
        if len(grown) <= MOST_IN_A_PIECE and grown <= missing:
            left, top, right, bottom = left - west, top - north, right + east, bottom + south
            sides.append(side)
    return Tiles(range(left, right + 1), range(top, bottom + 1))
