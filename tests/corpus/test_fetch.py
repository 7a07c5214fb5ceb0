import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

from fenlei.config.params import Corpus
from fenlei.corpus import formats, sources
from fenlei.corpus.catalogue import CATALOGUE, PublicCorpus
from fenlei.corpus.fetch import PublicFile, fetch, own_file
from fenlei.corpus.ingest import ingest
from fenlei.errors import FenleiError

CONTENT = "1_!_102_!_news_sports_!_球队夺冠_!_\n".encode()
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def address(tmp_path):
    """Where a local server offers CONTENT."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "标题.txt").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{quote('标题.txt')}"
        server.shutdown()


def test_a_corpus_is_downloaded_once(address, tmp_path, monkeypatch):
    corpus = PublicCorpus([PublicFile("news/a.txt", address, SHA256)], formats.read_toutiao)
    monkeypatch.setitem(CATALOGUE, "news", corpus)
    assert ingest("news", Corpus(), tmp_path).table["text"].tolist() == ["球队夺冠"]
    (tmp_path / "site" / "标题.txt").unlink()
    assert ingest("news", Corpus(), tmp_path).table["text"].tolist() == ["球队夺冠"]


def test_a_download_with_the_wrong_checksum_is_refused_and_not_kept(address, tmp_path):
    with pytest.raises(FenleiError, match="SHA256"):
        fetch(PublicFile("news/a.txt", address, "0" * 64))
    assert not (tmp_path / "cache" / "news" / "a.txt").exists()


def test_a_download_without_a_checksum_has_its_rows_counted(address, tmp_path, monkeypatch):
    corpus = PublicCorpus([PublicFile("news/a.txt", address)], formats.read_toutiao, rows=range(5, 6))
    monkeypatch.setitem(CATALOGUE, "news", corpus)
    with pytest.raises(FenleiError, match="1 rows, not 5"):
        ingest("news", Corpus(), tmp_path)


def test_a_file_that_cannot_be_had_says_where_to_get_it_and_put_it(address):
    with pytest.raises(
        FenleiError, match=rf"Get it from {address}x and save it as news/a\.txt.*FENLEI_CORPORA"
    ):
        fetch(PublicFile("news/a.txt", address + "x", SHA256))


def test_the_local_folder_comes_first_and_is_checked(address, tmp_path, monkeypatch):
    monkeypatch.setenv("FENLEI_CORPORA", str(tmp_path))
    (tmp_path / "a.txt").write_bytes(CONTENT)
    file = PublicFile("a.txt", address, SHA256)
    assert fetch(file) == tmp_path / "a.txt"
    (tmp_path / "a.txt").write_bytes(CONTENT + b"\n")
    with pytest.raises(FenleiError, match="checksum"):
        fetch(file)


def test_baike_asks_for_a_download_by_hand(tmp_path):
    with pytest.raises(FenleiError, match=r"by hand.*nlp_chinese_corpus.*baike/baike_qa_train\.json"):
        ingest("baike_full", Corpus(), tmp_path)


def test_every_download_is_checked_one_way_or_the_other():
    for corpus in CATALOGUE.values():
        assert corpus.rows or all(file.sha256 or file.by_hand for file in corpus.files)


def test_an_address_is_a_path_at_a_commit():
    assert sources.CROSSWOZ[0].url == (
        "https://raw.githubusercontent.com/thu-coai/CrossWOZ/df82c9fdff91b9b130f2d6b89110d3870ba6260e/"
        "data/crosswoz/val.json.zip"
    )
    assert sources.COMPANIES[0].url.isascii()


def test_a_users_file_must_be_where_dvc_watches(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "a.csv").touch()
    for name, cause in (
        ("../a.csv", "outside"),
        (str(tmp_path / "a.csv"), "outside"),
        ("a.csv", "not exist"),
    ):
        with pytest.raises(FenleiError, match=cause):
            own_file(tmp_path / "data", name)
