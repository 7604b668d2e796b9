"""Each refusal is a 4xx whose `detail` names the cause, and it changes nothing."""

import json

import pytest

STREAM = {"dimension": 5}


def ogd(**noise):
    return {"source": STREAM, "learner": {"kind": "ogd", "noise": noise, "epsilon": 0.001}}


def refused(response, status, cause):
    assert response.status_code == status, response.text
    assert cause in response.json()["detail"]


def post_raw(http, path, text):
    return http.post(path, content=text, headers={"Content-Type": "application/json"})


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "either pool_id or source"),
        ({"pool_id": "nothing"}, 404, "no pool"),
        ({"pool_id": "a\0b"}, 404, "no pool"),
        ({"source": {"dimension": 10**9}}, 422, "dimension"),
        ({"source": STREAM, "budgett": 5}, 422, "budgett"),
        ({"source": STREAM, "budget": 0}, 422, "budget"),
        ({"source": STREAM, "seed": 2**70}, 422, "seed"),
        ({"source": STREAM, "name": "a\0b"}, 422, "name"),
        ({"source": STREAM, "name": "\ud800"}, 422, "name"),
        ({"source": STREAM, "classes": ["Yes", "yes "]}, 422, "different names"),
        ({"source": STREAM, "learner": {"kind": "forest"}}, 422, '"adaptive" or "ogd"'),
        ({"source": STREAM, "learner": {"features": "kernel"}}, 422, "need a pool"),
        ({"source": STREAM, "lease_seconds": float("inf")}, 422, "finite"),
        (ogd(model="massart", eta=0.5), 422, "eta"),
        (ogd(model="massart", eta=float("nan")), 422, "eta"),
        (ogd(model="massart", eta=0.499), 413, "labels"),
        (ogd(model="massart", eta=0.49999999), 413, "labels"),
        (ogd(model="tsybakov", alpha=0.4), 422, "alpha"),
    ],
)
def test_sessions(http, body, status, cause):
    before = http.get("/sessions?limit=0").json()["total"]
    refused(post_raw(http, "/sessions", json.dumps(body)), status, cause)
    assert http.get("/sessions?limit=0").json()["total"] == before


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"label": 2}, 422, "is no label"),
        ({"label": 0.5}, 422, "is no label"),
        ({"label": 10**400}, 422, "is no label"),
        ({"label": "maybe"}, 422, "yes"),
        ({"label": None}, 422, "label"),
        ({"label": float("nan")}, 422, "label"),
        ({"query_id": "unknown"}, 404, "no query"),
        ({"query_id": None}, 422, "either query_id or item_id"),
        ({"item_id": "p0001"}, 422, "either query_id or item_id"),
        ({"query_id": None, "item_id": "P0001"}, 404, "no item"),
        ({"annotator": "x" * 201}, 422, "annotator"),
    ],
)
def test_labels(http, session, fields, status, cause):
    query = session.query().query
    body = json.dumps({"query_id": query.id, "label": 1} | fields)
    refused(post_raw(http, f"/sessions/{session.id}/labels", body), status, cause)
    assert (session.labels(), session.query().query) == ([], query)


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "no rows"),
        (b"a,b\n", {}, "rows"),
        (b"a,b\n1,2\n", {}, "two"),
        (b"a,b\n1,2\n3,4\n", {"id_column": "c"}, "c"),
        (b"a,b\n1,x\n3,y\n4,z\n", {"label_column": "b"}, "more than two classes"),
        (b"a,b\n1,2\n3,4\n", {"lable_column": "b"}, "lable_column"),
        (b"a,b\n1,2\n3,4\n", {"roles": "{"}, "roles"),
    ],
)
def test_uploads_leave_nothing_behind(server, http, content, fields, cause):
    before = http.get("/pools?limit=0").json()["total"]
    refused(http.post("/pools", files={"file": ("rows.csv", content)}, data=fields), 422, cause)
    assert http.get("/pools?limit=0").json()["total"] == before
    assert not list(server.data_dir.glob("scratch/*"))


@pytest.mark.parametrize("cell", ["NaN", "Infinity", "-1e999", '"tall"', "[[1]]", '{"a": 1}'])
def test_cells_to_predict(http, session, cell):
    session.label_item("p0001", 1)
    body = f'{{"rows": [{{"age": {cell}, "income": 1, "job": "clerk", "hours": null}}]}}'
    refused(post_raw(http, f"/sessions/{session.id}/predict", body), 422, "age")


def test_bodies(http, session):
    path = f"/sessions/{session.id}"
    refused(post_raw(http, f"{path}/labels", '{"label": '), 422, "not valid JSON")
    refused(http.post(f"{path}/labels", data={"label": 1}), 422, "Content-Type")
    refused(post_raw(http, f"{path}/labels", "[" * 200_000), 422, "nested too deeply")
    refused(post_raw(http, f"{path}/labels", '{"label": "né"}'.encode("latin-1")), 422, "not UTF-8")
    refused(
        http.post("/pools", content=b"x", headers={"Content-Type": "multipart/form-data"}), 422, "boundary"
    )
    refused(post_raw(http, f"{path}/labels", " " * (2**20 + 1)), 413, "1 MB")
    refused(post_raw(http, f"{path}/labels", iter([b" " * 2**19] * 3)), 413, "1 MB")
    refused(http.get(f"{path}/queries?count=1001"), 422, "count")
    refused(http.get(f"{path}/labels?limit=10001"), 422, "limit")
    refused(http.get(f"{path}/query?annotator=a%00"), 422, "annotator")
    refused(http.get("/sessions/%00/query"), 404, "no session")
    refused(http.delete(f"{path}/labels/unknown"), 404, "no label")
