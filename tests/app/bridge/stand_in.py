"""A stand-in for the part of Label Studio's API that the tests use. The same tests run on the real one."""

import json
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

EMAILS = {1: "owner@example.org", 2: "ann@example.org"}
LEGACY_TOKENS = {1: "secret1of1owner", 2: "secret2of2ann"}
PERSONAL_TOKEN = "secret.personal.token"


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class StandIn:
    def __init__(self):
        self.projects, self.tasks, self.locks, self.ids = {}, {}, {}, count(1)
        self.users = {f"Token {token}": user for user, token in LEGACY_TOKENS.items()}
        self.loses_reply = lambda method, path: False  # after the request took effect

    def handle(self, method, path, query, body, authorization):
        if path == "/api/token/refresh/" and body == {"refresh": PERSONAL_TOKEN}:
            access = f"access{next(self.ids)}"
            self.users[f"Bearer {access}"] = 1
            return 200, {"access": access}
        if authorization not in self.users:
            return 401, {"detail": f"Invalid: {authorization}"}
        number = int(found[0]) if (found := re.search(r"\d+", path)) else None
        route = f"{method} {re.sub('[0-9]+', 'N', path.removeprefix('/api').rstrip('/'))}"
        try:
            return 200, self.route(route, number, query, body, self.users[authorization])
        except (KeyError, StopIteration):
            return 404, {"detail": "Not found."}

    def route(self, route, number, query, body, user):
        match route:
            case "POST /token":
                return {"token": PERSONAL_TOKEN}
            case "GET /users/N":
                return {"email": EMAILS[number]}
            case "GET /projects":
                return {"results": list(self.projects.values()), "next": None}
            case "POST /projects":
                number = next(self.ids)
                return self.projects.setdefault(number, body | {"id": number, "created_at": now()})
            case "DELETE /projects/N":
                return self.projects.pop(number)
            case "POST /projects/N/import":
                for task, key in zip(body, self.ids, strict=False):
                    fresh = {"overlap": 1, "is_labeled": False, "annotations": [], "updated_at": now()}
                    self.tasks[key] = task | fresh | {"id": key, "project": number}
                return {}
            case "GET /projects/N/next":
                return self.next_task(number, user)
            case "GET /tasks":
                return self.page(query)
            case "PATCH /tasks/N":
                return self.tasks[number].update(body, updated_at=now()) or {}
            case "DELETE /tasks/N":
                return self.tasks.pop(number)
            case "POST /tasks/N/annotations":
                annotation = {"id": next(self.ids), "completed_by": user, "was_cancelled": False}
                self.tasks[number]["annotations"].append(annotation)
                self.locks.pop(number, None)
                return self.change(annotation["id"], body)
            case "PATCH /annotations/N":
                return self.change(number, body)
            case "DELETE /annotations/N":
                return self.change(number, None)
        raise KeyError(route)

    def page(self, query):
        project = self.projects[int(query["project"])]["id"]
        tasks = [task for task in self.tasks.values() if task["project"] == project]
        for each in json.loads(query["query"])["filters"]["items"] if "query" in query else ():
            tasks = [task for task in tasks if task[each["filter"].split(":")[-1]] > each["value"]]
        return {"total": len(tasks), "tasks": tasks[: int(query["page_size"])]}

    def next_task(self, project, user):
        task = next(
            task
            for task in self.tasks.values()
            if (task["project"], task["is_labeled"], self.locks.get(task["id"], user))
            == (project, False, user)
            and all(each["completed_by"] != user for each in task["annotations"])
        )
        self.locks[task["id"]] = user
        return task

    def change(self, number, fields):
        pairs = ((task, each) for task in self.tasks.values() for each in task["annotations"])
        task, annotation = next(pair for pair in pairs if pair[1]["id"] == number)
        if fields is None:
            task["annotations"].remove(annotation)
        annotation.update(fields or {}, updated_at=now())
        people = {each["completed_by"] for each in task["annotations"]}
        task.update(updated_at=now(), is_labeled=len(people) >= task["overlap"])
        return annotation


@contextmanager
def serving(studio):
    """Gives its address."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
            request = url.path, dict(parse_qsl(url.query)), json.loads(body or "null")
            status, reply = studio.handle(self.command, *request, self.headers["Authorization"])
            if not studio.loses_reply(self.command, url.path):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_PATCH = do_DELETE = answer  # noqa: N815

        def log_message(self, *parts):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
