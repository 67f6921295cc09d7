"""The inverse Cholesky factor of a matrix of products that may be singular."""

import numpy as np

from regtui.data.columns import Matrix
from regtui.work import checkpoint

SUSPECT = 1e-9  # a scaled pivot below this cannot be told from zero in cross-products


def inverse_root(gram: Matrix) -> Matrix:
    """Upper triangular L with L′GL = I, for G with a unit diagonal. A suspect has a zero row and no column.

    By halves, so that the work is in matrix products, and no native call runs for long.
    """
    size = len(gram)
    if not size:
        return gram
    if size <= 64:
        try:
            lower = np.linalg.cholesky(gram)
            if (lower.diagonal() ** 2 > SUSPECT).all():
                return np.triu(np.linalg.inv(lower.T))
        except np.linalg.LinAlgError:
            pass
        if size == 1:
            return np.empty((1, 0))
    checkpoint()
    half = size // 2
    first = inverse_root(gram[:half, :half])
    overlap = first.T @ gram[:half, half:]
    second = inverse_root(gram[half:, half:] - overlap.T @ overlap)
    return np.block([[first, -first @ (overlap @ second)], [np.zeros((size - half, first.shape[1])), second]])
