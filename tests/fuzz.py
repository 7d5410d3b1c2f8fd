"""Fuzz one reader with atheris: `python tests/fuzz.py FORMAT -max_total_time=120`.

A file may be read or refused with a PhrasemeError. Anything else is a crash, whose input goes to `build/fuzz`.
"""

import io
import logging
import os
import sys
import tempfile
import traceback
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["phraseme"]):
    import phraseme
    from phraseme.api import find
    from phraseme.formats import lmf, outputs
    from phraseme.lexicalisation.candidates import multi_word_senses
    from phraseme.options import FindOptions

ROOT = Path(__file__).parents[1]
FOUND = ROOT / "build/fuzz"
OPTIONS = FindOptions(lexicon=["look up", "kick the bucket", "the ice"], slope=False)
TARGETS = ("tsv", "csv", "jsonl", "cupt", "conllu", "dimsum", "vrt")
SHEET = "xl/worksheets/sheet1.xml"


def converted(given, format):
    outputs.write(find.run(given, OPTIONS), stream := io.BytesIO(), format)
    return stream.getvalue()


def seeds(format):
    if format == "xml":
        return [path.read_bytes() for path in Path(os.environ["PHRASEME_DATA"], "wn-lmf").iterdir()]
    if format == "txt":
        return [(ROOT / "examples/harbour.txt").read_bytes()]
    if format in ("csv", "tsv", "jsonl"):
        import polars as pl

        words = pl.DataFrame({"subject": [1, 1, 2], "item": 1, "position": [1, 2, 1], "word": ["Look", "up.", "Look"]})
        regions = pl.DataFrame({"item": [1], "region1": "I looked", "region2": "it up."})
        frames = [words, regions, pl.read_csv(ROOT / "examples/stimuli.csv")]
        separator = "," if format == "csv" else "\t"
        return [(f.write_ndjson() if format == "jsonl" else f.write_csv(separator=separator)).encode() for f in frames]
    return [converted("She looked it up.\nWe can't kick the bucket.", format)]


def main(format, folder):
    workbook = zipfile.ZipFile(io.BytesIO(converted(ROOT / "examples/stimuli.csv", "xlsx")))
    path, seen = folder / f"input.{format}", set()

    def read(content):
        if format == "xml":
            wordnet = lmf.read(io.BytesIO(content), "input")
            multi_word_senses(wordnet)
            return lmf.write_flagged(wordnet, {sense.id: 0.5 for sense in wordnet.senses}, io.BytesIO())
        path.write_bytes(content)
        if format == "xlsx":  # a changed archive would only fail its checksum, so the sheet inside is changed
            with zipfile.ZipFile(path, "w") as archive:
                for name in workbook.namelist():
                    archive.writestr(name, content if name == SHEET else workbook.read(name))
        return converted(path, TARGETS[len(content) % len(TARGETS)])

    def attempt(content):
        try:
            read(content)
        except phraseme.PhrasemeError:
            pass
        except Exception as error:
            own = [each for each in traceback.extract_tb(error.__traceback__) if "phraseme" in each.filename][-1]
            if (name := f"{Path(own.filename).stem}-{own.lineno}-{type(error).__name__}.{format}") not in seen:
                seen.add(name)
                (FOUND / name).write_bytes(content if format == "xml" else path.read_bytes())
                print(f"crash: {name}: {str(error)[:200]}", flush=True)

    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate([workbook.read(SHEET)] if format == "xlsx" else seeds(format)):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={FOUND}/", "-timeout=20", *sys.argv[2:]], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    logging.disable()
    FOUND.mkdir(parents=True, exist_ok=True)
    main(sys.argv[1], Path(tempfile.mkdtemp(dir=FOUND.parent)))
