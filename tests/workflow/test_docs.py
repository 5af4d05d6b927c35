"""The manual's examples run, and its lists are complete."""

import ast
import re
import subprocess

import pytest
import yaml
from htl_stability.config.figure_kinds import FIGURES
from htl_stability.config.model import schema
from htl_stability.config.reading import read_config
from htl_stability.plan.study import plan_study
from project import BIN, ENVS, ROOT, houses

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [
        pytest.param(code, id=page.name)
        for page in PAGES
        for code in pattern.findall(page.read_text())
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_a_python_example_runs(code):
    names = {}
    exec(code, names)
    imported = {
        alias.asname or alias.name
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert names.keys() - imported - {"__builtins__"}


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_config_example_plans_a_study(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["data.csv", "other_town.csv"]):
        houses(seed=seed).rename(columns={"old": "old_model"}).to_csv(name, index=False)
    study = plan_study(read_config(yaml.safe_load(text)), conda=False)
    assert {"simulate", "refine"} & {job.stage for job in study.planner.jobs.values()}


def test_the_rule_graph_and_its_study_have_every_stage(monkeypatch):
    monkeypatch.chdir(ROOT)
    config = read_config(yaml.safe_load((ROOT / "docs/every-rule/study.yaml").read_text()))
    planned = {job.stage for job in plan_study(config, conda=False).planner.jobs.values()}
    assert planned == ENVS.keys() - {"publish", "prune"}
    assert planned <= set(re.findall(r">(\w+)</text>", (ROOT / "docs/rulegraph.svg").read_text()))


def test_the_config_page_names_exactly_the_schema_s_keys_and_every_kind():
    page, whole = (ROOT / "docs" / "config.md").read_text(), schema()
    sections = [whole, *whole["$defs"].values()]
    keys = {key for section in sections for key in section["properties"]}
    kinds = {
        *FIGURES,
        *whole["$defs"]["Experiment"]["properties"]["population"]["discriminator"]["mapping"],
    }
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == keys | kinds


def test_the_outputs_page_names_every_file_and_column(quick):
    page = (ROOT / "docs" / "outputs.md").read_text()
    for path in quick.results.glob("tables/*"):
        assert f"{path.name}`" in page
    for name in ("measurements", "bounds", "claims", "slopes"):
        columns = {re.sub(r"_se$", "", column) for column in quick.table(name)}
        assert not [column for column in columns if f"`{column}`" not in page]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+\.\w+)", page.read_text())
    assert not [link for link in links if not (page.parent / link).exists()]


def test_init_overwrites_nothing_and_writes_nothing_for_a_bad_table(tmp_path):
    houses().to_csv(tmp_path / "data.csv", index=False)

    def init(*arguments):
        command = [BIN / "htl-stability", "init", "data.csv", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    unknown = init("--target", "prise")
    assert unknown.returncode != 0
    assert "'price'" in unknown.stderr
    assert not (tmp_path / "config.yaml").exists()
    (tmp_path / "config.yaml").write_text("mine")
    assert "config.yaml exists" in init("--target", "price").stderr
    assert (tmp_path / "config.yaml").read_text() == "mine"
