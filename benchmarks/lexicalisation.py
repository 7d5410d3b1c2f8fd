"""The judge and the reproduction's training beside sentence-transformers. Needs a quiet machine and PHRASEME_DATA."""

import random

import polars as pl
from measuring import Side, seconds

import phraseme
from phraseme.evaluation.datasets import fetch
from phraseme.lexicalisation.candidates import multi_word_senses, open_wordnet
from phraseme.lexicalisation.cross_encoder import EPOCHS, CrossEncoder
from phraseme.studies.lexicalisation import protocol

ITEMS, SENSES = 48, 1000  # a whole replicate would take the peer many minutes


def pairs(candidates):
    return [[each.expression, each.description] for each in candidates]


def main(peer):
    candidates, labels = protocol.sample()
    chosen = random.Random(0).sample(range(len(labels)), ITEMS)
    items, targets = [candidates[index] for index in chosen], [labels[index] for index in chosen]
    steps = EPOCHS * ITEMS // 16
    peer.seconds("predict", pairs=pairs(items))
    # A run of one step is taken off, so that setting up its trainer does not count against the peer.
    peer.seconds("fit", pairs=pairs(items[:16]), labels=targets[:16])
    setup = peer.seconds("fit", pairs=pairs(items[:16]), labels=targets[:16])
    theirs = (peer.seconds("fit", pairs=pairs(items) * EPOCHS, labels=targets * EPOCHS) - setup) / (steps - 1)
    model = CrossEncoder("sentence-transformers/LaBSE", 0)
    model.learn(items[:16], targets[:16], 0.1)
    ours = seconds(lambda: model.learn(items, targets, 0.1)) / steps
    print(f"| Training, seconds a step | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}× |", flush=True)

    pool = [each.candidate for each in multi_word_senses(open_wordnet(fetch("oewn"))) if not each.set_aside]
    senses = random.Random(0).sample(pool, SENSES)
    table = pl.DataFrame(senses, ["expression", "definition", "hypernym"], orient="row")
    phraseme.judge(table[:5])
    ours, theirs = seconds(lambda: phraseme.judge(table)), peer.seconds("predict", pairs=pairs(senses))
    print(f"| Judging, senses a second | {SENSES / ours:.0f} | {SENSES / theirs:.0f} | {theirs / ours:.1f}× |")
    peer.close()


if __name__ == "__main__":
    main(Side())
