"""Weighted draws pick the row whose interval holds them."""

import numpy as np
import pytest
from htl_stability import Population


@pytest.mark.parametrize(
    "weights",
    [[1, 3], [1, 1e-30, 1e-30, 1], [1, 2, 1e-17], np.random.default_rng(0).random(40_000) ** 9],
    ids=["edge on a cell's", "empty intervals", "edge at 1", "more rows than the table suits"],
)
def test_the_table_of_cells_agrees_with_a_search_even_at_the_edges(weights):
    population = Population(np.zeros(len(weights)), np.zeros(len(weights)), weights=weights)
    edges = np.cumsum(population.weights)[:-1]
    near = [edges, np.nextafter(edges, 0), np.nextafter(edges, 1), [0, 1 - 2**-53]]
    draws = np.concatenate([*near, np.random.default_rng(1).random(50_000)])
    draws = np.tile(draws[draws < 1], (2, 1))
    assert (population.rows_at(draws) == np.searchsorted(edges, draws, side="right")).all()
