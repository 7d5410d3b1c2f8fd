"""Rebuild the shipped tagger. One to two hours on two cores; a stopped run resumes.

PHRASEME_DATA=... python recipes/tagger.py WORK_FOLDER
"""

import logging
import random
import sys
from collections import defaultdict
from pathlib import Path

import corpora
import model_labelled
from averaging import average_taggers

from phraseme.engine.stored import SETTINGS, shipped_folder
from phraseme.identification.examples import Sentence
from phraseme.identification.fitting import Recipe, fit_tagger
from phraseme.identification.lexicon import Entry, Lexicon

ENCODER = "FacebookAI/roberta-base"
LONGEST = 45  # words: a long sentence costs more, and still gives one label


def few_of_each(sentences: list[Sentence], most: int) -> list[Sentence]:
    """At most this many idiomatic and this many literal uses of each expression: variety teaches more than bulk."""
    groups = defaultdict(list)
    for each in sentences:
        if len(each.forms) <= LONGEST:
            groups[each.expressions[0].lemma, each.expressions[0].idiomatic].append(each)
    chance = random.Random(0)
    return [each for group in groups.values() for each in chance.sample(group, min(most, len(group)))]


def material() -> dict[str, dict[str, list[Sentence]]]:
    """For each run. One learns from the public corpora alone, and one from model-labelled sentences too."""
    whole, magpie, semeval = corpora.fully_annotated(), corpora.magpie(), corpora.semeval_training()
    verbal = corpora.parseme()["train"]
    # No idiom that is tested on may be taught as one, nor stand in a sentence of our own.
    tested = {each.expressions[0].lemma for each in [*corpora.semeval("dev"), *magpie["test"], *magpie["dev"]]}
    held_out = tested | {each.expressions[0].lemma for each in semeval["dev"]}
    banned = Lexicon(map(Entry, sorted(held_out)))

    def unseen(sentences: list[Sentence]) -> list[Sentence]:
        return [each for each in sentences if not banned.matches(each.forms)]

    def other_than(lemmas: set[str], uses: list[Sentence]) -> list[Sentence]:
        return [each for each in uses if each.expressions[0].lemma not in lemmas]

    completed_idioms, idioms = model_labelled.completed("magpie", magpie["train"])
    other_domains, other_verbal = model_labelled.completed("parseme", verbal)
    partial_dev = random.Random(0).sample(magpie["dev"], 800) + semeval["dev"]
    public = {
        "whole": whole["train"],
        "partial": other_than(tested, few_of_each(magpie["train"], 6) + few_of_each(semeval["train"], 12)) + verbal,
        "whole dev": whole["dev"],
        "partial dev": partial_dev,
    }
    extended = {
        "whole": whole["train"] + unseen(completed_idioms + model_labelled.written("expressions", True)),
        "partial": other_than(held_out, few_of_each(idioms, 4) + few_of_each(semeval["train"], 8))
        + unseen(model_labelled.written("uses", False))
        + other_verbal,
        "whole dev": whole["dev"] + other_domains,
        "partial dev": partial_dev,
    }
    return {"public": public, "extended": extended}


def run(data: dict[str, list[Sentence]], work: Path) -> Path:
    teacher, student = work / "teacher", work / "student"
    for folder in (teacher, student):
        folder.mkdir(parents=True, exist_ok=True)
    if not (teacher / SETTINGS).exists():
        print(fit_tagger(data["whole"], data["whole dev"], Recipe(("find",), ENCODER, epochs=4), teacher))
    if not (student / SETTINGS).exists():
        recipe = Recipe(("find", "usage"), ENCODER, epochs=3, learning_rate=5e-4, teacher=teacher, start=teacher)
        print(fit_tagger(data["whole"] + data["partial"], data["whole dev"] + data["partial dev"], recipe, student))
    return student


def main(work: Path) -> None:
    runs = material()
    students = [run(data, work / name) for name, data in runs.items()]
    development = runs["extended"]["whole dev"] + runs["extended"]["partial dev"]
    print(average_taggers(students, development, shipped_folder("tagger")))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("phraseme").setLevel(logging.INFO)
    main(Path(sys.argv[1]))
