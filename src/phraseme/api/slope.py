"""`slope`: how surprisal moves across given expressions."""

from collections.abc import Iterable

from phraseme.api.calling import frame_function, stream_function
from phraseme.api.given import Given, on_first_members
from phraseme.api.rows import Record
from phraseme.errors import InputError
from phraseme.formats.inputs import Input, open_source
from phraseme.formats.outputs import Result
from phraseme.options import SlopeOptions, listed
from phraseme.predictability import measures
from phraseme.text import Expression, Text


def run(input: Input, options: SlopeOptions) -> Result:
    """How does surprisal move across these given expressions? One row per occurrence."""
    source = open_source(input, options)
    given = Given(source, options)
    names = options.chosen("measures")

    from phraseme.predictability.scorer import Scorer

    scorer = Scorer(options, "sentence")
    texts: Iterable[Text] = given.texts()
    wanted = measures.members_and_neighbours if {"step_in", "step_out"} & set(names) else measures.members
    by_tag = any(name.startswith("slope_pos") for name in names)
    if by_tag:  # their norms come from the whole corpus
        texts = list(texts)
        by_tag = any(word.tag for text in texts for word in text.words)
        if not by_tag and "all" not in listed(options.measures):
            raise InputError("slope_pos_mean and slope_pos_minmax need part-of-speech tags. Give a tagged corpus.")
    texts = map(measures.with_slopes, scorer.score(texts, None if by_tag or options.all_words else wanted))
    texts = list(texts) if by_tag else texts
    measurer = measures.Measurer(scorer.per_nat, options.language, texts if by_tag else ())

    def measured(text: Text, expression: Expression) -> Record:
        return {name: measurer(name, text, expression) for name in names}

    return Result(
        source,
        scorer.conventions,
        texts,
        lambda scored: given.tabulate(scored, ["surprisals", "slope", *names], measured),
        lambda text: on_first_members(text, ["slope", *names], measured),
    )


slope = frame_function("slope", run, SlopeOptions)
iter_slope = stream_function("iter_slope", run, SlopeOptions)
