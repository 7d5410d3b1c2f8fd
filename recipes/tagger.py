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

from phraseme.engine.stored import SETTINGS, WEIGHTS, shipped_folder
from phraseme.identification.examples import Sentence
from phraseme.identification.fitting import Recipe, fit_tagger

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


def main(work: Path) -> None:
    whole = corpora.fully_annotated()
    teacher, student = work / "teacher", work / "student"
    for folder in (teacher, student):
        folder.mkdir(parents=True, exist_ok=True)
    if not (teacher / SETTINGS).exists():
        print(fit_tagger(whole["train"], whole["dev"], Recipe(("find",), ENCODER, epochs=4), teacher))

    magpie, semeval = corpora.magpie(), corpora.semeval_training()
    # No expression that is ever tested on may be trained on.
    tested = {each.expressions[0].lemma for each in [*corpora.semeval("dev"), *magpie["test"], *magpie["dev"]]}
    uses = few_of_each(magpie["train"], 6) + few_of_each(semeval["train"], 12)
    partial = [each for each in uses if each.expressions[0].lemma not in tested] + corpora.parseme()["train"]
    development = whole["dev"] + random.Random(0).sample(magpie["dev"], 800) + semeval["dev"]
    recipe = Recipe(("find", "usage"), ENCODER, epochs=3, learning_rate=5e-4, teacher=teacher, start=teacher)
    print(fit_tagger(whole["train"] + partial, development, recipe, student))
    for name in (WEIGHTS, SETTINGS):
        shutil.copy(student / name, shipped_folder("tagger"))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("phraseme").setLevel(logging.INFO)
    main(Path(sys.argv[1]))
