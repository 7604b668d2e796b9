"""The few calls of Label Studio's API that the bridge needs."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Any

import httpx

from halfwise.app.bridge.tasks import Annotation, Project, Task
from halfwise.app.loopback import is_loopback
from halfwise.core.errors import HalfwiseError, InvalidInput, NotFound, Unauthorized, Unavailable

PAGE = 200
_FIELDS = ",".join({**Task.model_fields, **Annotation.model_fields})  # One list serves both.


class Studio:
    """`token` is a personal access token, or a legacy one. No request is sent twice after it took effect."""

    def __init__(self, url: str, token: str) -> None:
        if not re.fullmatch(r"[\w.-]+", token, re.ASCII):  # Else an error about the header would show it.
            raise InvalidInput(
                "Set LABEL_STUDIO_API_KEY to the token on Label Studio's Account & Settings page."
            )
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w./~%-]*)?", url):
            raise InvalidInput("Give Label Studio's address as http://HOST:PORT, with no password or query.")
        self.url, self._token = url.rstrip("/"), token
        self._expires = token.count(".") == 2  # A personal token only buys others, that last for minutes.
        self._http = httpx.Client(
            base_url=f"{self.url}/api",
            headers={} if self._expires else {"Authorization": f"Token {token}"},
            timeout=httpx.Timeout(120, connect=5),
            trust_env=not is_loopback(httpx.URL(url).host),
        )
        self._names: dict[int, str] = {}

    def close(self) -> None:
        self._http.close()

    def find_project(self, mark: str) -> Project | None:
        """The oldest with this mark in its description or its labelling config."""
        projects: list[Project] = []
        for page in count(1):
            found = self._call("GET", "/projects/", params={"page": page, "page_size": PAGE})
            projects += map(Project.model_validate, found["results"])
            if not found["next"]:
                break
        marked = (each for each in projects if mark in f"{each.description} {each.label_config}")
        return min(marked, key=lambda project: project.id, default=None)

    def create_project(self, fields: dict[str, Any]) -> Project:
        return Project.model_validate(self._call("POST", "/projects/", json=fields))

    def count_tasks(self, project: int) -> int:
        params = {"project": project, "page_size": 1, "include": "id"}
        return int(self._call("GET", "/tasks/", params=params)["total"])

    def tasks(self, project: int, since: datetime | None = None) -> Iterator[Task]:
        """All, or those that changed since then. Pages go by id, so that a deletion hides no other task."""
        recent = [_later("updated_at", "Datetime", since.strftime("%Y-%m-%dT%H:%M:%S.%fZ"))] if since else []
        params = {"project": project, "page_size": PAGE, "fields": "all", "include": _FIELDS}
        last = 0
        while True:
            filters = {"conjunction": "and", "items": [_later("id", "Number", last), *recent]}
            query = json.dumps({"filters": filters, "ordering": ["tasks:id"]})
            found = self._call("GET", "/tasks/", params={**params, "query": query, "resolve_uri": False})
            yield from map(Task.model_validate, found["tasks"])
            if not 0 < len(found["tasks"]) < found["total"]:
                return
            last = found["tasks"][-1]["id"]

    def add_tasks(self, project: int, data: Sequence[dict[str, str]]) -> None:
        self._call("POST", f"/projects/{project}/import", json=[{"data": each} for each in data])

    def change_task(self, task: int, **fields: Any) -> None:
        self._call("PATCH", f"/tasks/{task}/", json=fields)

    def name_of(self, user: int) -> str:
        if user not in self._names:
            try:
                self._names[user] = self._call("GET", f"/users/{user}/")["email"]
            except NotFound:  # They have left the organisation.
                self._names[user] = f"label-studio user {user}"
        return self._names[user]

    def _call(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._http.request(method, path, **options)
            if response.status_code == 401 and self._expires:
                access = self._read(self._http.post("/token/refresh/", json={"refresh": self._token}))
                self._http.headers["Authorization"] = f"Bearer {access['access']}"
                response = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            raise Unavailable(f"No answer from Label Studio at {self.url} ({error}).") from None
        return self._read(response)

    def _read(self, response: httpx.Response) -> Any:
        status = response.status_code
        if response.is_success and response.headers.get("content-type", "").startswith("application/json"):
            return response.json()
        # A proxy's page of errors may repeat the request, and so only the status is shown.
        what = f"Label Studio answered {status} to {response.request.method} {response.request.url.path}."
        if status in (401, 403):
            raise Unauthorized(f"{what} Check LABEL_STUDIO_API_KEY: a legacy token works only if enabled.")
        if status >= 500 or status == 429:
            raise Unavailable(what)
        hint = "Its log has the cause." if status == 400 else f"Is {self.url} its address?"
        raise (NotFound if status == 404 else HalfwiseError)(f"{what} {hint}")


def _later(field: str, kind: str, value: object) -> dict[str, object]:
    return {"filter": f"filter:tasks:{field}", "operator": "greater", "type": kind, "value": value}
