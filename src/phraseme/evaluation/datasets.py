"""The public data sets that the studies use: found in `PHRASEME_DATA`, or fetched once and checked."""

import hashlib
import logging
import os
from pathlib import Path
from typing import NamedTuple

import pooch

from phraseme.errors import InputError
from phraseme.formats.files import open_bytes

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"


class Dataset(NamedTuple):
    """A data set that is derived from its source has no `address` and no checksum, and is never fetched."""

    path: str
    address: str | None = None
    sha256: str | None = None  # of the unpacked bytes


_DIMSUM = "dimsum16/dimsum-data/3af1dd34ce49783e0ab99f31e989dd6171f75433"
_SEMEVAL = "H-TayyarMadabushi/SemEval_2022_Task2-idiomaticity/872625c8f9c5d656b7866ff063a2ab0238ac4c80/SubTaskA/Data"
DATASETS = {
    "dimsum-train": Dataset(
        "dimsum/dimsum16.train",
        f"{_DIMSUM}/dimsum16.train",
        "02b6cb8144b520705e196abd63133a3cf0723590ff2c2a2833d4e0b5134628a2",
    ),
    "dimsum-test": Dataset(
        "dimsum/dimsum16.test",
        f"{_DIMSUM}/dimsum16.test",
        "792b3ba3a86d1f581aa273712ecff185001a17b18f2cbc1cf8c5c5be06c3127b",
    ),
    "semeval-train": Dataset(
        "semeval2022/train_zero_shot.csv",
        f"{_SEMEVAL}/train_zero_shot.csv",
        "4bfe249d769760fb4df417f293df28add40ae3c8bfc085e1d8d16284598875d1",
    ),
    "parseme-en": Dataset(
        "parseme-en/train.cupt.gz",
        "nelson-liu/lexical-semantic-recognition/8c7a2b066fbfeed20f752971daa423d0fa04650a/data/parseme_en/train.cupt",
        "b4c4b02d925932e0c35a572054dae4bf4bd4c0e17a394619c61934efd5a6d250",
    ),
    "lexicalisation-sample": Dataset(
        "maziarz2023/HF-mwe2-sentensize0S1H.txt",
        "MarekMaziarz/MWE-recognition-in-WN/c0718692b03f20ab8763d56bfa996ce3ccf7d830/HF-mwe2-sentensize0S1H.txt",
        "4a6507ae7f227b9b40165568a763eccce3b5e504945ea35495993e14f38edaf3",
    ),
    "moby": Dataset(
        "moby/COMPOUND.TXT",
        "elitejake/Moby-Project/0a780d8d6a83909f9538b01aba8c6848b6689935/Moby%20Words%20II/COMPOUND.TXT",
        "a2c112069c996f8d5d3cb91bad87eae630d24b1c334d9363f6e919bb6f5aade1",
    ),
    "magpie": Dataset("magpie/sentences.tsv.xz"),
    "lexicalisation-pool": Dataset("maziarz2022/MWE-enWN-Rules-and-LR.csv.gz"),
    "oewn": Dataset("oewn/oewn-2025-reduced.xml.xz"),
}


def fetch(name: str) -> Path:
    dataset, folder = DATASETS[name], os.environ.get("PHRASEME_DATA")
    unpacked = dataset.path.removesuffix(".gz")
    for local in (Path(folder, path) for path in (dataset.path, unpacked) if folder):
        if local.is_file():
            return _checked(local, dataset)
    place = Path(folder or "$PHRASEME_DATA", unpacked)
    if dataset.address is None:
        raise InputError(f"the data set {name} is not there, and has no address to fetch it from. Put it at {place}.")
    cache, url = pooch.os_cache("phraseme"), f"{HOST}/{dataset.address}"
    if not (cache / unpacked).exists():
        log.info("Downloading %s, once.", url)
    pooch.get_logger().setLevel(logging.WARNING)
    target = cache / unpacked
    try:
        return Path(pooch.retrieve(url, dataset.sha256, target.name, target.parent))
    except (OSError, ValueError) as error:
        cause = "the download is corrupt" if "hash" in str(error) else "it cannot be downloaded"
        raise InputError(f"the data set {name} is not there, and {cause}. Save {url} as {place}.") from None


def _checked(path: Path, dataset: Dataset) -> Path:
    with open_bytes(path) as stream:
        if dataset.sha256 and hashlib.sha256(stream.read()).hexdigest() != dataset.sha256:
            message = f"is corrupt: its SHA-256 is not the published one. Put {HOST}/{dataset.address} in its place."
            raise InputError(message, path)
    return path
