"""`find`: which expressions a text holds."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from phraseme.api import rows
from phraseme.api.calling import frame_function, stream_function
from phraseme.errors import InputError
from phraseme.formats import word_list
from phraseme.formats.inputs import Input, open_source
from phraseme.formats.outputs import Result
from phraseme.identification.finder import Finder
from phraseme.identification.lexicon import Entry, Lexicon
from phraseme.options import GPT2, FindOptions, listed
from phraseme.predictability import measures
from phraseme.runs.annotating import Annotator, annotated, tolerance
from phraseme.text import Text
from phraseme.text.splitting import split_sentences, split_words

_COLUMNS = [
    *("text_id", "expression", "lemma", "category", "members", "start", "end"),
    *("confidence", "idiomatic", "slope", "delta"),
]


def run(input: Input, options: FindOptions) -> Result:
    """Which expressions are in this text? One row per occurrence."""
    if not 0 <= options.min_confidence <= 1:
        raise InputError("--min-confidence must be from 0 to 1.")
    if (Path(options.model) / "phraseme.json").exists():
        options = replace(options, tagger=options.model, model=GPT2)
    skip, unreadable = tolerance(options)
    source = open_source(input, options, skip)
    lexicon = Path(options.lexicon) if isinstance(options.lexicon, str | Path) else None
    conventions, texts = annotated("find", prepare, options, source.texts, [input, lexicon])

    def records(text: Text) -> list[rows.Record]:
        return [rows.occurrence(text, expression) for expression in text.expressions]

    return Result(
        source,
        conventions,
        texts,
        lambda found: rows.tabulate(source, found, _COLUMNS, records),
        marks_expressions=True,
        unreadable=unreadable,
    )


def prepare(options: FindOptions) -> Annotator:
    conventions: dict[str, str] = {}
    lexicon = tagger = None
    categories = set[str]()
    if options.lexicon is not None:
        lexicon = _lexicon(options)
        categories |= lexicon.kinds
        name = Path(options.lexicon).name if isinstance(options.lexicon, str | Path) else "given"
        conventions |= {"lexicon": name, "gaps": options.gaps}
    if lexicon is None or options.with_tagger or options.tagger:
        from phraseme.identification.tagger import load_tagger

        tagger = load_tagger(options.tagger, "find", options.precision, options.device)
        categories.update(tagger.settings.categories)
        conventions |= {"tagger": tagger.identity, "precision": options.precision}
    if unknown := set(listed(options.category)) - categories:
        raise InputError(
            f"there is no category '{min(unknown)}'. Choose from: {', '.join(sorted(categories)) or 'none'}."
        )

    finder = Finder(tagger, lexicon, options.gaps, options.longest, listed(options.category), options.min_confidence)

    def find_in(texts: Iterable[Text]) -> Iterable[Text]:
        return finder.find(split_sentences(split_words(text), options.language) for text in texts)

    if not options.slope:
        return Annotator(conventions, find_in)

    from phraseme.predictability.scorer import Scorer

    scorer = Scorer(options, "sentence")
    wanted = None if options.all_words else measures.members
    return Annotator(
        conventions | scorer.conventions,
        lambda texts: map(measures.with_slopes, scorer.score(find_in(texts), wanted)),
    )


def _lexicon(options: FindOptions) -> Lexicon:
    if not isinstance(options.lexicon, str | Path):
        return Lexicon(map(Entry, options.lexicon or ()), options.language)
    path = Path(options.lexicon)
    return _from_file(path, options.lexicon_encoding, options.language, path.exists() and path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _from_file(path: Path, encoding: str, language: str, _modified: int) -> Lexicon:
    return Lexicon((Entry(*entry) for entry in word_list.read(path, encoding)), language)


find = frame_function("find", run, FindOptions)
iter_find = stream_function("iter_find", run, FindOptions)
