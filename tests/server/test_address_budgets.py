"""Links hold budgets that follow the instance."""

import pytest

from tspdash import InputError
from tspdash.server.address import query_of, request_of

RACE = {"cities": ["eil51"], "solver": ["climb"], "seed": ["0"], "runs": ["3"]}


@pytest.mark.parametrize(
    "budget", [{"seconds_per_city": ["0.001"]}, {"evaluations_per_city": ["9"], "target_gap": ["1"]}]
)
def test_a_link_keeps_its_budget(budget):
    assert query_of(request_of(RACE | budget)) == RACE | budget


@pytest.mark.parametrize("vary", ["seconds=0.01,0.1", "evaluations=10,100"])
def test_a_sweep_needs_no_other_budget(vary):
    sweep = RACE | {"vary": [vary]}
    assert query_of(request_of(sweep, study=True)) == sweep
    assert request_of(sweep | {"seconds": ["auto"]}, study=True) == request_of(sweep, study=True)


def test_a_gap_without_an_optimum_is_named_as_the_bad_part():
    with pytest.raises(InputError, match="target_gap=1 can't be used"):
        request_of(RACE | {"cities": ["uniform:9"], "seconds": ["1"], "target_gap": ["1"]})
