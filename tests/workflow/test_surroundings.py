"""The workflow inside a paper's own, on other machines, and as the terminal shows it."""

import os
import pty
import re
import resource
import shutil
import subprocess
import termios

import pytest
import yaml
from htl_stability.cli.command import snakemake_arguments
from htl_stability.config.reading import file_problems
from htl_stability.errors import InputError
from project import BIN, ROOT, Project, differing, require

TINY = {
    "replicates": 20,
    "style": {"dpi": 50},
    "experiments": {"tiny": {"population": {"kind": "linear", "points": 9}, "m": 4, "lambda": 1}},
}
MEASUREMENTS = "results/tables/measurements.csv"


def test_the_manual_s_module_stays_fresh_whatever_the_dates(small, tmp_path):
    paper = Project(tmp_path / "paper")
    shutil.copytree(small.results, paper.results)
    small.copy(paper.folder / "htl-stability", without=["results", ".snakemake"])
    shutil.copy(small.folder / "data.csv", paper.folder)
    page = (ROOT / "docs" / "running.md").read_text()
    snakefile = re.search(r"```snakemake\n(.*?)```", page, re.S)[1]
    (paper.results / "figures" / "sketch.pdf").touch()  # the paper's own, among ours
    own = "rule sketch:\n    input: 'results/figures/sketch.pdf'\n"
    (paper.folder / "Snakefile").write_text(snakefile + own)
    (paper.results / "figures" / "first.pdf").unlink()

    def snakemake(*options):
        targets = MEASUREMENTS, "results/figures/first.pdf", "sketch"
        command = [BIN / "snakemake", *targets, "--cores", "2", *options]
        done = subprocess.run(command, cwd=paper.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-4000:]
        return done.stdout

    def run(config):
        (paper.folder / "study.yaml").write_text(yaml.safe_dump(config))
        for path in paper.results.glob("[!.]*/*"):  # newer than anything that the run can make
            os.utime(path, (4e9, 4e9))
        snakemake()
        return set(paper.table("measurements")["experiment"])

    fewer = small.config | {"experiments": {"made": small.config["experiments"]["made"]}}
    assert run(fewer) == {"made"}
    assert "Nothing to be done" in snakemake("--dry-run")
    assert run(small.config) == {"made", "own"}


def test_a_mistyped_figure_or_witness_gets_the_nearest_name(quick, tmp_path):
    project, config = quick.copy(tmp_path / "project"), "config/quick.yaml"
    for wrong, right in [
        ("figures/against_n.pdf", "against_m"),
        ("witnesses/sharp.gama.yaml", "sharp.gamma.yaml"),
    ]:
        outcome = project.attempt(f"results/{wrong}", config=config, quiet=True)
        assert outcome.code != 0
        assert re.search(rf"did you mean \S*{right}\?", outcome.text)
        assert "Traceback" not in outcome.text
    shutil.rmtree(project.results / "witnesses")
    project.run("results/witnesses/sharp.gamma.yaml", "--no-hooks", config=config)
    assert differing(project.published(), quick.published()) == []


def test_a_notebook_s_backend_latin_1_and_no_home_change_nothing(small, tmp_path):
    require(shutil.which("localedef"), "localedef")
    subprocess.run(
        ["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "en_US.ISO-8859-1"], check=True
    )
    project = small.copy(tmp_path / "project", without=[".snakemake", "results"])
    project.env = {
        name: value for name, value in project.env.items() if not name.startswith("XDG_")
    }
    project.env |= {"LOCPATH": str(tmp_path), "LC_ALL": "en_US.ISO-8859-1"}
    project.env |= {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    project.env["HOME"] = str(project.folder / "data.csv" / "home")  # not even root can write there

    def call(*arguments):
        options = {"cwd": project.folder, "env": project.env, "capture_output": True}
        done = subprocess.run([BIN / "htl-stability", *arguments], **options)
        assert b"Traceback" not in done.stderr, done.stderr.decode("latin-1")[-4000:]
        return done.returncode

    assert call("init", "data.csv", "--target", "price", "--output", "unused.yaml") == 0
    assert call("--configfile", "study.yaml") == 0
    assert set(differing(project.published(), small.published())) == set()


def test_a_job_whose_executor_exports_nothing_still_finds_its_run(tmp_path):
    project = Project.create(tmp_path / "project", TINY)
    submit = "env --ignore-environment sh >/dev/null"
    generic = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", f"echo 1; {submit}"]
    project.run(MEASUREMENTS, *generic, "--jobs", "2", "--seconds-between-status-checks", "1")
    assert len(project.table("measurements")) == 2


def test_a_log_is_short_and_ends_with_where_to_start(quick):
    lines = (quick.folder / "printed.txt").read_text().splitlines()
    assert len(lines) <= 40
    assert lines[-1] == "Start with results/report.html"


def test_a_terminal_shows_one_bar_and_a_failure_its_cause_and_log(small, tmp_path):
    project = small.copy(tmp_path / "project")
    project.edit(
        "scripts/htl_stability/stages/compose.py", "-> Members:\n", "-> Members:\n    1 / 0\n"
    )
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    assert project.start(quiet=True, stdout=terminal).wait() != 0
    os.close(terminal)
    shown = os.read(screen, 10**6).decode()
    assert re.search(r"\r +0%\|.*left", shown)
    assert "ZeroDivisionError" in shown
    assert re.search(r"results/.cache/compose/\S+\.log", shown)
    assert "Start with" not in shown


def test_a_repeated_option_is_never_lost():
    typed = "--profile slurm --profile site -C seed=1 -n --config=delta=0.1 --set-threads a=2"
    words = " ".join(snakemake_arguments([*typed.split(), "--set-threads", "b=3"]))
    assert re.search(r"--profile \S+/profiles/slurm --profile site", words)
    assert words.endswith("-C seed=1 delta=0.1 -n --set-threads a=2 b=3")
    both = snakemake_arguments(["--configfile", "quick.yaml", "--configfile", "paper.yaml"])
    assert [word.rpartition("/")[2] for word in both[1:3]] == ["quick.yaml", "paper.yaml"]


def laughs(open_, item, close):
    lines = [f"a0: &a0 {open_}{', '.join(item.format(n, 1) for n in range(10))}{close}"]
    for level in range(1, 12):
        items = ", ".join(item.format(n, f"*a{level - 1}") for n in range(10))
        lines.append(f"a{level}: &a{level} {open_}{items}{close}")
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (laughs("[", "{1}", "]"), "with aliases written out"),
        (laughs("{", "k{0}: {1}", "}"), "with aliases written out"),
        ("experiments: &e\n  t: *e\n", r"line 2: \*e refers to the section that holds it"),
        ("seed: " + "[" * 50_000 + "]" * 50_000, "nest more than 20 deep"),
    ],
    ids=["lists", "sections", "circular", "deep"],
)
def test_an_endless_config_is_refused_under_a_cap_on_memory_and_time(text, cause, tmp_path):
    (tmp_path / "config.yaml").write_text(text)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    done = subprocess.run(
        [BIN / "htl-stability"], cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True
    )
    assert re.search(cause, done.stderr)
    assert "Traceback" not in done.stderr
    with pytest.raises(InputError, match=cause):
        file_problems(tmp_path / "config.yaml")


@pytest.mark.parametrize(
    ("version", "said"), [((3, 15), "do not support"), ((3, 14), "pip failed")]
)
def test_make_says_in_one_line_which_python_to_set(version, said, tmp_path):
    """A Python that reports this version, and a lock that pip cannot install."""
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "requirements.lock").write_text("./absent.tar.gz\n")
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nif '-c' in sys.orig_argv[:2]:\n    sys.version_info = {version}\n"
    )
    command, env = ["make", "figures", f"PYTHON={BIN / 'python'}"], {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True
    )
    (line,) = [line for line in done.stderr.splitlines() if not line.startswith("make")]
    assert said in line
    assert "Set PYTHON" in line
