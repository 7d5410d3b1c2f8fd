"""Association measures, as expressions over the columns `frequency`, `words` and `marginals`, each word's count."""

import polars as pl

MEASURES = ("pmi", "npmi", "t_score", "log_likelihood", "log_dice")


def measures(total: int) -> dict[str, pl.Expr]:
    """`total` is the number of words in the corpus."""
    joint, words = pl.col("frequency").cast(pl.Float64), pl.col("words")
    marginals = pl.col("marginals")
    expected = (marginals.list.eval(pl.element().log()).list.sum() - (words - 1) * pl.lit(float(total)).log()).exp()
    pmi = (joint / expected).log(2)
    first, last = marginals.list.first(), marginals.list.last()
    of_pair = (
        _cell(joint, expected)
        + _cell(first - joint, first - expected)
        + _cell(last - joint, last - expected)
        + _cell(total - first - last + joint, total - first - last + expected)
    )
    of_longer = _cell(joint, expected) + _cell(total - joint, total - expected)
    return {
        "pmi": pmi,
        "npmi": (pmi / ((words - 1) * (total / joint).log(2))).fill_nan(None).clip(-1, 1),
        "t_score": (joint - expected) / joint.sqrt(),
        # In `ha ha ha ha` a word is counted on both sides, and the table has no such counts.
        "log_likelihood": 2 * pl.when(words == 2).then(of_pair).otherwise(of_longer).fill_nan(None),
        "log_dice": 14 + (words * joint / marginals.list.sum()).log(2),
    }


def _cell(observed: pl.Expr, expected: pl.Expr) -> pl.Expr:
    return pl.when(observed == 0).then(0.0).when(observed > 0).then(observed * (observed / expected).log())


def keyness(frequencies: list[pl.Expr], sizes: list[int]) -> pl.Expr:
    """The log-likelihood that a type is not equally frequent in groups of these sizes."""
    rate = pl.sum_horizontal(frequencies) / sum(sizes)
    return 2 * pl.sum_horizontal(_cell(own, rate * size) for own, size in zip(frequencies, sizes, strict=True))
