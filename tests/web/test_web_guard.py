"""Requests here go straight to the application, or to a server of the test's own on loopback."""

import shutil
import socket

import pytest
from starlette.testclient import TestClient
from support import DOG

from eargrep import InputError
from eargrep.web import server
from eargrep.web.app import create_app
from eargrep.web.guard import MAX_UPLOAD_BYTES

TOKEN = "a-token-of-sixteen"


@pytest.mark.parametrize("host", ["localhost:8765", "127.0.0.1", "[::1]:9000"])
def test_loopback_names_are_served(client, host):
    assert client.get("/api/status", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8765"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "audio"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_sites_can_neither_read_nor_drive(client, headers):
    for method, path in [("GET", "/"), ("GET", "/api/files/1/audio?start=0&end=1"), ("POST", "/api/uploads")]:
        assert client.request(method, path, headers=headers).status_code == 403


def test_a_link_from_elsewhere_opens_the_page_and_nothing_more(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert "frame-ancestors 'none'" in client.get("/?q=dog", headers=link).headers["Content-Security-Policy"]
    assert client.get("/api/clips?q=dog", headers=link).status_code == 403


@pytest.mark.parametrize("route", ["search", "explain", "export", "clips"])
@pytest.mark.parametrize("query", ["like:{}", "like:{}@0-1", "like:{}@oops rate:x", 'dog THEN cat -LIKE:"{}"'])
def test_a_query_cannot_tell_what_lies_outside_the_library(client, folder, route, query):
    shutil.copy(DOG, folder / "there.wav")
    answers = [
        client.get(f"/api/{route}", params={"q": query.format(path), "format": "csv"})
        for path in (folder / "there.wav", folder / "absent.wav", folder, DOG.parent)
    ]
    assert {answer.status_code for answer in answers} == {400}
    assert len({answer.text for answer in answers}) == 1


def test_an_indexed_path_may_be_an_example(client):
    hits = client.get("/api/search", params={"q": f'like:"{DOG}"@0-1'}).json()["hits"]
    assert {hit["name"] for hit in hits[:2]} == {DOG.name, "tape.wma"}


def test_only_assets_are_served_by_path(client):
    assert client.get("/static/main.js").headers["Content-Type"].startswith("text/javascript")
    assert client.get("/static/%2e%2e/app.py").status_code == 404


def test_a_large_body_is_refused_before_it_is_read(client):
    response = client.post("/api/uploads", headers={"Content-Length": str(MAX_UPLOAD_BYTES + 1)})
    assert response.status_code == 413 and "200 MB" in response.json()["error"]
    assert client.post("/api/marks", content=b" " * 1_000_001).status_code == 413
    assert client.post("/api/uploads", content=iter([b"no length"])).status_code == 411


def test_a_token_is_asked_for_everywhere_and_leaves_the_url(desk):
    with TestClient(create_app(desk, TOKEN), base_url="http://studio.example:8765") as client:
        for path in ("/", "/docs", "/openapi.json", "/static/main.js", "/api/status", "/?token=wröng", "/?token="):
            assert client.get(path).status_code == 401
        assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert str(client.get(f"/?q=dog&token={TOKEN}").url) == "http://studio.example:8765/?q=dog"
        assert client.get("/api/status").status_code == 200
        assert client.get("/api/status", headers={"Origin": "http://other.example"}).status_code == 403


def test_any_other_address_gets_a_token(desk, monkeypatch):
    class Everywhere(socket.socket):
        """It listens nowhere."""

        def getsockname(self):
            return "0.0.0.0", 8765

    monkeypatch.setattr(server, "_listen", lambda _host, _port: Everywhere())
    with server.Server(desk, "0.0.0.0") as exposed:
        assert len(exposed.token) >= 32 and exposed.url.endswith(f"?token={exposed.token}")


def test_a_weak_token_is_refused(desk):
    with pytest.raises(InputError, match="16 to 200"):
        server.Server(desk, port=0, token="secret")
