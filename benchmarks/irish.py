"""A tagger trained on Irish PARSEME, beside a lookup of its training expressions. Needs PHRASEME_DATA.

python benchmarks/irish.py MODEL_FOLDER
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import DATA, PHRASEME

import phraseme
from phraseme.formats.inputs import open_source
from phraseme.options import Reading

TRAIN, DEV, TEST = (DATA / f"parseme-ga/{name}.cupt.gz" for name in ("train", "dev", "test"))


def main(model, folder):
    if not (model / "phraseme.json").exists():
        settings = ["--dev", DEV, "--encoder", "FacebookAI/xlm-roberta-base", "--language", "ga"]
        subprocess.run([PHRASEME, "train", "find", TRAIN, *settings, "-o", model], check=True)
    uses = [
        [text.words[m] for m in each.members]
        for text in open_source(TRAIN, Reading()).texts
        for each in text.expressions
    ]
    entries = {" ".join(getattr(word, name) or word.form for word in use) for use in uses for name in ("form", "lemma")}
    (lexicon := folder / "lexicon.txt").write_text("\n".join(sorted(entries)))
    systems = {"Tagger": ["--model", model], "Lookup": ["--lexicon", lexicon, "--gaps", "any", "--language", "ga"]}
    for name, options in systems.items():
        subprocess.run([PHRASEME, "find", TEST, *options, "--no-slope", "-o", folder / "found.cupt"], check=True)
        for row in phraseme.evaluate(TEST, folder / "found.cupt", train=TRAIN).iter_rows(named=True):
            if row["measure"] != "link" and row["subset"] in ("all", "unseen"):
                print("| {} | {measure}, {subset} | {f1:.3f} [{f1_low:.3f}, {f1_high:.3f}] |".format(name, **row))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
