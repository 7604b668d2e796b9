"""A session as a Label Studio project, a query as a task, and an annotation as an answer."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from halfwise.app.schemas.labels import Query
from halfwise.app.schemas.sessions import Session

# Nothing that a user wrote is in here. Label Studio fills in each $name once, and shows it as plain text.
LABEL_CONFIG = """<View idAttr="{mark}">
  <Text name="item" value="$item" valueType="text"/>
  <Choices name="label" toName="item" choice="single-radio" showInline="true" required="true">
    <Choice value="$negative" alias="negative"/>
    <Choice value="$positive" alias="positive"/>
  </Choices>
</View>"""
_LABELS = {"negative": -1, "positive": 1}
TITLE_LENGTH = 50
NOBODY = 0  # stands for every account that was deleted


class Project(BaseModel):
    id: int
    created_at: datetime
    description: str | None = None
    label_config: str | None = None


class Annotation(BaseModel):
    id: int
    completed_by: int | None
    updated_at: datetime
    was_cancelled: bool
    result: Any

    @property
    def label(self) -> int | None:
        """None for a skip, and for anything else that is not one of our two choices."""
        for part in self.result if isinstance(self.result, list) and not self.was_cancelled else ():
            match part:
                case {"from_name": "label", "value": {"choices": [str(choice)]}}:
                    return _LABELS.get(choice)
        return None


class Task(BaseModel):
    id: int
    data: dict[str, Any]
    overlap: int  # how many people it goes to
    updated_at: datetime
    annotations: list[Annotation]

    @property
    def is_ours(self) -> bool:
        return all(isinstance(self.data.get(key), str) for key in ("item_id", "query_id"))

    @property
    def item_id(self) -> str:
        return str(self.data["item_id"])

    @property
    def query_id(self) -> str:
        """Of the latest query about its item."""
        return str(self.data["query_id"])

    @property
    def last_words(self) -> dict[int, Annotation]:
        """By user: their latest answer or, if they gave none, their latest skip."""
        ordered = sorted(
            self.annotations, key=lambda each: (each.label is not None, each.updated_at, each.id)
        )
        return {each.completed_by or NOBODY: each for each in ordered}

    @property
    def is_open(self) -> bool:
        return len(self.last_words) < self.overlap


def mark_of(session_id: str) -> str:
    """What a session's project is found by."""
    return f"halfwise-{session_id}"


def new_project(session: Session) -> dict[str, Any]:
    return {
        "title": f"Halfwise {session.name or session.id}"[:TITLE_LENGTH],
        "description": f"Its tasks come from {mark_of(session.id)}.",
        "label_config": LABEL_CONFIG.format(mark=mark_of(session.id)),
        "sampling": "Sequential sampling",
        "skip_queue": "IGNORE_SKIPPED",  # Halfwise decides whether someone else should see the item.
        "enable_empty_annotation": False,
        "show_collab_predictions": False,
    }


def task_data(query: Query, classes: tuple[str, str]) -> dict[str, str]:
    lines = "\n".join(f"{name}: {'' if cell is None else cell}" for name, cell in query.data.items())
    return {
        "item": lines.replace("\0", "\ufffd"),  # which Postgres cannot store
        "negative": classes[0],
        "positive": classes[1],
        "item_id": query.item_id,
        "query_id": query.id,
    }
