"""The public corpora behind the shipped tagger, as training, development and test sentences."""

import csv
import hashlib
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from phraseme.formats import corpus
from phraseme.formats.dimsum import SENTENCE_ID
from phraseme.formats.files import read_lines
from phraseme.identification.examples import Sentence
from phraseme.identification.lexicon import entry_keys
from phraseme.identification.locating import locate
from phraseme.text import Expression, Text
from phraseme.text.inflection import fold, readings, verb_bases
from phraseme.text.splitting import split_words

DATA = Path(os.environ["PHRASEME_DATA"])
CATEGORIES = {
    **dict.fromkeys(["VPC.full", "VPC.semi"], "verb-particle"),
    **dict.fromkeys(["LVC.full", "LVC.cause"], "light-verb"),
    **dict.fromkeys(["VID", "IAV", "MVC", "V"], "verbal"),
    **dict.fromkeys(["P", "PP", "ADV", "DET", "AUX", "CCONJ", "SCONJ", "PRON", "INF.P", "INF"], "function"),
    **dict.fromkeys(["ADJ", "DISC", "INTJ", "NUM", "SYM", "X"], "other"),
}
Splits = dict[str, list[Sentence]]


def read(name: str, format: str) -> list[Text]:
    return list(corpus.read(read_lines(DATA / name), name, format))


def source_of(text: Text) -> str:
    """The part of DiMSUM that a sentence is from: ewtb, ritter, lowlands, tweebank, trustpilot or ted."""
    return text.origin.cells()[0][SENTENCE_ID].replace("-", ".").split(".")[0]


def category(text: Text, expression: Expression) -> str | None:
    tags = [text.words[member].tag for member in expression.members]
    given = (expression.category or "").removeprefix("V.")
    if given == "N" or (not given and tags[-1] in ("NOUN", "PROPN") and tags[0] in ("NOUN", "PROPN", "ADJ")):
        return "name" if tags[-1] == "PROPN" or tags.count("PROPN") > 1 else "compound"
    return CATEGORIES.get(given)


def sentence(text: Text, complete: bool) -> Sentence:
    expressions = tuple(replace(each, category=category(text, each)) for each in text.expressions)
    return Sentence(tuple(word.form for word in text.words), expressions, complete)


def bucket(key: str, buckets: int) -> int:
    return int(hashlib.sha256(key.encode()).hexdigest(), 16) % buckets


def wording(sentence: Sentence) -> str:
    return "".join(filter(str.isalnum, "".join(sentence.forms).lower()))


def fully_annotated() -> Splits:
    """STREUSLE's corrected labels replace DiMSUM's older ones for the same reviews."""
    dimsum = read("dimsum/dimsum16.train", "dimsum")
    files = {"train": ["train.rebuilt.conllulex.gz", "test.conllulex"], "dev": ["dev.conllulex"]}
    tweets = {"train": "ritter", "dev": "lowlands"}
    return {
        split: [sentence(text, True) for name in names for text in read(f"streusle/streusle.ud_{name}", "conllulex")]
        + [sentence(text, True) for text in dimsum if source_of(text) == tweets[split]]
        for split, names in files.items()
    }


def parseme() -> Splits:
    """Three fifths to train on and two to test on, less the reviews that it shares with STREUSLE."""
    known = {wording(each) for part in fully_annotated().values() for each in part}
    splits: Splits = {"train": [], "test": []}
    for each in (sentence(text, False) for text in read("parseme-en/train.cupt.gz", "cupt")):
        if wording(each) not in known:
            splits["test" if bucket(wording(each), 5) < 2 else "train"].append(each)
    return splits


def magpie() -> Splits:
    """Split by idiom. A sentence that stands in several splits is dropped."""
    split_of = dict(line.split("\t") for line in (DATA / "magpie/idiom_split.tsv").read_text().splitlines())
    found: list[tuple[str, Sentence]] = []
    for line in list(read_lines(DATA / "magpie/sentences.tsv.xz"))[1:]:
        content, mask, idiom, usage = line.split("\t")[:4]
        text = split_words(Text(0, content))
        members = _idiom_members(text, mask.split(), idiom)
        if len(members) > 1 and usage in ("figurative", "literal"):
            first = entry_keys(idiom)[0]
            kind = "verbal" if first in verb_bases(first) and entry_keys(idiom)[1] in ("the", "a", "one's") else None
            use = Expression(members, idiom, kind, idiomatic=float(usage == "figurative"))
            found.append((split_of[idiom], Sentence(tuple(word.form for word in text.words), (use,), False)))
    homes = Counter(key for _, key in {(split, wording(each)) for split, each in found})
    return {
        name: [each for split, each in found if split == name and homes[wording(each)] == 1]
        for name in ("train", "dev", "test")
    }


def _idiom_members(text: Text, mask: list[str], idiom: str) -> tuple[int, ...]:
    """The masked words, with the idiom's own function words where the mask leaves them out."""
    keys = entry_keys(idiom)
    if len(mask) != len(text.content.split()):
        return ()
    chunk_of = [len(text.content[: word.start + 1].split()) - 1 for word in text.words]
    fits = [not set(keys).isdisjoint(readings(fold(word.form))) for word in text.words]
    members = set()
    for chunk in (number for number, flag in enumerate(mask) if flag == "1"):
        inside = [i for i, own in enumerate(chunk_of) if own == chunk and any(map(str.isalnum, text.words[i].form))]
        members.update([index for index in inside if fits[index]] or inside[:1])
    if not members:
        return ()
    inside = range(min(members), max(members))
    members.update(index for index in inside if fits[index] or text.words[index].form == "-")
    if min(members) and keys[0] in readings(fold(text.words[min(members) - 1].form)):
        members.add(min(members) - 1)
    return tuple(sorted(members))


def semeval(name: str) -> list[Sentence]:
    """The English rows of one file of the task, whose label 0 is idiomatic."""

    def rows(file: str) -> list[dict[str, str]]:
        return [row for row in csv.DictReader(read_lines(DATA / "semeval2022" / file)) if row["Language"] == "EN"]

    gold = {row["ID"]: row["Label"] for row in rows("dev_gold.csv")}
    sentences = []
    for row in rows(f"{name}.csv"):
        text = split_words(Text(0, row["Target"]))
        label = row["Label"] if "Label" in row else gold[row["ID"]]
        use = Expression(locate(text, row["MWE"])[0], row["MWE"], idiomatic=float(label == "0"))
        sentences.append(Sentence(tuple(word.form for word in text.words), (use,), False))
    return sentences


def semeval_training() -> Splits:
    """A fifth of the training expressions is held out for development."""
    sentences = semeval("train_zero_shot")
    held_out = [bucket(each.expressions[0].lemma or "", 5) == 0 for each in sentences]
    return {
        "train": [each for each, held in zip(sentences, held_out, strict=True) if not held],
        "dev": [each for each, held in zip(sentences, held_out, strict=True) if held],
    }
