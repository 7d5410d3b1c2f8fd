"""Compile the shipped word list from Princeton WordNet 3.0 (Debian's `wordnet-base`).

python recipes/wordlist.py /usr/share/wordnet
"""

import json
import lzma
import re
import sys
from collections import defaultdict
from pathlib import Path

DATA = Path(__file__).parents[1] / "src" / "phraseme" / "data"


def main(wordnet: Path) -> None:
    expressions: dict[str, set[str]] = defaultdict(set)
    verbs: set[str] = set()
    irregular: dict[str, set[str]] = defaultdict(set)
    for part in ("noun", "verb", "adj", "adv"):
        lines = (wordnet / f"data.{part}").read_text().splitlines()
        notice = [re.sub(r"^ +\d+ ?", "", line).rstrip() for line in lines if line.startswith("  ")]
        for fields in (line.split() for line in lines if not line.startswith("  ")):
            for written in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                lemma = re.sub(r"\(\w+\)$", "", written).replace("_", " ")
                if re.search(r"\w[ -]\w", lemma):
                    expressions["name" if part == "noun" and lemma[0].isupper() else part].add(lemma)
                elif part == "verb":
                    verbs.add(lemma.lower())
    for form, *bases in map(str.split, (wordnet / "verb.exc").read_text().splitlines()):
        if form.isalpha():
            irregular[form].update(bases)
    compiled = {
        "expressions": {kind: sorted(lemmas) for kind, lemmas in expressions.items()},
        "verbs": sorted(verbs),
        "irregular": {form: sorted(bases) for form, bases in irregular.items()},
    }
    (DATA / "wordlist.json.xz").write_bytes(lzma.compress(json.dumps(compiled).encode()))
    (DATA / "wordlist.LICENSE").write_text("\n".join(notice) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
