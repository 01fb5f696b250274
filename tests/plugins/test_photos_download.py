"""Getting the model's files, from a stand-in for the hub on this machine."""

import hashlib
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from cmn_photos import download, towers
from cmn_studio.errors import StudioError
from cmn_studio.progress import Watcher, watched_by


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        name = self.path.rpartition("/")[2]
        self.body = bytes(3_000_000 if name == download.WEIGHTS else 10)
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.body)))
        self.send_header("ETag", f'"{hashlib.sha256(name.encode()).hexdigest()}"')
        self.send_header("X-Repo-Commit", download.REVISION)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def use_hub(monkeypatch, tmp_path):
    def use(port):
        address = f"http://127.0.0.1:{port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)

    monkeypatch.delenv(download.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    return use


@pytest.fixture
def hub(use_hub):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        use_hub(server.server_port)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_first_use_downloads_with_progress_and_the_next_asks_nothing(hub, capfd):
    reports = []
    with watched_by(Watcher(reports.append)):
        folder = download.model_folder()
    assert {file.name for file in folder.iterdir()} == set(download.FILES)
    assert (reports[-1].done, reports[-1].total) == (3, 3)
    assert capfd.readouterr() == ("", "")
    hub.requests.clear()
    assert download.model_folder() == folder
    assert not hub.requests


def test_no_connection_is_explained(use_hub):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_hub(deaf.getsockname()[1])
        with pytest.raises(StudioError, match=r"\): no connection to Hugging Face\. Try again, or"):
            download.model_folder()


def test_offline_mode_is_explained(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(StudioError, match=r"\): HF_HUB_OFFLINE forbids it\. Try again"):
        download.model_folder()
    assert not hub.requests


def test_a_refusal_is_explained(hub, monkeypatch):
    monkeypatch.setattr(Hub, "do_HEAD", lambda self: self.send_error(403))
    with pytest.raises(StudioError, match=r"error 403\. Try again, or set CMN_STUDIO_OWLVIT"):
        download.model_folder()


def test_a_local_folder_must_hold_this_model(hub, monkeypatch, tmp_path):
    monkeypatch.setenv(download.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(StudioError, match=r"lacks config\.json"):
        download.model_folder()
    for name in download.FILES:
        (tmp_path / name).write_text("damaged")
    assert download.model_folder() == tmp_path
    with pytest.raises(StudioError, match=r"cannot read .*model\.safetensors"):
        towers._checked_folder()
    other = {"class_head.dense0.weight": torch.zeros(2)}
    safetensors.torch.save_file(other, tmp_path / download.WEIGHTS)
    with pytest.raises(StudioError, match="holds other weights"):
        towers._checked_folder()
    assert not hub.requests


def test_missing_transformers_names_the_extra(monkeypatch):
    monkeypatch.setattr(towers, "find_spec", lambda name: None)
    with pytest.raises(StudioError, match=r"cmn-studio\[photos\]"):
        towers._checked_folder()
