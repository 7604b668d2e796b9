import json

from typer.testing import CliRunner

from halfwise.app.cli.main import app
from halfwise.core.learners.ogd.settings import Massart
from halfwise.core.theory.planner import PlanRequest, plan


def run(arguments):
    return CliRunner().invoke(app, ["plan", *arguments.split()], catch_exceptions=False).stdout


def test_each_figure_comes_with_its_assumptions():
    output = run("--dimension 20 --eta 0.2 --epsilon 0.01")
    assert "ogd labels: 1,071" in output
    assert "information limit: 341" in output
    assert "worst case floor: 0.025" in output
    assert "- It is no floor under constant or class-conditional flips" in output


def test_a_figure_that_does_not_apply_says_why():
    assert "passive rate: none\n  This figure needs" in run("--noise tsybakov --alpha 0.8")


def test_the_defaults_are_the_planners():
    expected = plan(PlanRequest(dimension=20, noise=Massart(eta=0.2)))
    assert json.loads(run("--json")) == expected.model_dump(mode="json")
