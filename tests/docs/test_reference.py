"""Nothing that a user can set or call is missing from the manual, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from halfwise.app.api.application import create_app
from halfwise.app.cli.main import app
from halfwise.app.client.client import Client
from halfwise.app.client.session import RemoteSession
from halfwise.app.schemas.sessions import NewSession
from halfwise.app.settings import ServerSettings

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(path.read_text() for path in PAGES.values())


def missing(names, text):
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w/-])", text)]


def commands(group=None, prefix="halfwise"):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield pytest.param(f"{prefix} {name}", command, id=name)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_and_option(name, command):
    pages = "\n".join(text for path in PAGES.values() if name in (text := path.read_text()))
    options = [each.opts[0] for each in command.params if each.opts[0].startswith("--")]
    assert missing([name, *options], pages) == []


def test_every_setting():
    names = [f"HALFWISE_{name.upper()}" for name in ServerSettings.model_fields]
    assert missing(names, PAGES["deploy.md"].read_text()) == []
    assert missing(NewSession.model_fields, PAGES["api.md"].read_text()) == []


def test_every_route():
    routes = [
        f"{method.upper()} {path.replace('/sessions/{session_id}/', '/')}"
        for path, methods in create_app().openapi()["paths"].items()
        for method in methods
    ]
    assert missing(routes, PAGES["api.md"].read_text()) == []


def test_every_method_of_the_client():
    methods = [name for kind in (Client, RemoteSession) for name in dir(kind) if not name.startswith("_")]
    assert missing(methods, PAGES["python.md"].read_text()) == []


def test_every_page_is_listed_and_every_benchmark_has_its_figures():
    pages = [f"docs/{name}" for name in PAGES if name != "README.md"]
    assert missing(pages, PAGES["README.md"].read_text()) == []
    runnable = [path for path in (ROOT / "benchmarks").glob("*.py") if '"__main__"' in path.read_text()]
    assert missing([f"benchmarks.{path.stem}" for path in runnable], MANUAL) == []


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], target
