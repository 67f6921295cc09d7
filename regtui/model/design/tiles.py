"""Products with a block of few columns and many rows, which is laid out as columns × rows.

OpenBLAS copies the operands of a large product into a layout of its own, and with few columns that takes
longer than the arithmetic. With AVX-512 it multiplies small matrices where they lie. So a narrow block is
cut into tiles, and one call of `matmul` goes through them all.
"""

import numpy as np

from regtui.data.columns import Matrix

TILE_ROWS = 512
MOST_COLUMNS = 24  # beyond which tiles gain nothing


def squared(block: Matrix) -> Matrix:
    """BB′."""
    tiled = _rows_in_tiles(block)
    rest = block[:, tiled:]
    # np.dot, unlike @, lets go of the interpreter lock for a single product.
    out: Matrix = np.dot(rest, rest.T)
    if tiled:
        # Given one matrix twice, numpy would call the symmetric routine, which always copies.
        tiles, first = _tiles(block), block[0, :tiled]
        below_first = np.matmul(tiles[:, 1:], tiles.mT).sum(axis=0)
        out[0, 0] += np.dot(first, first)
        out[1:] += below_first
        out = np.tril(out) + np.tril(out, -1).T
    return out


def multiplied(matrix: Matrix, block: Matrix) -> Matrix:
    """MB."""
    tiled = _rows_in_tiles(block)
    if not tiled or not 1 < len(matrix) <= MOST_COLUMNS:
        return np.asarray(np.dot(matrix, block))
    out = np.empty((len(matrix), block.shape[1]))
    np.matmul(matrix, _tiles(block), out=_tiles(out))
    out[:, tiled:] = np.dot(matrix, block[:, tiled:])
    return out


def _rows_in_tiles(block: Matrix) -> int:
    columns, rows = block.shape
    return rows - rows % TILE_ROWS if 1 < columns <= MOST_COLUMNS else 0


def _tiles(block: Matrix) -> Matrix:
    """A view, as tiles × columns × rows, without the last rows that do not fill a tile."""
    return block[:, : _rows_in_tiles(block)].reshape(len(block), -1, TILE_ROWS).swapaxes(0, 1)
