"""`discover` beside NLTK, gensim and remerge-mwe: what it finds, how fast it counts, and how it scales."""

import argparse
import gzip
import json
import random
import re
import subprocess
import tempfile
from pathlib import Path

from measuring import DATA, HERE, PEERS, PHRASEME, REMERGE, addresses, measure

SCRIPT = HERE / "discovery_peers.py"


def quality(folder):
    import polars as pl
    import simplemma

    from phraseme.discovery.association import MEASURES
    from phraseme.evaluation.bootstrap import mean_estimate

    def normal(name):
        """The same for every tool and for the lists."""
        return " ".join(simplemma.lemmatize(word, "en").lower() for word in re.findall(r"[\w']+", name.lower()))

    def ours(*arguments):
        subprocess.run([PHRASEME, "discover", corpus, *arguments, "-o", folder / "types.parquet"], check=True)
        return pl.read_parquet(folder / "types.parquet")

    words = " \n ".join(addresses()).split(" ")
    first = [index for index, word in enumerate(words) if word.strip()][-300_000]
    (corpus := folder / "last.txt").write_text(" ".join(words[first:]))
    forms = json.loads(gzip.decompress((DATA / "wiktionary/en-wiktionary-forms.json.gz").read_bytes()))["type"]
    listed = {normal(name) for name in [*forms, *(DATA / "wiktionary/idioms.txt").read_text().splitlines()]}
    types = ours()
    ranks = {"phraseme": types["expression"], "phraseme --counts-only": ours("--counts-only")["expression"]}
    for column in ("frequency", *MEASURES, "marked", "negative_slopes", "idiomatic", "lexicalised"):
        ranks[f"phraseme's rows, sorted by {column}"] = types.sample(fraction=1, shuffle=True, seed=0).sort(
            column, descending=True, nulls_last=True, maintain_order=True
        )["expression"]
    ranks["phraseme's rows, shuffled"] = types["expression"].shuffle(0)
    ranks["phraseme --counts-only --not-in wordnet"] = ours("--counts-only", "--not-in", "wordnet")["expression"]
    for python, job in ((PEERS, "nltk"), (PEERS, "gensim"), (REMERGE, "remerge")):
        ranks |= json.loads(subprocess.check_output([python, SCRIPT, job, corpus]))
    print("| Ranking | Share of the top 500 in the lists |\n|---|---|")
    for name, ranked in ranks.items():
        top = list(dict.fromkeys(map(normal, ranked)))[:500]
        print(f"| {name} ({len(top)}) | {mean_estimate([each in listed for each in top], top):.3f} |", flush=True)


def row(name, *command):
    print("| {} | {:.1f} | {:.2f} |".format(name, *measure(*command)), flush=True)


def counting(folder):
    """NLTK gives 800 types and groups no variants. Asked for the same, we still add spread and examples."""
    for size in (2, 4):
        command = [PHRASEME, "discover", folder / "all.txt", "--counts-only", f"--max-words={size}"]
        row(f"phraseme, up to {size} words, NLTK's work", *command, "--no-lemmatise", "--top=800")
        row(f"phraseme, up to {size} words, all its work", *command)
        row(f"NLTK, up to {size} words", PEERS, SCRIPT, f"nltk_up_to_{size}", folder / "all.txt")


def default(folder):
    row("All the addresses, by default", PHRASEME, "discover", folder / "all.txt")


def scale(folder):
    """Each copy of the addresses has a tenth of its words replaced, half by new ones, so that types keep coming."""
    chance, lines = random.Random(0), [line.split() for line in addresses()]
    with (folder / "large.txt").open("w") as stream:
        for copy in range(28):
            ending = chr(97 + copy % 26) + chr(97 + copy // 26)
            for words in lines:
                own = list(words)
                for place in chance.sample(range(len(own)), len(own) // 10):
                    own[place] = (
                        chance.choice(words) if place % 2 else f"{ending}{chance.randrange(10**5):o}".translate(LETTERS)
                    )
                print(" ".join(own), file=stream)
    row(f"{28 * sum(map(len, lines)):,} words", PHRASEME, "discover", folder / "large.txt", "--counts-only")


LETTERS = str.maketrans("01234567", "aeioklmt")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=["counting", "default", "scale", "quality"])
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "all.txt").write_text("\n".join(addresses()))
        for part in chosen.only:
            globals()[part](Path(scratch))
