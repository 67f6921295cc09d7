"""Products taken tile by tile, against sums of the elements' products."""

import numpy as np
import pytest

from regtui.model.design.tiles import MOST_COLUMNS, TILE_ROWS, multiplied, squared


@pytest.mark.parametrize("rows", [0, 1, TILE_ROWS - 1, TILE_ROWS, 3 * TILE_ROWS + 7])
@pytest.mark.parametrize("columns", [0, 1, 2, 12, MOST_COLUMNS, MOST_COLUMNS + 1])
def test_products_of_whole_numbers_are_exact_in_every_shape(columns, rows):
    random = np.random.default_rng([columns, rows])
    block = random.integers(-99, 99, (columns, rows))
    np.testing.assert_array_equal(squared(block.astype(float)), np.einsum("ir,jr->ij", block, block))
    for height in (1, 2, 5, MOST_COLUMNS, MOST_COLUMNS + 1):
        matrix = random.integers(-99, 99, (height, columns))
        found = multiplied(matrix.astype(float), block.astype(float))
        np.testing.assert_array_equal(found, np.einsum("ij,jr->ir", matrix, block))
