"""Rebuild the shipped tagger. About 40 minutes on two cores; a stopped run resumes.

PHRASEME_DATA=... python recipes/tagger.py WORK_FOLDER
"""

import logging
import random
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import corpora
import model_labelled

from phraseme.engine.stored import SETTINGS, WEIGHTS, shipped_folder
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


def material() -> dict[str, list[Sentence]]:
    whole, magpie, semeval = corpora.fully_annotated(), corpora.magpie(), corpora.semeval_training()
    # No idiom that is tested on may be taught as one, nor stand in a sentence of our own.
    tested = [*corpora.semeval("dev"), *semeval["dev"], *magpie["test"], *magpie["dev"]]
    lemmas = {each.expressions[0].lemma for each in tested}
    banned = Lexicon(map(Entry, sorted(lemmas)))

    def unseen(sentences: list[Sentence]) -> list[Sentence]:
        return [each for each in sentences if not banned.matches(each.forms)]

    completed_idioms, idioms = model_labelled.completed("magpie", magpie["train"])
    other_domains, verbal = model_labelled.completed("parseme", corpora.parseme()["train"])
    uses = few_of_each(idioms, 4) + few_of_each(semeval["train"], 8)
    return {
        "whole": whole["train"] + unseen(completed_idioms + model_labelled.written("expressions", True)),
        "partial": [each for each in uses if each.expressions[0].lemma not in lemmas]
        + unseen(model_labelled.written("uses", False))
        + verbal,
        "whole dev": whole["dev"] + other_domains,
        "partial dev": random.Random(0).sample(magpie["dev"], 800) + semeval["dev"],
    }


def main(work: Path) -> None:
    data = material()
    teacher, student = work / "teacher", work / "student"
    for folder in (teacher, student):
        folder.mkdir(parents=True, exist_ok=True)
    if not (teacher / SETTINGS).exists():
        print(fit_tagger(data["whole"], data["whole dev"], Recipe(("find",), ENCODER, epochs=4), teacher))
    recipe = Recipe(("find", "usage"), ENCODER, epochs=3, learning_rate=5e-4, teacher=teacher, start=teacher)
    print(fit_tagger(data["whole"] + data["partial"], data["whole dev"] + data["partial dev"], recipe, student))
    for name in (WEIGHTS, SETTINGS):
        shutil.copy(student / name, shipped_folder("tagger"))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("phraseme").setLevel(logging.INFO)
    main(Path(sys.argv[1]))
