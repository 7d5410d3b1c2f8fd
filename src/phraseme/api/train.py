"""`train`: fitting a model to the user's annotations."""

import logging
import random
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path

from phraseme.api.given import Given
from phraseme.api.judge import candidates_of, table_of
from phraseme.engine.stored import SETTINGS
from phraseme.errors import InputError
from phraseme.formats.files import make_folder
from phraseme.formats.inputs import Source, open_source
from phraseme.formats.labels import NO, YES, read_labels
from phraseme.formats.table import key
from phraseme.identification.examples import Sentence
from phraseme.identification.fitting import Recipe, fit_tagger
from phraseme.lexicalisation.dictionaries import Dictionaries
from phraseme.lexicalisation.evidence import Settings
from phraseme.lexicalisation.judge import Judge, fit_variant, load_judge
from phraseme.options import GPT2, TrainJudgeOptions, TrainTaggerOptions, listed

log = logging.getLogger(__name__)

_HELD_OUT = 0.1
_LEAST_TO_SPLIT = 200  # sentences: a tenth of fewer would choose the epoch and the calibration by chance
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _prepare(folder: Path) -> None:
    if (folder / SETTINGS).exists() or (folder / "README.md").exists() or (folder / "weights.safetensors").exists():
        raise InputError("holds a model or a README.md that would be lost. Choose a new folder.", folder)
    make_folder(folder)


def train_tagger(task: str, data: Sequence[Path], folder: Path, options: TrainTaggerOptions) -> dict[str, float]:
    if options.epochs < 1 or options.rank < 1:
        raise InputError("--epochs and --rank must be at least 1.")

    def read(paths: Sequence[str | Path], complete: bool) -> list[Sentence]:
        return [each for path in paths for each in _sentences(Path(path), task, complete, options)]

    training = read(data, task == "find")
    development = read(listed(options.dev), task == "find")
    if not development and len(training) >= _LEAST_TO_SPLIT:
        training, development = _split(training, task, options.seed)
    training += read(listed(options.partial), False)
    _prepare(folder)
    log.info("Training on %d sentences, with %d for development.", len(training), len(development))
    settings = {each.name: getattr(options, each.name) for each in fields(Recipe) if each.name != "tasks"}
    return fit_tagger(training, development, Recipe((task,), **settings), folder, options.device)


def _split(sentences: list[Sentence], task: str, seed: int) -> tuple[list[Sentence], list[Sentence]]:
    # A model could learn an expression's usual reading by heart, so usage is held out by expression.
    keys: list[Hashable] = [each.expressions[0].lemma if task == "usage" else each.forms for each in sentences]
    distinct = list(dict.fromkeys(keys))
    held = set(random.Random(seed).sample(distinct, int(_HELD_OUT * len(distinct))))
    pairs = list(zip(sentences, keys, strict=True))
    return [each for each, own in pairs if own not in held], [each for each, own in pairs if own in held]


def _sentences(path: Path, task: str, complete: bool, options: TrainTaggerOptions) -> list[Sentence]:
    source = open_source(path, options)
    labels = _usage_labels(source, path, options) if task == "usage" else None
    merged: dict[Hashable, Sentence] = {}
    for number, sentence in enumerate(_marked(source, labels, complete, options)):
        # A table gives a sentence once for each of its expressions.
        known = merged.get(own := sentence.forms if source.table and task == "find" else number)
        merged[own] = replace(known, expressions=known.expressions + sentence.expressions) if known else sentence
    if not any(each.expressions for each in merged.values()):
        raise InputError("marks no expressions. Give an annotated corpus, or a table with an expression column.", path)
    return list(merged.values())


def _marked(
    source: Source, labels: list[bool | None] | None, complete: bool, options: TrainTaggerOptions
) -> Iterator[Sentence]:
    for text in Given(source, options).texts():
        label = None if labels is None else labels[text.id - 1]
        for sentence in text.by_sentence():
            forms = tuple(word.form for word in sentence.words)
            if labels is None:
                yield Sentence(forms, sentence.expressions, complete)
            elif label is not None and sentence.expressions:
                yield Sentence(forms, tuple(replace(e, idiomatic=float(label)) for e in sentence.expressions), complete)


def _usage_labels(source: Source, path: Path, options: TrainTaggerOptions) -> list[bool | None]:
    if (
        not (table := source.table)
        or not source.shaped
        or source.shaped.cells.height != table.frame.height
        or source.is_split
    ):
        raise InputError("usage is learnt from a table with a sentence, an expression and a label in each row.", path)
    column = table.required("label", options.label_column)
    yes, no = {"idiomatic", "figurative"}, {"literal", "non-idiomatic"}
    if key(column) == "idiomatic":
        yes, no = yes | YES, no | NO
    elif {"mwe", "target", "setting"} <= set(map(key, table.frame.columns)):  # SemEval-2022
        yes, no = {"0"}, {"1"}
    return read_labels(table, column, options.positive, yes, no)


def train_judge(data: Path, folder: Path, options: TrainJudgeOptions) -> None:
    table = table_of(data, options)
    assert table is not None
    yes, no = YES | {"lexicalised", "lexicalized", "accept"}, NO | {"not lexicalised", "not lexicalized", "reject"}
    labels = read_labels(table, table.required("label", options.label_column), options.positive, yes, no)
    pairs = [
        (each, label)
        for each, label in zip(candidates_of(table, options), labels, strict=True)
        if each.expression and label is not None
    ]
    if len(pairs) < len(labels):
        log.warning("Rows without an expression or a label, which teach nothing: %d.", len(labels) - len(pairs))
    candidates, decisions = [each for each, _ in pairs], [label for _, label in pairs]
    dictionaries = Dictionaries(listed(options.dictionary), options.dictionary_encoding) if options.dictionary else None
    _prepare(folder)
    if options.encoder is None and options.language == "en" and options.language_model == GPT2:
        shipped = load_judge(device=options.device)
        judge = Judge(shipped.settings, shipped.prior, device=options.device)
    else:
        judge = Judge(
            Settings(options.encoder or _MULTILINGUAL, options.language_model, options.language),
            None,
            device=options.device,
        )
    for name, inputs in judge.variants(candidates, dictionaries).items():
        judge.regressions[name] = fit_variant(inputs, decisions, candidates, options.seed)
    card = (
        "# A phraseme judge\n\nIt gives the probability that an expression is **lexicalised**.\n\n"
        f"- Trained on {len(decisions):,} labels, of which {sum(decisions):,} say lexicalised; seed {options.seed}\n"
        f"- Encoder: `{judge.witnesses.encoder.reference}`; language model: `{judge.settings.language_model}`\n"
        f"- Language: {options.language}\n- Dictionaries: {', '.join(dictionaries.names) if dictionaries else 'none'}\n"
    )
    judge.save(folder, card)
