import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_lists_every_package():
    """Setuptools cannot find packages under several `package-dir` entries by itself."""
    found = [
        ".".join(["halfwise", *path.parent.relative_to(ROOT).parts])
        for folder in ("app", "core", "migrations")
        for path in (ROOT / folder).rglob("__init__.py")
    ]
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert listed == sorted(["halfwise", *found])


def test_the_package_and_its_command_load_nothing_heavy():
    code = "import sys, halfwise, halfwise.app.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) & {"numpy", "numba", "sqlalchemy", "polars", "fastapi", "pydantic"} == set()
