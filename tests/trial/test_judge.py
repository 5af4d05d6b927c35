"""A conjecture's way from the config to its row of claims.csv."""

import io

import numpy as np
import pandas as pd
import pytest
from htl_stability.config.model import Config
from htl_stability.plan.params.judge import Params
from htl_stability.plan.params.shared import Experiment
from htl_stability.plan.study import plan_study
from htl_stability.stages import judge

HEAD = "import numpy as np\nfrom htl_stability.conjectures import conjecture\n"


def written(folder, **conjectures):
    """Each is on γ, and a rate if its name says so."""
    text = "".join(
        f"@conjecture('gamma', rate={'rate' in name})\ndef {name}(s):\n    return {body}\n"
        for name, body in conjectures.items()
    )
    (folder / "mine.py").write_text(HEAD + text)
    return str(folder / "mine.py")


def test_bounds_and_rates_that_are_far_too_small_are_refuted(small, tmp_path):
    path = written(
        tmp_path,
        seventh="s.source_risk / s.m**7",
        vanishing_rate="s.source_risk * np.exp(-s.m)",
        zero_rate="0",
        true_rate="np.where(s.usual_range, s.effective_dimension**0.5 / s.m, np.nan)",
        true="np.where(s.usual_range, 99 * np.sqrt(s.fourth_moment) * s.dimension, np.nan)",
    )
    cache = small.results / ".cache"
    experiments = [Experiment(p.stem, str(p)) for p in sorted(cache.glob("evaluate/*.zip"))]
    (constructed,) = map(str, cache.glob("construct/*.zip"))
    members = dict(judge.run(Params(experiments, constructed, None, [], path, "results"), 1))
    claims = pd.read_csv(io.BytesIO(members["files/tables/claims.csv"]), index_col="id")
    mine = claims.filter(like="conjecture.", axis=0)
    assert mine["verdict"].tolist() == ["refuted"] * 3 + ["consistent"] * 2
    assert mine["worst_ratio"].iloc[0] > 1e5 and np.isinf(mine["path_rise"].iloc[1:3]).all()


@pytest.mark.parametrize("name", ["bound", "rate"])
def test_the_sphere_is_sampled_only_for_a_conjectured_rate(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    study = {"experiments": {"a": {"population": {"kind": "linear"}}}}
    config = Config.model_validate(study | {"conjectures": written(tmp_path, **{name: "s.m"})})
    verdicts = plan_study(config, conda=False).products["claims"].job
    assert ("sphere" in verdicts.inputs) == (name == "rate")
