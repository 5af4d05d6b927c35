import pytest
from htl_stability.data.user_table import load_table


@pytest.fixture
def settings_of(tmp_path, monkeypatch):
    """Save a table with target y, written with ¦ between its lines, and give its settings."""
    monkeypatch.chdir(tmp_path)

    def save(name, text):
        (tmp_path / name).write_text(text.replace("¦", "\n"), encoding="utf-8")
        return name

    def settings_of(text, second=None, new=None, **settings):
        if second:
            settings["source_table"] = {"path": save("s.csv", second), "model": "tree"}
        if new:
            settings["predict"] = save("new.csv", new)
        return {"path": save("t.csv", text), "target": "y"} | settings

    return settings_of


@pytest.fixture
def load(settings_of):
    return lambda *texts, **settings: load_table(settings_of(*texts, **settings))
