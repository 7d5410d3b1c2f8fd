"""How far our surprisal is from published values and from plain transformers, in nats. Needs PHRASEME_DATA."""

import os
import sys
from pathlib import Path

import numpy as np
import polars as pl

import phraseme

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from reference import token_nats

PROVO = Path(os.environ["PHRASEME_DATA"]) / "provo"
TEXTS = (PROVO / "provo.txt").read_text().splitlines()


def report(name, one, other):
    error = np.abs(np.asarray(one) - np.asarray(other))
    print(f"| {name} | {error.mean():.1g} | {error.max():.2g} |", flush=True)


published = pl.read_csv(PROVO / "surprisal-gpt2.tsv", separator="\t", quote_char=None)
ours = phraseme.surprisal(TEXTS, unit="nats")
for name, chosen in (("later", ours["word_id"] > 1), ("first", ours["word_id"] == 1)):
    report(f"Provo, corrected, {name} words", ours["surprisal"].filter(chosen), published["surprisal"].filter(chosen))
report(
    "Provo, plain", phraseme.surprisal(TEXTS, unit="nats", correction=False)["surprisal"], published["surprisal_buggy"]
)
report("Provo, bfloat16", phraseme.surprisal(TEXTS, unit="nats", precision="bfloat16")["surprisal"], ours["surprisal"])
for model in ("EleutherAI/pythia-70m", "HuggingFaceTB/SmolLM2-135M"):
    plain, reshaped = (
        np.concatenate([token_nats(model, text, **shape) for text in TEXTS[:8]])
        for shape in ({}, {"padding": 150, "copies": 2})
    )
    report(model, phraseme.surprisal(TEXTS[:8], model=model, unit="nats", subwords=True)["subword_surprisal"], plain)
    report(f"{model}, its plain pass in another batch shape", reshaped, plain)
