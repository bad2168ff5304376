import functools
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from statewise.support.errors import InputError
from statewise.tagging.corpora import udpos


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder behind a real web server on loopback, with no local copy of UDPOS in sight."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STATEWISE_DATA", "elsewhere")
    monkeypatch.setenv(
        "STATEWISE_UDPOS_URL", f"http://127.0.0.1:{server.server_port}/{udpos.ARCHIVE}"
    )
    yield folder
    server.shutdown()
    server.server_close()


def test_the_sizes_are_the_published_ones(shared_data):
    corpus = udpos.read_archive(shared_data / udpos.ARCHIVE)
    sizes = [(len(split), sum(len(sentence.words) for sentence in split)) for split in corpus]
    assert sizes == [(12_543, 204_605), (2002, 25_148), (2077, 25_097)]


def test_sources_are_tried_in_order_and_a_corrupt_one_is_passed_over(shared_data, served):
    shutil.copy(shared_data / udpos.ARCHIVE, served)
    downloaded = Path("data/raw", udpos.ARCHIVE)
    assert udpos.find_archive() == downloaded.resolve()
    shutil.copytree(served, "elsewhere")
    assert udpos.find_archive() == downloaded
    downloaded.write_bytes(b"cut off")
    assert udpos.find_archive() == Path("elsewhere", udpos.ARCHIVE)


def test_with_no_source_the_message_says_which_file_to_put_where(served):
    with pytest.raises(
        InputError, match=r"could not be fetched.*Put en-ud-v2\.zip .* in data/raw/"
    ):
        udpos.find_archive()


def test_a_corrupt_download_is_refused_and_not_kept(served):
    (served / udpos.ARCHIVE).write_bytes(b"<html>Sign in</html>")
    with pytest.raises(InputError, match="gave a file with the wrong checksum"):
        udpos.find_archive()
    assert not list(Path("data/raw").iterdir())
