"""phraseme beside its peers, taking turns in one run. Needs a quiet machine and PHRASEME_DATA."""

import argparse
import random
from statistics import median

from measuring import DATA, Side, addresses, seconds

import phraseme
from phraseme.engine.causal import load_causal
from phraseme.formats.inputs import open_source
from phraseme.options import GPT2, Reading


def race(name, texts, ours, theirs, sizes, rounds):
    """The peer runs at its best batch size. Each ratio is the median over rounds."""
    tokens = sum(len(load_causal(GPT2).tokenizer.encode(text).ids) for text in texts)
    best = min(sizes, key=theirs)
    times = [(theirs(best), *map(seconds, ours.values())) for _ in range(rounds)]
    peer = tokens / median(each[0] for each in times)
    for place, label in enumerate(ours, 1):
        speed, ratios = tokens / median(each[place] for each in times), [each[0] / each[place] for each in times]
        print(
            f"| {name}, {label} | {tokens:,} | {speed:,.0f} | {peer:,.0f} ({best}) "
            f"| {median(ratios):.1f}× ({min(ratios):.1f} to {max(ratios):.1f}) |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=["sentences", "paragraphs", "long", "find"])
    options = parser.parse_args()
    peer = Side()
    dimsum = [text.content for text in open_source(DATA / "dimsum/dimsum16.train", Reading()).texts]
    address = addresses()[-5]
    inputs = {
        "sentences": (random.Random(1).sample(dimsum, 300), (8, 16, 32)),
        "paragraphs": ((DATA / "provo/provo.txt").read_text().splitlines(), (2, 4, 8)),
        "long": ([" ".join(address.split()[:2000])], (1, 2)),
    }
    warm = inputs["sentences"][0][:20]
    peer.seconds("surprisal", texts=warm, batch=8)
    for precision in ("float32", "bfloat16"):
        phraseme.surprisal(warm, precision=precision)
    print("| Job | Tokens | phraseme, tokens/s | Peer, tokens/s (batch) | Ratio (range) |\n|---|---|---|---|---|")
    for name in (name for name in inputs if name in options.only):
        texts, sizes = inputs[name]
        ours = {
            "float32": lambda texts=texts: phraseme.surprisal(texts),
            "bfloat16": lambda texts=texts: phraseme.surprisal(texts, precision="bfloat16"),
        }
        race(
            name,
            texts,
            ours,
            lambda n, texts=texts: peer.seconds("surprisal", texts=texts, batch=n),
            sizes,
            options.rounds,
        )
    if "find" in options.only:
        found = next(phraseme.iter_find([" ".join(address.split()[:3500])], slope=False))
        texts = [found.spelling(span) for span in found.sentences]
        marked = [text.content for text in phraseme.iter_find(texts, slope=False) if text.expressions]
        job = {"texts": texts, "with_expressions": marked}
        peer.seconds("find", **job | {"texts": warm, "with_expressions": warm}, batch=8)
        ours = {"float32": lambda: phraseme.find(texts)}
        race("find", texts, ours, lambda n: peer.seconds("find", **job, batch=n), (8, 16), options.rounds)
    peer.close()


if __name__ == "__main__":
    main()
