"""UDPOS: the English Web Treebank of UD 2.0, as torchtext distributes it."""

import hashlib
import os
import zipfile
from pathlib import Path

from statewise.support.errors import InputError
from statewise.support.lines import pieces
from statewise.support.store import home
from statewise.tagging.corpora.columns import parse_columns
from statewise.tagging.corpora.sentences import Corpus

ARCHIVE = "en-ud-v2.zip"
SHA256 = "027f852a023a21ff0b90d090a7547e844a3cb753ea50cfc282e4b9664fe6923c"
ADDRESS = f"https://bitbucket.org/sivareddyg/public/downloads/{ARCHIVE}"
DOWNLOADS = "data/raw"


def find_archive() -> Path:
    """The first source whose checksum is right: data/raw, STATEWISE_DATA, then a download."""
    tried, downloads = [], home() / DOWNLOADS
    for folder in downloads, home() / (os.environ.get("STATEWISE_DATA") or "../shared/data"):
        path = folder / ARCHIVE
        if not path.is_file():
            tried.append(f"{path} does not exist")
        elif hashlib.sha256(path.read_bytes()).hexdigest() != SHA256:
            tried.append(f"{path} has the wrong checksum")
        else:
            return path

    import pooch  # only a download needs it

    address = os.environ.get("STATEWISE_UDPOS_URL") or ADDRESS
    pooch.get_logger().setLevel("ERROR")
    # A file with another checksum may be the user's own, so the download goes beside it.
    name = f"{SHA256[:12]}-{ARCHIVE}" if os.path.lexists(downloads / ARCHIVE) else ARCHIVE
    try:
        return Path(pooch.retrieve(address, f"sha256:{SHA256}", name, downloads))
    except OSError as error:
        tried.append(f"{address} could not be fetched ({type(error).__name__})")
    except ValueError:
        tried.append(f"{address} gave a file with the wrong checksum")
    raise InputError(
        f"UDPOS was not found: {'; '.join(tried)}. Put {ARCHIVE} (from {ADDRESS}, SHA-256 "
        f"{SHA256}) in {DOWNLOADS}/ and run the same command again."
    )


def read_archive(path: Path) -> Corpus:
    with zipfile.ZipFile(path) as archive:
        names = [f"en-ud-v2/en-ud-tag.v2.{split}.txt" for split in Corpus._fields]
        splits = (parse_columns(pieces(archive.open(name), name), name) for name in names)
        return Corpus(*map(list, splits))
