import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """The dense references are small, and on a busy machine BLAS's threads make them far slower."""
    with threadpool_limits(1, "blas"):
        yield
