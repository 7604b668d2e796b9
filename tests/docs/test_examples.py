"""The manual's examples run as they are written."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.support.server import clean_environment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def ask_someone(data):
    return 1 if ("great" in data["text"] if "text" in data else data["age"] > 45) else -1


@pytest.fixture
def in_a_users_folder(plain_server, tmp_path, monkeypatch):
    rng, rows = np.random.default_rng(0), 400
    age, good = rng.integers(20, 70, rows), rng.random(rows) < 0.5
    customers = {
        "id": [f"c{row}" for row in range(rows)],
        "age": age,
        "income": rng.normal(50_000, 12_000, rows).round(),
        "job": rng.choice(["clerk", "nurse", "pilot"], rows),
        "churned": np.where(age > 45, "yes", "no"),
    }
    words = ["screen", "cable", "battery", "parcel", "price", "manual", "colour", "sound", "case", "plug"]
    reviews = {
        "id": [f"r{row}" for row in range(rows)],
        "text": [
            f"I found it {'great' if liked else 'awful'}, with the {' and the '.join(rng.choice(words, 4))}."
            for liked in good
        ],
        "stars": rng.integers(1, 4, rows) + 2 * good,
        "verdict": np.where(np.arange(rows) < 20, np.where(good, "good", "bad"), ""),
    }
    pl.DataFrame(customers).write_csv(tmp_path / "customers.csv")
    pl.DataFrame(reviews).write_csv(tmp_path / "reviews.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HALFWISE_URL", plain_server.url)
    monkeypatch.setenv("HALFWISE_TEXT_MODEL", "tfidf")


@pytest.mark.usefixtures("in_a_users_folder")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name)
def test_python(page):
    names = {"ask_someone": ask_someone}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.usefixtures("in_a_users_folder")
def test_the_whole_job_with_curl(plain_server):
    script = blocks(ROOT / "docs/api.md", "sh")[0].replace("localhost:8000", plain_server.url)
    environment, ids = clean_environment() | {"NO_PROXY": "127.0.0.1"}, {}
    for line in script.splitlines():
        command = re.sub("POOL|SESSION|QUERY", lambda name: ids[name[0]], line) + " --silent --fail"
        reply = subprocess.run(command, shell=True, env=environment, capture_output=True, check=True).stdout
        if unknown := next((name for name in ("POOL", "SESSION", "QUERY") if name not in ids), None):
            made = json.loads(reply)
            ids[unknown] = made.get("query", made)["id"]
    assert Path("churn.halfwise").stat().st_size
