"""Run by an installed Halfwise, outside the checkout: a file goes in, and a working model comes out."""

import importlib
import pkgutil
from pathlib import Path

from server import Server

import halfwise

for module in pkgutil.walk_packages(halfwise.__path__, "halfwise."):
    if module.name != "halfwise.migrations.env":
        importlib.import_module(module.name)

Path("rows.csv").write_text("size,colour\n" + "".join(f"{n / 7:.2f},{'rgb'[n % 3]}\n" for n in range(140)))
with Server(Path("server").resolve()) as server, server.client() as client, server.http() as http:
    session = client.create_session(client.upload("rows.csv").id, classes=["small", "big"], budget=30)
    session.run(lambda query: query.data["size"] > 10)
    model = halfwise.load(session.save_model("model.halfwise"))
    for path in ("/", "/page/main.js", "/docs", f"/sessions/{session.id}/report"):
        http.get(path).raise_for_status()
assert list(model.predict([{"size": 2, "colour": "r"}, {"size": 18, "colour": "r"}])) == ["small", "big"]
print("The installed package works.")
