import numpy as np
import pytest


@pytest.fixture(scope="session", params=["golub", "yeast"])
def expression(request, real_data):
    """A real expression matrix, with each NA replaced by its column's mean."""
    path = real_data / "expression" / f"{request.param}.tsv.gz"
    values = np.genfromtxt(path, delimiter="\t", skip_header=1)[:, 1:]
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)
