"""The default score: a weighted sum of what is known of a type, at each of three steps that know more and more."""

import json
from functools import cache
from importlib.resources import files

import polars as pl

from phraseme.discovery.keys import Keys, Kind
from phraseme.text.inflection import wordlist

_first, _last, _frequency = pl.col("first_kind"), pl.col("last_kind"), pl.col("frequency")
_LEADS_IN = [Kind.PARTICLE, Kind.PREPOSITION]

# By step, then by the signal that they belong to.
FEATURES: dict[str, dict[str, dict[str, pl.Expr]]] = {
    "shortlist": {
        "association": {
            "frequency": _frequency.log(),
            "npmi": pl.col("npmi"),
            "log_dice": pl.col("log_dice"),
            "rarest_word": (_frequency / pl.col("marginals").list.min()).log(),
            "three_words": pl.col("words") > 2,
            "four_words": pl.col("words") > 3,
        },
        "word classes": {
            "begins_with_preposition": _first.is_in(_LEADS_IN),
            "begins_with_determiner": _first == Kind.DETERMINER,
            "begins_badly": _first.is_in([Kind.PRONOUN, Kind.CONJUNCTION, Kind.AUXILIARY]),
            "verb_particle": pl.col("is_verb") & (_last == Kind.PARTICLE) & (pl.col("words") == 2),
            "ends_with_preposition": _last.is_in(_LEADS_IN),
            "ends_with_of": pl.col("key").str.contains(" (?:of|to)$"),
            "ends_badly": _last.is_in([Kind.DETERMINER, Kind.PRONOUN, Kind.CONJUNCTION, Kind.AUXILIARY]),
            "holds_number": pl.col("key").str.contains(r"\d"),
        },
        "word list": {"listed": pl.col("listed")},
    },
    "counts": {
        "context": {
            "spread": pl.col("documents") / pl.min_horizontal(_frequency, "all_documents"),
            "same_left": (pl.col("same_left") - 1).clip(0) / _frequency,
            "same_right": (pl.col("same_right") - 1).clip(0) / _frequency,
            "capitalised": pl.col("capitalised") / _frequency,
        },
    },
    "models": {
        "tagger": {
            "marked": pl.col("marked"),
            "confidence": pl.col("confidence"),
            "name": pl.col("category").eq_missing("name"),
        },
        "slope": {"slope": pl.col("slope_bits").clip(-15, 15), "negative_slopes": pl.col("negative_slopes")},
        "usage": {"idiomatic": pl.col("idiomatic")},
        "judge": {"lexicalised": pl.col("lexicalised")},
    },
}
ALL_FEATURES = {
    name: each.cast(pl.Float64)
    for step in FEATURES.values()
    for signal in step.values()
    for name, each in signal.items()
}


@cache
def weights() -> dict[str, dict[str, list[float]]]:
    """For each step and feature, its weight and its mean, which stands in where the feature is missing."""
    return dict(json.loads((files("phraseme") / "data" / "ranking.json").read_bytes()))


def score(step: str) -> pl.Expr:
    own = dict(weights()[step])
    intercept, _ = own.pop("intercept")
    logit = intercept + pl.sum_horizontal(
        (ALL_FEATURES[name].fill_null(mean) - mean) * weight for name, (weight, mean) in own.items()
    )
    return (1 / (1 + (-logit).exp())).alias("score")


def best(types: pl.DataFrame, column: str, most: int | None) -> pl.DataFrame:
    """Highest first, but the steepest fall first for a slope. Rounding keeps the order of sums out of ties."""
    by = [pl.col(column).cast(pl.Float64).round(9), pl.col("score").round(9), "key"]
    return types.sort(by, descending=[not column.startswith("slope"), True, False], nulls_last=True)[:most]


@cache
def listed(keys: Keys) -> pl.Series:
    """WordNet's expressions."""
    names = wordlist()["expressions"].values() if keys.language == "en" else ()
    return pl.Series(list(keys.of_entries(name for own in names for name in own)), dtype=pl.String)
