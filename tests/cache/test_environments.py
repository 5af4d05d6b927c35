"""Digests follow every import, and each environment holds just what its stages import."""

import ast
import re
import shutil
import subprocess
import sys
from importlib.util import resolve_name

import pytest
import yaml
from htl_stability.cache.fingerprint import LAUNCHER, PACKAGE, import_closure, source_file
from htl_stability.config.populations import SYNTHETIC
from project import ENVS, ROOT

CHOSEN_BY_CONFIG = {
    "populate": [
        *(f"populations.synthetic.{kind}" for kind in SYNTHETIC),
        "data.bundled",
        "data.user_table",
    ],
    "draw": [f"report.figures.{path.stem}" for path in PACKAGE.glob("report/figures/[!_]*.py")],
}
CONDA_NAMES = {
    "sklearn": ["scikit-learn"],
    "matplotlib": ["matplotlib-base"],
    "pyarrow": ["pyarrow-core", "libparquet"],
    "python_calamine": ["python-calamine"],
}


def imports(module):
    if module == "htl_stability":  # it loads a public name only when that is asked for
        return
    is_package = source_file(module).name == "__init__.py"
    package = module if is_package else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(source_file(module).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (origin, *(f"{origin}.{alias.name}" for alias in node.names))


def closure(stage):
    roots = [f"stages.{stage}", *CHOSEN_BY_CONFIG.get(stage, [])]
    return import_closure([LAUNCHER, *(f"htl_stability.{root}" for root in roots)])


def dependencies(path):
    return [line.split("=") for line in yaml.safe_load(path.read_text())["dependencies"]]


@pytest.mark.parametrize("stage", ENVS)
def test_a_stage_s_digest_covers_every_module_it_imports(stage):
    covered = closure(stage)
    named = {name for module in covered for name in imports(module)}
    named |= {module.rpartition(".")[0] for module in covered}
    assert {n for n in named if n.startswith("htl_st") and source_file(n).is_file()} <= covered


@pytest.mark.parametrize("file", ["stages/launch.py", "stages/__init__.py", "__init__.py"])
def test_an_edit_to_the_launcher_or_to_a_package_s_own_file_changes_the_digest(file, tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=lambda *_: ["__pycache__"])
    script = (
        "from htl_stability.cache.fingerprint import code_digest\n"
        "print(code_digest('htl_stability.stages.simulate'))"
    )

    def digest():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    before = digest()
    (package / file).write_text((package / file).read_text() + "EDITED = True\n")
    assert digest() != before


def test_no_simulation_depends_on_bounds_figures_methods_or_another_stage():
    others = "|".join(f"(stages|params).{stage}$" for stage in ENVS if stage != "simulate")
    unrelated = f"bounds|rates|claims|figures|methods|selection|{others}"
    assert not [module for module in closure("simulate") if re.search(unrelated, module)]


def test_a_rule_runs_in_the_environment_that_its_digest_covers():
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    shown = re.findall(r"^rule ([a-z]+).*?\{ENVS\}/(\w+)\.yaml", rules, re.M | re.S)
    assert set(shown) == set(ENVS.items())
    assert rules.count("benchmark:") == rules.count("job.fresh_command")


@pytest.mark.parametrize("env", sorted(set(ENVS.values())))
def test_an_environment_asks_for_what_its_stages_import_and_no_more(env):
    modules = {m for stage in ENVS if ENVS[stage] == env for m in closure(stage)}
    tops = {name.split(".")[0] for module in modules for name in imports(module)}
    needed = tops - sys.stdlib_module_names - {"htl_stability"}
    direct = {name for name, _ in dependencies(ROOT / "envs" / "direct" / f"{env}.yaml")}
    assert direct == {"python"} | {n for top in needed for n in CONDA_NAMES.get(top, [top])}


@pytest.mark.parametrize("env", sorted(set(ENVS.values())))
def test_the_pins_are_whole_and_match_the_direct_ones_and_the_pip_lock(env):
    pinned = {
        name: version for name, version, _build in dependencies(ROOT / "envs" / f"{env}.yaml")
    }
    lock = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.M))
    for name, version in dependencies(ROOT / "envs" / "direct" / f"{env}.yaml"):
        assert pinned[name].startswith(version)
        if name not in ("python", "libparquet"):
            assert lock[name.removesuffix("-base").removesuffix("-core")] == pinned[name]
