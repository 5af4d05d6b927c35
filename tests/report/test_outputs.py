"""What a run leaves: tables, verdicts, figures, the report and the files for a manuscript."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from htl_stability import Population, bounds, simulate
from htl_stability.cache.storage import read_json
from htl_stability.estimates.confidence import student95
from htl_stability.estimates.slopes import fit_slopes, log_slope
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.report.formats import csv_bytes, estimate, exponent, number
from htl_stability.report.latex import latex
from htl_stability.theory.rates import RATES
from PIL import Image
from project import ROOT, Project, houses, require
from scipy import stats

FALSE_AS_PRINTED = {"claimed.pointwise", "erratum.lemma2_strict", "erratum.theorem1_large_lambda"}
HOSTILE = ['=1+1 <script>"$x_1$', "it's {a} \\b"]


def test_the_tables_hold_the_library_s_numbers(quick):
    data = Linear(points=500, dimension=5, spectrum=1, noise=0.5, source_error=0.5, seed=0).build()
    population = Population(data.x, data.y, data.source)
    clips = [population.residual_bound, np.inf]
    rows = quick.table("measurements").query("experiment == 'ordinary' and m == 80")
    (count,) = set(rows["replicates"])
    trials = simulate(
        population, m=80, lambdas=[0.01, 0.1, 1], clips=clips, replicates=count, seed=2013
    )
    for name, values in (vars(trials) | {"moment": (trials.risk - trials.loo_risk) ** 2}).items():
        np.testing.assert_allclose(rows[f"{name}_plain"], values.mean(axis=0).ravel(), rtol=1e-11)
        se = values.std(axis=0, ddof=1).ravel() / np.sqrt(count)
        np.testing.assert_allclose(rows[f"{name}_plain_se"], se, rtol=1e-9)
        assert (abs(rows[name] - rows[f"{name}_plain"]) < 4 * se).all()
    table = quick.table("bounds")
    for name, bound in bounds.BOUNDS.items():
        np.testing.assert_allclose(table[name], bound(bounds.Setting.of(table)), rtol=1e-13)
    assert (table["gamma_claimed"].isna() == (table["m"] * table["lambda"] < 1)).all()


def test_exact_rows_count_multisets_and_have_no_error(quick):
    rows = quick.table("measurements").query("experiment == 'tiny'")
    assert set(rows["replicates"]) == {20}
    assert (rows.filter(like="_se") == 0).all(axis=None)


def test_a_slope_is_the_fit_to_its_measurements(quick):
    where = "experiment == 'ordinary' and m == 80 and clip_rule == 'none'"
    cells = quick.table("measurements").query(where)
    (slope,) = quick.table("slopes").query(f"{where} and quantity == 'gamma'").to_dict("records")
    assert slope["slope"] == pytest.approx(
        np.polyfit(np.log(cells["lambda"]), np.log(cells["gamma"]), 1)[0]
    )
    assert slope["slope_low"] < slope["slope"] < slope["slope_high"]
    assert np.isnan(log_slope(np.array([1.0, 2.0]), np.array([0.0, 1.0])))


def test_a_slope_in_the_source_s_risk_holds_the_other_swept_settings_fixed():
    cells = pd.DataFrame(
        {"setting": f"dimension={d} noise={risk}", "source_risk": risk, "gamma": risk**d}
        for d in (1, 3)
        for risk in (0.1, 0.4)
    ).assign(m=5, clip_rule="none", moment=1.0, gamma_se=0, moment_se=0, **{"lambda": 0.1})
    cells = cells.assign(gamma_unresolved=False, moment_unresolved=False)
    cells = cells.assign(**{prefix + name: 1.0 for prefix in ("", "rate_") for name in RATES})
    jackknife = {f"{name}_jackknife": cells[[name]].to_numpy() for name in ("gamma", "moment")}
    slopes = fit_slopes(cells, ["dimension", "noise"], jackknife).query("quantity == 'gamma'")
    assert dict(zip(slopes["setting"], slopes["slope"], strict=True)) == pytest.approx(
        {"dimension=1": 1, "dimension=3": 3}
    )


@pytest.mark.parametrize("count", [2, 3, 4, 5, 11, 64, 5000])
def test_intervals_widen_for_few_replicates(count):
    assert student95(count) == pytest.approx(stats.t.ppf(0.975, count - 1), rel=0.01)


def test_just_the_three_statements_that_are_false_as_printed_are_refuted(quick):
    claims = quick.table("claims")
    assert set(claims.query("verdict == 'refuted'")["id"]) == FALSE_AS_PRINTED
    assert set(claims["verdict"]) == {"refuted", "consistent"}
    assert claims["witness"].notna().all()


def test_a_saved_witness_reruns_to_its_ratio(quick, tmp_path):
    project = quick.copy(tmp_path / "project")
    claim = project.table("claims").set_index("id").loc["sharp.gamma"]
    tables = "results/reruns/sharp.gamma/tables"
    project.run(f"{tables}/claims.csv", config=f"results/{claim['witness_config']}")
    again = pd.read_csv(project.folder / tables / "claims.csv").set_index("id").loc["sharp.gamma"]
    assert again["exact_ratio"] == pytest.approx(claim["search_ratio"], rel=1e-9)
    assert project.table("claims").equals(quick.table("claims"))


def test_the_report_is_one_page_that_needs_nothing_else(quick):
    page = (quick.results / "report.html").read_text()
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert page.count("<img") == len(list(quick.results.glob("figures/*.png")))
    sections = ["findings", "symbols", "figures", "tasks", "verdicts", "appendix", "provenance"]
    assert re.findall(r'<h2 id="(\w+)"', page) == sections
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))
    slope = pd.read_csv(quick.results / "figures" / "against_m.csv").iloc[0]
    numbers = (quick.results / "tables" / "numbers.tex").read_text()
    assert f"gamma_slope}}{{{latex(exponent(slope['slope'], slope['slope_se']))}}}" in numbers
    assert not re.search(r"\bnan\b", re.sub(r'src=".*?"', "", page))


def test_the_report_opens_with_the_summary_and_closes_its_overviews(quick):
    page = (quick.results / "report.html").read_text()
    opening, appendix = (
        page.split('<h2 id="findings"')[0],
        page.split('<details id="overviews">')[1],
    )
    assert re.findall(r'id="figure-(\w+)"', opening) == ["00_summary"]
    assert appendix.count('id="figure-overview_') == page.count('id="figure-overview_') == 3
    assert "sphere" not in re.sub(r'src=".*?"', "", page)


def test_snakemake_s_own_report_has_the_captions(quick, tmp_path):
    project = quick.copy(tmp_path / "project")
    project.run("--report", "snakemake.html", config="config/quick.yaml")
    assert "All three theories give the exponent" in (project.folder / "snakemake.html").read_text()


@pytest.fixture(scope="module")
def edges(once):
    """The default study's figures, the manual's conjecture, and tables at the edges."""

    def make(folder):
        config = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
        small = {"kind": "linear", "points": 60, "dimension": 3, "noise": [0.1, 0.4, 1]}
        pair = {"m": [2, 30], "lambda": [0.01, 1]}
        stand_ins = ["swept", "plain", "perfect", "small_wide"]
        figures = {
            name: {"kind": figure["kind"], "experiments": stand_ins[: len(figure["experiments"])]}
            for name, figure in config["figures"].items()
        }

        def table(path, **more):
            return {"population": {"kind": "table", "path": path, "target": HOSTILE[0]} | more}

        experiments = {
            "swept": {"population": small, "title": HOSTILE[0], **pair},
            "plain": {
                "population": {"kind": "rare_errors", "probability": 1e-6, "use_source": False},
                **pair,
            },
            "perfect": table("it's $(a).csv", source="copy", features=["area"]) | pair,
            "huge": table("it's $(a).csv", ignore="copy") | {"m": 2, "lambda": 0.1, "clip": 1e3},
            "small_wide": table("wide.csv", source=HOSTILE[1]) | pair,
        }
        study = {"replicates": 50, "experiments": experiments, "figures": figures}
        study |= {"style": {"column_width": 3, "dpi": 60, "formats": ["svg"]}}
        project = Project.create(
            folder,
            study | {"conjectures": "conjectures.py", "search": {"m": 2, "evaluations": 300}},
        )
        page = (ROOT / "docs" / "claims.md").read_text()
        (folder / "conjectures.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
        big = houses().rename(columns={"price": HOSTILE[0], "age": HOSTILE[1]})
        big[HOSTILE[0]] += 1e9
        big.assign(copy=big[HOSTILE[0]]).to_csv(folder / "it's $(a).csv", index=False)
        wide = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 22))).add_prefix("x")
        wide[HOSTILE] = 1e-9 * np.random.default_rng(1).normal(size=(8, 2))
        wide.to_csv(folder / "wide.csv", index=False)
        project.run()

    return Project(once("edges", make))


@pytest.mark.xdist_group("edges")
class TestEdges:
    def test_no_job_warns_and_only_false_statements_are_refuted(self, edges):
        assert not [
            log.read_text() for log in edges.results.glob(".cache/*/*.log") if log.stat().st_size
        ]
        refuted = set(edges.table("claims").query("verdict == 'refuted'")["id"])
        assert refuted == FALSE_AS_PRINTED | {"conjecture.no_lambda"}
        assert np.isfinite(edges.table("claims")["worst_ratio"]).all()

    def test_the_report_claims_no_transfer_without_a_source_and_prints_no_missing_number(
        self, edges
    ):
        page = (edges.results / "report.html").read_text()
        assert "nothing is transferred" in page
        assert "not defined" not in page

    def test_a_perfect_source_has_no_risk_and_a_narrow_clip_no_bound_on_v(self, edges):
        cells = edges.table("measurements").join(edges.table("bounds").filter(like="moment_"))
        assert np.isfinite(cells[["risk", "gamma", "moment", "moment_se"]]).all(axis=None)
        perfect = cells.query("experiment == 'perfect'")
        assert (perfect[["risk", "gamma", "moment", "moment_sharp"]] == 0).all(axis=None)
        (huge,) = cells.query("experiment == 'huge'").to_dict("records")
        assert huge["risk"] == pytest.approx((1e9 - 1e3) ** 2, rel=1e-5)
        assert np.isnan([huge["moment_corrected"], huge["moment_sharp"]]).all()
        assert (cells.query("experiment == 'small_wide'")["risk"].between(1e-21, 1e-16)).all()

    def test_a_conjecture_gets_a_column_a_curve_and_a_witness(self, edges):
        assert edges.table("bounds")["gamma_no_lambda"].notna().any()
        assert "no_lambda" in set(
            pd.read_csv(edges.results / "figures" / "01_against_m.csv")["series"]
        )
        assert (edges.results / "witnesses" / "conjecture.no_lambda.yaml").exists()

    def test_a_column_s_name_stays_text(self, edges):
        assert f"'{HOSTILE[0]}" in set(edges.table("columns")["column"])
        page = (edges.results / "report.html").read_text()
        assert "&lt;script&gt;" in page
        assert "<script" not in page

    def test_figures_have_the_paper_s_widths_and_embedded_fonts(self, edges):
        for picture in edges.results.glob("figures/*.png"):
            assert Image.open(picture).width in (3 * 60, 6.25 * 60)
            pdf = picture.with_suffix(".pdf").read_bytes()
            assert b"/FontFile2" in pdf
            assert b"/Type3" not in pdf
            assert picture.with_suffix(".svg").exists()

    def test_every_released_key_is_still_defined(self, edges):
        released = (ROOT / "tests" / "report" / "released_keys.txt").read_text().split()
        wanted = {re.sub(r"^overview_\w+", "overview_swept", key) for key in released}
        assert not wanted - set(keys(edges))

    def test_a_caption_is_one_sentence_and_about_sixty_words_more(self, edges):
        for bundle in edges.results.glob(".cache/draw/*.zip"):
            drawn = read_json(bundle, "drawn")
            assert re.fullmatch(r"((?!\. ).)+\.", drawn["point"]), drawn["point"]
            assert len(re.findall(r"\S*\w\S*", drawn["text"])) <= 65

    def test_the_example_manuscript_compiles_with_no_overfull_box(self, edges, tmp_path):
        log = typeset(edges, tmp_path, (ROOT / "manuscript" / "paper.tex").read_text())
        assert not re.findall(r"^(?:!|Overfull|Missing character).*|.*too large.*", log, re.M)

    def test_latex_prints_every_number_and_caption_and_stops_at_an_unknown_one(
        self, edges, tmp_path
    ):
        def errors(body):
            start = r"\documentclass{article}\input{results/tables/numbers}"
            start += r"\input{results/tables/captions}\begin{document}"
            log = typeset(edges, tmp_path, f"{start}\n{body}\n\\end{{document}}")
            return re.findall(r"^(?:!|Missing character).*", log, re.M)

        body = [rf"\htl{{{key}}}" for key in keys(edges)]
        for name in (picture.stem for picture in edges.results.glob("figures/*.png")):
            body += [rf"\htl{part}{{{name}}}\par" for part in ("caption", "table", "conditions")]
        assert not errors("\n".join([*body, latex(HOSTILE)]))
        assert len(errors(r"\htl{no_such/number} \htlcaption{no_such}")) == 2


def keys(project):
    numbers = (project.results / "tables" / "numbers.tex").read_text()
    return re.findall(r"^\\htldefine\{(.*?)\}", numbers, re.M)


def typeset(project, folder, text):
    """The log of pdflatex on this text, run beside the project's results."""
    require(shutil.which("pdflatex"), "pdflatex")
    (folder / "paper.tex").write_text(text)
    command = ["pdflatex", "-interaction=batchmode", "-draftmode", f"-output-directory={folder}"]
    subprocess.run([*command, folder / "paper.tex"], cwd=project.folder, capture_output=True)
    return (folder / "paper.log").read_text(errors="replace")


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (-0.46426, 0.0103, "−0.464 ± 0.010"),
        (12345.6, 240, "12,350 ± 240"),
        (3.14159e-7, 2e-9, "(3.142 ± 0.020)×10⁻⁷"),
        (2.5e18, 0, "2.5×10¹⁸"),
        (np.nan, np.nan, "–"),
    ],
)
def test_an_estimate_is_printed_to_the_digits_its_error_supports(value, error, text):
    assert estimate(value, error) == text


def test_numbers_stay_numbers_and_formulas_do_not():
    assert (
        csv_bytes(pd.DataFrame({"a": ["=A1", "b"], "n": [-1.5, 2]})) == b"a,n\n'=A1,-1.5\nb,2.0\n"
    )
    assert [number(v) for v in (1234.5, 0.00123, -np.inf)] == ["1,230", "0.00123", "−∞"]
