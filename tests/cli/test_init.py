"""`htl-stability init` makes a first config for a table, or offers a command that does."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from htl_stability.cli.starter import init
from htl_stability.config.reading import read_config
from htl_stability.data.user_table import load_table
from htl_stability.errors import InputError


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=[*"xfgy"])


def written():
    """The population of the config that `init` wrote, and the table as it reads it."""
    config = read_config(yaml.safe_load(Path("config.yaml").read_text(encoding="utf-8")))
    (experiment,) = config.experiments.values()
    return experiment.population, load_table(experiment.population.model_dump()).task


def refused(*arguments):
    """The lines of faults, and the arguments of each command that is offered."""
    with pytest.raises(InputError) as refusal:
        init(arguments)
    faults, _, commands = str(refusal.value).split("\n\n")
    return faults.splitlines(), [shlex.split(line)[2:] for line in commands.splitlines()]


def test_identifiers_are_ignored_with_a_reason_and_one_that_repeats_is_the_group(frame, capsys):
    rows = np.arange(60)
    frame.assign(
        **{"full name: #1": [f"Person {i % 59}" for i in rows]},
        patient_id=100 + rows // 4,
        site_id=rows % 3,
        visits=rows % 12,
    ).to_csv("t.csv", index=False)
    frame.assign(site_id=1, visits=2).to_csv("new.csv", index=False)
    init(shlex.split("t.csv --target y --source f --source g --predict new.csv"))
    population, task = written()
    assert (population.ignore, population.group) == (["full name: #1", "patient_id"], "patient_id")
    assert (task.feature_names, task.source_names) == (["x", "site_id", "visits"], ["f", "g"])
    assert population.predict == "new.csv"
    for text in (Path("config.yaml").read_text(encoding="utf-8"), capsys.readouterr().out):
        assert "text with 59 different values in 60 rows" in text


def test_an_identifier_that_is_asked_for_stays(frame):
    frame.assign(subject=np.arange(60) // 4).to_csv("t.csv", index=False)
    init(shlex.split("t.csv --target y --categorical subject"))
    population, task = written()
    assert (population.group, task.features.shape[1]) == (None, 3 + 15)


def test_one_refusal_uncovers_every_fault_and_its_command_works(frame):
    frame = frame.assign(größe=["red", "Red", "blue"] * 20, name=[f"n{i}" for i in range(60)])
    frame["-it's"] = ["ask", *frame["x"][1:]]
    frame.to_csv("my table.csv", index=False, encoding="cp1252")
    faults, (command,) = refused("my table.csv", "--target", "yy", "--source", "f")
    for fault, cause in zip(faults, ["`encoding`", "'yy'", "'größe'", "it's"], strict=True):
        assert cause in fault
    assert not Path("config.yaml").exists()
    init(command)
    assert written()[0].ignore == ["-it's", "name"]


def test_where_only_the_user_can_know_each_choice_has_its_command(frame):
    frame.assign(day=["01/02/1970", "01/03/1970"] * 30).to_csv("t.csv", index=False)
    _, commands = refused("t.csv", "--target", "y")
    assert [command[-2:] for command in commands] == [["--date-order", o] for o in ("dmy", "mdy")]
    init(commands[1])
    assert written()[1].dates[:2].tolist() == [1, 2]


def test_a_fault_that_no_option_mends_ends_with_the_same_command(frame):
    frame.assign(f=frame["f"].shift()).to_csv("t.csv", index=False)
    arguments = ["t.csv", "--target", "y", "--source", "f"]
    (fault,), commands = refused(*arguments)
    assert "row 2, column 'f'" in fault
    assert commands == [arguments]
