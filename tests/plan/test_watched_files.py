"""A job's digest follows the user's files that it depends on."""

from htl_stability.config.reading import read_config
from htl_stability.plan.preflight import preflight
from htl_stability.plan.study import plan_study

CONJECTURE = """
from htl_stability.conjectures import conjecture

@conjecture("gamma")
def mine(s):
    from constants.values import FACTOR
    return FACTOR / s.m
"""


def test_an_edit_to_a_module_that_conjectures_import_reruns_the_verdicts_alone(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ideas" / "constants").mkdir(parents=True)
    (tmp_path / "ideas" / "mine.py").write_text(CONJECTURE)
    experiments = {"e": {"population": {"kind": "linear"}}}
    config = read_config({"experiments": experiments, "conjectures": "ideas/mine.py"})

    def jobs(factor):
        (tmp_path / "ideas" / "constants" / "values.py").write_text(f"FACTOR = {factor}\n")
        preflight.cache_clear()
        return plan_study(config, conda=False).planner.jobs

    before, after = jobs(1), jobs(2)
    rerun = {job.stage for key, job in after.items() if key not in before}
    assert {"evaluate", "judge"} <= rerun
    assert "simulate" not in rerun
    (judge,) = (job for job in after.values() if job.stage == "judge")
    assert list(judge.files) == ["ideas/mine.py", "ideas/constants/values.py"]
