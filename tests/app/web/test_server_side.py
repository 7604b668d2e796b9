"""What the server does for the page. None of this needs a browser."""

import numpy as np
import pytest

from halfwise.core.errors import Conflict
from halfwise.core.models.halfspace import Halfspace
from halfwise.core.quality.picture import picture


@pytest.mark.parametrize("path", ["/", "/page/main.js", "/page/icon.svg"])
def test_the_page_comes_with_a_strict_policy(plain_server, path):
    with plain_server.http() as http:
        reply = http.get(path).raise_for_status()
        assert http.get(path, headers={"If-None-Match": reply.headers["etag"]}).status_code == 304
    policy = reply.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/page/%2e%2e/site.py", "/page/", "/page/a%00b", "/page/" + "a" * 5000])
def test_nothing_else_is_served(plain_server, path):
    with plain_server.http() as http:
        assert http.get(path).status_code == 404


def test_the_demo_is_made_once_and_again_after_it_is_deleted(client):
    pool = client.demo()
    assert (pool.rows, pool.classes, client.demo().id) == (1797, ("even", "odd"), pool.id)
    client.delete_pool(pool.id, sessions_too=True)
    assert client.demo().id != pool.id


def test_the_band_shrinks_and_the_sides_are_the_predictions(client):
    session = client.create_session(client.demo().id)
    with pytest.raises(Conflict, match="first label"):
        session.picture()
    session.simulate(30)
    early = session.picture()
    session.simulate(170)
    late = session.picture()
    assert late.in_band < early.in_band / 2
    assert (len(late.sample.across), late.labels) == (1500, 200)
    assert np.mean(np.abs(late.sample.across) <= late.band) == pytest.approx(late.in_band, abs=0.002)
    assert np.mean(np.sign(late.labelled.across) == late.labelled.labels) > 0.9


@pytest.mark.parametrize("dimension", [1, 2, 30])
@pytest.mark.parametrize("weight", [0, 1])
def test_the_axes_are_finite_and_unrelated(dimension, weight):
    rng = np.random.default_rng(dimension)
    rows = rng.standard_normal((300, dimension)) * rng.uniform(0.1, 5, dimension) + 3
    model = Halfspace(weight * rng.standard_normal(dimension), 0.5)
    drawn = picture(model, rows, rows[:7])
    across, along = drawn.sample.T
    assert np.isfinite(drawn.sample).all()
    assert np.array_equal(across > 0, model.scores(rows) > 0)
    assert np.cov(across, along)[0, 1] == pytest.approx(0, abs=1e-6)
    assert np.allclose(drawn.labelled, drawn.sample[:7])
