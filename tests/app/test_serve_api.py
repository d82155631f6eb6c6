"""The JSON API, over HTTP."""

import io
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pymupdf
import pytest
from PIL import Image

import pincite
from pincite.server import create_app, index_token, sign_in_link
from pincite.server.api import ROUTES
from pincite.server.tokens import token_file
from tests.app.test_watch import wait_for
from tests.commands import EXAMPLES, run
from tests.indexes import TOPICS, WordEmbeddings, write_pdf
from tests.servers import AUTHORIZATION, TOKEN, serving, template

COMMAND = [sys.executable, "-c", "from pincite.cli import main; main()", "serve"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {"works.pdf": ["Sources", "Filters", "Chlorine"], "town.pdf": ["Leaks", "Billing"]}
    return template(tmp_path_factory.mktemp("api"), files, "index", embedder=WordEmbeddings())


@pytest.fixture
def folder(built, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return tmp_path / "pdfs"


@pytest.fixture
def index(folder):
    with pincite.Index(folder.parent / "index", embedder=WordEmbeddings()) as index:
        yield index


@pytest.fixture
def api(index):
    with serving(index) as url, client_of(url) as client:
        yield client


def client_of(url, headers=AUTHORIZATION):
    return httpx.Client(base_url=f"{url}/api", headers=headers, trust_env=False, timeout=60, verify=False)


def best(api, query, **parameters):
    return api.get("/search", params={"q": query, **parameters}).raise_for_status().json()["hits"][0]


def error_of(response):
    return response.status_code, response.json()["code"]


def test_an_added_file_is_served_and_no_route_crosses_a_filter(api, index, tmp_path):
    data = write_pdf(tmp_path / "upload.pdf", ["Drought"]).read_bytes()
    index.add(data, name="acme/a.pdf", metadata={"customer": "acme"})
    ours, theirs = {"where": '{"customer": "acme"}'}, {"where": '{"customer": "globex"}'}
    (hit,) = api.get("/search", params=ours | {"q": "water"}).json()["hits"]
    assert (hit["source"], hit["metadata"]) == ("acme/a.pdf", {"customer": "acme"})
    assert api.get("/files", params=ours).json()["files"] == [hit["file"]]
    file, quote = f"/files/{hit['file']['id']}", {"q": TOPICS["Drought"]}
    for route in (f"/chunks/{hit['id']}.png", f"{file}/pages/1.png", f"{file}/pages/1", "/cite.png"):
        assert [api.get(route, params=one | quote).status_code for one in (ours, theirs)] == [200, 404]
    for faulty in ("", "null", "{}", '{"customer": {"$like": "a"}}'):
        assert api.get("/search", params={"q": "water", "where": faulty}).status_code == 400


def test_a_hit_leads_to_its_chunk_file_and_page(api, index):
    hit = best(api, "chlorine dose")
    assert hit.items() >= index.search("chlorine dose")[0].to_dict().items()
    assert "Chlorine" in [run["text"] for run in hit["snippet"] if run["match"]]
    assert api.get(f"/chunks/{hit['id']}").json()["locations"] == hit["locations"] != []
    file = f"/files/{hit['file']['id']}"
    assert api.get(file).json()["sheets"][2] == {"page": 3, "label": "3", "width": 612, "height": 792}
    assert Image.open(io.BytesIO(api.get(f"{file}/pages/3.png?width=306").content)).size == (306, 396)
    page = api.get(f"{file}/pages/3").json()
    assert [(one["order"], one["type"]) for one in page["elements"]] == [
        (1, "heading"),
        (2, "paragraph"),
        (3, "paragraph"),
    ]
    assert [(one["id"], one["order"]) for one in page["chunks"]] == [(hit["id"], 3)]
    assert page["report"]["page"] == 3
    copy = pymupdf.open(stream=api.get(f"/chunks/{hit['id']}.pdf").content)
    assert [len(list(page.annots())) for page in copy] == [0, 0, 1]
    assert Image.open(io.BytesIO(api.get(f"/chunks/{hit['id']}.png?crop=true").content)).height < 500


def test_search_keeps_to_the_files_asked_for(api):
    town, _ = api.get("/files").json()["files"]
    hits = api.get("/search", params={"q": "chlorine pipes", "file": town["id"]}).json()["hits"]
    assert {hit["file"]["name"] for hit in hits} == {"town.pdf"}


def test_bad_requests_get_a_line_and_a_code(api):
    file = best(api, "chlorine")["file"]["id"]
    for path in ("/search?q=a&k=0", "/search?q=a&k=x", "/search?q=a&mode=x", "/search?q=" + "a" * 2001):
        assert error_of(api.get(path)) == (400, "invalid")
    assert error_of(api.get(f"/files/{file}/pages/1.png?width=99999")) == (400, "invalid")
    for mark in ("x", "[1]", '[{"page": 1, "bbox": [1]}]'):
        assert error_of(api.get(f"/files/{file}.pdf", params={"mark": mark})) == (400, "invalid")
    for path in (f"/files/{file}/pages/0", f"/files/{file}/pages/4.png", "/chunks/x", "/search?file=x", "/x"):
        assert error_of(api.get(path)) == (404, "unknown")
    assert api.post("/files").status_code == 405
    assert api.get("/search").json() == {"hits": []}


def test_only_indexed_files_are_served(api, index, folder):
    write_pdf(folder / "private.pdf", ["Drought"])
    for name in ("private.pdf", str(folder / "private.pdf").replace("/", "%2F"), "*"):
        assert error_of(api.get(f"/files/{name}/pages/1.png")) == (404, "unknown")
    assert api.get(api.base_url.join("/static/%2e%2e/server.py")).status_code == 404
    picture = f"/files/{best(api, 'chlorine')['file']['id']}/pages/1.png"
    assert api.get(picture).status_code == 200
    index.remove(folder / "works.pdf")
    assert error_of(api.get(picture)) == (404, "unknown")


def signed_in(url, code):
    return httpx.post(f"{url}/sign-in", headers={"Authorization": f"Bearer {code}"}, trust_env=False)


def test_every_route_needs_the_token(api, index):
    hit = best(api, "chlorine")
    wrong = [{}, *({"Authorization": value} for value in ("Bearer", "Bearer x", TOKEN, b"Bearer \xe9"))]
    with serving(index) as url, client_of(url, {}) as stranger:
        for route in ROUTES:
            id = hit["id"] if "chunks" in route.path else hit["file"]["id"]
            path = route.path_format.format(id=id, page=1) + "?q=chlorine"
            method = max(route.methods - {"HEAD"})
            assert stranger.request(method, path, headers=AUTHORIZATION).status_code == 200
            for headers in wrong:
                assert error_of(stranger.request(method, path, headers=headers)) == (401, "unauthorized")


def test_a_link_holds_no_token_sets_no_cookie_and_works_once(index):
    with serving(index, app=(app := create_app(index))) as url:
        link = sign_in_link(app, url)
        code = link.partition("#sign-in=")[2]
        assert index_token(index) not in link
        with client_of(url, {"Authorization": f"Bearer {code}"}) as api:
            assert api.get("/files").status_code == 401
        assert signed_in(url, "guess").status_code == 401
        first, second = signed_in(url, code), signed_in(url, code)
    assert first.json() == {"token": index_token(index)} and not first.cookies
    assert error_of(second) == (401, "unauthorized")


def test_the_token_is_made_once_for_an_index_and_kept_private(index, tmp_path, monkeypatch):
    token = index_token(index)
    assert len(token) > 40 and token_file(index).stat().st_mode & 0o777 == 0o600
    monkeypatch.chdir(tmp_path)
    with pincite.Index("index") as same, pincite.Index("other", embedder=None) as other:
        assert index_token(same) == token != index_token(other)
    token_file(index).chmod(0o644)  # others may have read it
    assert index_token(index) != token and token_file(index).stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("PINCITE_TOKEN", "mine")
    assert index_token(index) == "mine"
    monkeypatch.setenv("PINCITE_TOKEN", "two words")
    with pytest.raises(pincite.PinciteError, match="no spaces"):
        create_app(index)


def test_open_keeps_the_link_off_the_browsers_command_line(index, monkeypatch):
    pages = {}

    def launch(url):
        page = Path(url.removeprefix("file://"))
        pages[page] = page.read_text(), page.parent.stat().st_mode & 0o777
        raise KeyboardInterrupt

    monkeypatch.setattr("click.launch", launch)
    run("serve", "--open", "--port", 0, "--index", index.location)
    ((page, (text, mode)),) = pages.items()
    assert "/#sign-in=" in text and mode == 0o700 and not page.exists()


def test_foreign_hosts_and_sites_are_refused(api, index):
    for host in ("example.org", "127.0.0.1.example.org", "localhost:80.example.org", ""):
        assert error_of(api.get("/files", headers={"Host": host})) == (403, "forbidden")
    assert api.get("/files", headers={"Host": "localhost:9000"}).status_code == 200
    elsewhere = {"Origin": "http://localhost:5173", "Sec-Fetch-Site": "cross-site"}
    assert error_of(api.get("/files", headers=elsewhere)) == (403, "forbidden")
    page = api.get(api.base_url.join("/"), headers=elsewhere)  # a shared link, followed from another site
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    with serving(index, origins=["http://localhost:5173"]) as url:
        allowed = api.get(f"{url}/api/files", headers=elsewhere).raise_for_status()
        assert allowed.headers["Access-Control-Allow-Origin"] == "http://localhost:5173"


@pytest.mark.parametrize("status", ["changed", "missing", "failed"])
def test_a_stale_file_gives_neither_boxes_nor_pages(api, index, folder, status):
    hit = best(api, "chlorine")
    file = f"/files/{hit['file']['id']}"
    assert api.get(f"{file}/pages/3.png").status_code == 200
    if status == "changed":
        write_pdf(folder / "works.pdf", ["Chlorine", "Sources", "Filters"])
    elif status == "missing":
        (folder / "works.pdf").rename(folder / "moved.pdf")
    else:
        (folder / "works.pdf").write_text("no longer a PDF")
        index.sync(folder)
    hits = api.get("/search", params={"q": "chlorine", "file": hit["file"]["id"]}).json()["hits"]
    assert {one["status"] for one in hits} == {status} - {"failed"}
    for stale in *hits, api.get(f"/chunks/{hit['id']}").json():
        assert (stale["file"]["status"], stale["locations"]) == (status, [])
    for path in (file, f"{file}/pages/3", f"{file}/pages/3.png", f"/chunks/{hit['id']}.png"):
        assert error_of(api.get(path)) == (409, status)


def test_old_boxes_do_not_get_the_page_of_a_newly_indexed_version(api, index, folder):
    file = best(api, "chlorine")["file"]
    picture = f"/files/{file['id']}/pages/3.png?digest={file['digest']}"
    os.utime(folder / "works.pdf")
    assert api.get(picture).status_code == 200
    index.sync(write_pdf(folder / "works.pdf", ["Chlorine", "Sources", "Filters"]))
    assert error_of(api.get(picture)) == (409, "outdated")


def test_a_locked_file_needs_the_password(api, index, folder):
    with pymupdf.open(write_pdf(folder.parent / "plain.pdf", ["Drought"])) as pdf:
        pdf.save(folder / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open sesame")
    index.sync(folder, password="open sesame")
    picture = f"/files/{best(api, 'drought hoses')['file']['id']}/pages/1.png"
    assert error_of(api.get(picture)) == (409, "locked")
    with serving(index, password="open sesame") as url:
        assert api.get(f"{url}/api{picture}").status_code == 200


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8_is_served(api, index, folder):
    index.sync(write_pdf(folder / os.fsdecode(b'caf\xe9 "menu".pdf'), ["Drought"]))
    hit = best(api, "drought hoses")
    assert hit["file"]["name"] == 'caf\ufffd "menu".pdf'
    for path in ("/files", f"/files/{hit['file']['id']}/pages/1", f"/chunks/{hit['id']}.pdf"):
        assert api.get(path).status_code == 200


def test_the_inspector_shows_a_scan_as_it_was_indexed(api, index, folder):
    with pymupdf.open(write_pdf(folder.parent / "plain.pdf", ["Drought", "Testing"])) as pdf:
        scan = pdf[0].get_pixmap(dpi=150, colorspace="gray")
        pdf.delete_page(0)
        pdf.new_page(0, 612, 792).insert_image((0, 0, 612, 792), pixmap=scan)
        pdf.save(folder / "scan.pdf")
    index.sync(folder)
    pages = f"/files/{best(api, 'drought hoses')['file']['id']}/pages"
    scanned, native = api.get(f"{pages}/1").json(), api.get(f"{pages}/2").json()
    assert (scanned["text_from"], scanned["report"]["flags"], native["text_from"]) == (
        "OCR",
        ["scanned"],
        "text layer",
    )
    assert "hoses" in scanned["elements"][1]["text"]


def test_twenty_clients_get_no_errors_while_another_process_syncs(tmp_path, folder):
    for number in range(60):
        write_pdf(tmp_path / f"new/{number}.pdf", [*TOPICS][number % 7 :][:3])
    script = "import sys, pincite; pincite.Index(sys.argv[1]).sync(sys.argv[2], workers=1)"
    with pincite.Index(tmp_path / "words", embedder=None) as index, serving(index) as url:
        index.sync(folder)
        writer = subprocess.Popen([sys.executable, "-c", script, tmp_path / "words", tmp_path / "new"])

        def browse(number):
            counts = set()
            with client_of(url) as api:
                for _ in range(2):
                    counts.add(len(api.get("/files").raise_for_status().json()["files"]))
                    hit = best(api, [*TOPICS.values()][number % 9] + " water")
                    page = f"/files/{hit['file']['id']}/pages/{hit['pages'][0]}"
                    for path in (f"/chunks/{hit['id']}", f"{page}.png?width=100", page):
                        api.get(path).raise_for_status()
            return counts

        while len(index.files()) == 2 and writer.poll() is None:
            time.sleep(0.02)
        with ThreadPoolExecutor(20) as pool:
            seen = set().union(*pool.map(browse, range(20)))
        assert writer.wait() == 0 and len(index.files()) == 62
    assert seen - {2, 62}, "no request fell inside the sync"


def test_the_command_syncs_serves_on_loopback_and_stops_on_ctrl_c(tmp_path):
    arguments = [EXAMPLES / "report.pdf", "--port", "0", "--embedder", "none"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:

        def printed(pattern):
            return next(match[0] for line in server.stderr if (match := re.search(pattern, line)))

        try:
            token = Path(printed(r"(?<=is in ).+")).read_text().strip()
            url, code = printed(r"http://\S+").split("/#sign-in=")
            with client_of(url, {"Authorization": f"Bearer {token}"}) as api:
                wait_for(lambda: not api.get("/files").json()["state"])
                hits = api.get("/search?q=Viaduct").json()["hits"]
            assert signed_in(url, code).json() == {"token": token}
            assert signed_in(url, printed(r"(?<=#sign-in=)\S+")).status_code == 200
            printed("For another")
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(30), server.stderr.read()) == (0, "")
    assert url.startswith("http://127.0.0.1:") and hits[0]["file"]["name"] == "report.pdf"


def test_the_command_names_a_taken_port_and_a_missing_index(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", taken.getsockname()[1], "--index", tmp_path)
    assert result.exit_code == 1 and "in use; choose another with --port" in result.stderr
    result = run("serve", "--port", 0, "--index", tmp_path)
    assert result.exit_code == 1 and "no index here" in result.stderr
    result = run("serve", tmp_path / "typo", "--port", 0, "--index", tmp_path / "index")
    assert (
        result.exit_code == 1 and "typo: no such file" in result.stderr and not (tmp_path / "index").exists()
    )


def test_the_docs_name_every_route():
    text = (EXAMPLES.parent / "docs/reference/web.md").read_text()
    assert set(re.findall(r"^\| `/api(/[^`?]+)", text, re.MULTILINE)) == {
        route.path_format for route in ROUTES
    }
