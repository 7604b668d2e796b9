"""One session on a server."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from halfwise.app import limits
from halfwise.app.client.labelling import Labelling
from halfwise.app.schemas.access import IssuedLink, Link, Links
from halfwise.app.schemas.jobs import Curve, CurvePoint, Job
from halfwise.app.schemas.labels import Imported, Label, LabelPage
from halfwise.app.schemas.models import ModelDescription, Prediction, Predictions
from halfwise.app.schemas.picture import PoolPicture
from halfwise.app.schemas.pools import Item, Items
from halfwise.app.schemas.quality import Advice, Audit, Audits, Progress
from halfwise.app.schemas.sessions import Session
from halfwise.app.schemas.team import Annotator, Annotators, Suspect, Suspects
from halfwise.core.errors import InvalidInput

_CHARACTERS_IN_REQUEST = 2_000_000


class RemoteSession(Labelling):
    """The labelling loop, and all else that a session's owner can do."""

    def change(self, **fields: Any) -> Session:
        """Set `name`, `budget` or `lease_seconds`."""
        return self._connection.call(Session, "PATCH", self._path, json=fields)

    def delete(self) -> None:
        self._connection.delete(self._path)

    # A head start

    def import_labels(self, source: "str | Path | RemoteSession", *, trusted: bool = False) -> Imported:
        """From a file with the columns `id`, `label` and perhaps `annotator`, or from another session."""
        path, data = f"{self._path}/imports", {"trusted": trusted}
        if isinstance(source, RemoteSession):
            return self._connection.call(Imported, "POST", path, data={**data, "from_session": source.id})
        with Path(source).open("rb") as file:
            return self._connection.call(Imported, "POST", path, data=data, files={"file": file})

    def search(self, words: str | None = None, *, like: str | None = None, limit: int = 20) -> list[Item]:
        """Items that hold these words, or that resemble the item `like`."""
        params = {"words": words, "like": like, "limit": limit}
        return self._connection.call(Items, "GET", f"{self._path}/items", params=params).items

    def simulate(self, labels: int, noise: Mapping[str, Any] | None = None) -> list[CurvePoint]:
        """Let a simulated oracle on the server answer this many queries. Gives the learning curve."""
        body = {"labels": labels} | ({"noise": noise} if noise else {})
        job = self._connection.create(Job, f"{self._path}/simulations", json=body)
        while job.status in ("queued", "running"):
            time.sleep(0.25)
            job = self._connection.call(Job, "GET", f"/jobs/{job.id}")
        if job.status == "failed":
            raise InvalidInput(job.error)
        return self._connection.call(Curve, "GET", f"{self._path}/simulations").curve

    # The team

    def labels(self, annotator: str | None = None) -> list[Label]:
        """Every label that stands, oldest first."""
        labels: list[Label] = []
        while True:
            params = {"annotator": annotator, "limit": limits.PAGE_LENGTH, "offset": len(labels)}
            page = self._connection.call(LabelPage, "GET", f"{self._path}/labels", params=params)
            labels += page.labels
            if len(labels) >= page.total:
                return labels

    def annotators(self) -> list[Annotator]:
        return self._connection.call(Annotators, "GET", f"{self._path}/annotators").annotators

    def exclude(self, annotator: str, *, excluded: bool = True) -> None:
        self._connection.send(
            "PATCH", f"{self._path}/annotators", json={"name": annotator, "excluded": excluded}
        )

    def suspects(self, limit: int = 20) -> list[Suspect]:
        """The labels that are most likely wrong."""
        return self._connection.call(
            Suspects, "GET", f"{self._path}/suspects", params={"limit": limit}
        ).suspects

    def invite(self, annotator: str) -> IssuedLink:
        return self._connection.call(IssuedLink, "POST", f"{self._path}/links", json={"annotator": annotator})

    def links(self) -> list[Link]:
        return self._connection.call(Links, "GET", f"{self._path}/links").links

    def revoke(self, link_id: str) -> None:
        self._connection.delete(f"{self._path}/links/{link_id}")

    # Quality

    def advice(self) -> Advice:
        """Unlike `status().advice`, this waits while the advice is being worked out."""
        while (advice := self.status().advice).verdict == "pending":
            time.sleep(0.1)
        return advice

    def progress(self) -> Progress:
        return self._connection.call(Progress, "GET", f"{self._path}/progress")

    def begin_audit(self, size: int = 200, **terms: Any) -> Audit:
        """Its rows come among the next queries. `terms`: `answers_per_item`, `expert`, `share`, `name`."""
        return self._connection.create(Audit, f"{self._path}/audits", json={"size": size, **terms})

    def audit(self, audit_id: str) -> Audit:
        return self._connection.call(Audit, "GET", f"{self._path}/audits/{audit_id}")

    def audits(self) -> list[Audit]:
        """Newest first."""
        return self._connection.call(Audits, "GET", f"{self._path}/audits").audits

    def cancel_audit(self, audit_id: str) -> Audit:
        return self._connection.call(Audit, "POST", f"{self._path}/audits/{audit_id}/cancel")

    def save_report(self, path: str | Path) -> Path:
        """One HTML file for a colleague."""
        return self._connection.download(f"{self._path}/report", path)

    # Results

    def predict(self, rows: Sequence[Mapping[str, Any]]) -> list[Prediction]:
        longest = max((len(repr(row)) for row in rows), default=1)
        path, step = f"{self._path}/predict", max(_CHARACTERS_IN_REQUEST // max(longest, 100), 1)
        return [
            prediction
            for start in range(0, len(rows), step)
            for prediction in self._connection.call(
                Predictions, "POST", path, json={"rows": rows[start : start + step]}
            ).predictions
        ]

    def model(self) -> ModelDescription:
        return self._connection.call(ModelDescription, "GET", f"{self._path}/model")

    def picture(self) -> PoolPicture:
        """A sample of the items in two dimensions, with the boundary and the band."""
        return self._connection.call(PoolPicture, "GET", f"{self._path}/picture")

    def save_model(self, path: str | Path, *, audit_id: str | None = None) -> Path:
        """One file for `halfwise.load` and `halfwise predict`: the model of now, or that of an audit."""
        source = f"audits/{audit_id}/model" if audit_id else "model/file"
        return self._connection.download(f"{self._path}/{source}", path)

    def save_labels(self, path: str | Path) -> Path:
        """As Parquet if the name ends so, or else as CSV."""
        return self._connection.download(f"{self._path}/exports/labels", path, format=_format_of(path))

    def save_predictions(self, path: str | Path) -> Path:
        """Every row of the pool, with its prediction and its consensus label."""
        return self._connection.download(f"{self._path}/exports/predictions", path, format=_format_of(path))

    def backup(self, path: str | Path) -> Path:
        return self._connection.download(f"{self._path}/backup", path)


def _format_of(path: str | Path) -> str:
    return "parquet" if Path(path).suffix.lower() == ".parquet" else "csv"
