import re

import numpy as np
import polars as pl
import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from halfwise.app.cli.main import app
from halfwise.core.errors import InvalidInput

SMALL = "--dimension 3 --eta 0.1 --epsilon 0.05"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def simulate(arguments):
    """The output, and the table's cells by the name of their row."""
    result = CliRunner().invoke(app, ["simulate", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    rows = (re.split(r"\s{2,}", line.strip()) for line in result.stdout.splitlines())
    return result.stdout, {name: cells for name, *cells in rows}


def write_file(rows=400, threshold=0.0):
    x = np.random.default_rng(0).standard_normal((rows, 2))
    y = np.where(x[:, 0] + x[:, 1] > threshold, "yes", "no")
    pl.DataFrame({"a": x[:, 0], "b": x[:, 1], "colour": np.resize(["red", "blue"], rows), "y": y}).write_csv(
        "rows.csv"
    )


def test_a_stream_is_shown_beside_passive_learning_and_the_limit(folder):
    _, table = simulate(f"{SMALL} --seeds 3 --labels 200")
    assert table["ogd"][2] == table["adaptive"][2] == "3 of 3"
    assert int(table["ogd"][0]) < 200 == int(table["adaptive"][0]) == int(table["passive ERM"][0])
    assert table["information limit"] == ["10"]
    assert (folder / "halfwise-simulation.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "noise",
    [
        "massart --pattern quadrant",
        "tsybakov --alpha 0.9 --pattern elsewhere",
        "geometric_tsybakov --alpha 0.75 --scale 2",
        "class_conditional --rho-positive 0.2 --rho-negative 0.05",
        "instance_dependent --rho 0.3",
    ],
)
def test_every_noise_model_can_be_named(noise):
    output, table = simulate(f"--learner ogd --dimension 2 --seeds 2 --plot curve.svg --noise {noise}")
    assert noise.split()[0] in output
    assert table["ogd"][2] == "2 of 2"
    assert "limit without noise" in table


def test_a_server_runs_both_learners_and_keeps_no_session(plain_server):
    with plain_server.client() as client:
        before = len(client.sessions())
        _, table = simulate(f"{SMALL} --seeds 1 --labels 100 --url {plain_server.url}")
        assert len(client.sessions()) == before
    assert table["ogd"][2] == table["adaptive"][2] == "1 of 1"


def test_a_file_is_compared_with_the_peers(folder):
    write_file()
    _, table = simulate(
        "rows.csv --label-column y --eta 0 --seeds 1 --labels 40 --learner adaptive --learner ogd"
    )
    assert table["mean error at"][-2:] == ["40", "adaptive saves"]
    for name in "adaptive", "ogd", "random-lr", "margin-lr", "margin-lr-0.1", "margin-svm":
        assert float(table[name][2].removesuffix("%")) < 25
    assert (folder / "halfwise-simulation.png").exists()


def test_a_rare_class_is_judged_by_balanced_error():
    write_file(threshold=2.2)
    assert "balanced error" in simulate("rows.csv --label-column y --seeds 1 --labels 5")[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--eta 0.5", "below 0.5"),
        ("--alpha 0.8", "alpha"),
        ("--noise tsybakov --alpha 0.4", "above 0.5"),
        ("--noise instance_dependent --rho 0.7", "adaptive"),
        ("--eta 0.49999", "limit"),
        ("--learner adaptive --epsilon 0", "epsilon"),
        ("--dimension 0", "dimension"),
        ("--plot nowhere/curve.png", "no folder"),
        ("--plot curve.txt", "must end in"),
        ("--label-column y", "belong to a file"),
        ("rows.csv", "--label-column"),
        ("rows.csv --label-column y --dimension 3", "for a stream"),
        ("rows.csv --label-column z", "z"),
        ("rows.csv --label-column y", "needs 50"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    write_file(rows=30)
    with pytest.raises((InvalidInput, ValidationError), match=cause):
        simulate(arguments)
