"""Every job's options, stated once: the functions take them as keywords, and the commands as flags."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from phraseme.errors import InputError

T = TypeVar("T")

TableFormat = Literal["csv", "tsv", "xlsx", "jsonl", "parquet"]
CorpusFormat = Literal["conllu", "cupt", "conllulex", "dimsum", "vrt"]
Format = Literal["text", TableFormat, CorpusFormat]
Predictor = Literal["entropy", "length", "frequency"]
Measure = Literal[
    "delta",
    "mean",
    "range",
    "fluctuation",
    "curvature",
    "step_in",
    "step_out",
    "pmi",
    "slope_pos_mean",
    "slope_pos_minmax",
]
Precision = Literal["float32", "bfloat16"]
Names = str | Sequence[str]  # one name, several, or several parted by commas
GPT2 = "openai-community/gpt2"
PAPER_ENCODER = "setu4993/smaller-LaBSE"


def option(default: T, help: str, choices: Any = None) -> T:
    return field(default=default, metadata={"help": help, "choices": get_args(choices)})


def listed(value: Names) -> list[str]:
    values = [value] if isinstance(value, str) else value
    return [part.strip() for each in values for part in each.split(",") if part.strip()]


def literal_values(annotation: Any) -> tuple[str, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(value for part in get_args(annotation) for value in literal_values(part))


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for each in fields(self):
            value, several = getattr(self, each.name), each.metadata["choices"]
            allowed = (*several, "all") if several else literal_values(each.type)
            for given in listed(value) if several else [value]:
                if allowed and given is not None and given not in allowed:
                    raise InputError(f"{each.name} cannot be '{given}'. Choose from {', '.join(allowed)}.")

    def chosen(self, name: str) -> list[str]:
        """The values of an option that takes several, with `all` spelt out."""
        given = listed(getattr(self, name))
        choices = next(each.metadata["choices"] for each in fields(self) if each.name == name)
        return list(choices if "all" in given else dict.fromkeys(given))


@dataclass(frozen=True, kw_only=True)
class Opening(Options):
    format: Format | None = option(None, "The input's format, where its name and first lines do not show it.")
    encoding: str = option("utf-8", "The input's encoding.")
    sheet: str | None = option(None, "The sheet of a workbook to read.")


@dataclass(frozen=True, kw_only=True)
class Reading(Opening):
    layout: Literal["lines", "paragraphs"] | None = option(None, "What a text is in plain text. Default: recognised.")
    join: Literal["natural", "spaces", "none"] = option("natural", "How to space words that come already split.")
    language: str = option("en", "The language, for sentence ends, inflection and word frequency.")
    text_column: Names = option((), "The column of sentences, or several such columns.")
    word_column: str | None = option(None, "The column of words, in a table with a word per row.")
    region_column: Names = option((), "The column of regions, or one column for each region, in order.")
    group_by: Names = option((), "The columns that tell which text a word or region belongs to.")
    order_by: Names = option((), "The columns that give a word's or region's position in its text.")
    participant_column: str | None = option(None, "The column that tells readers of one text apart.")


@dataclass(frozen=True, kw_only=True)
class Running(Options):
    precision: Precision = option("float32", "bfloat16 is faster, and not exact.")
    device: str | None = option(None, "cpu, cuda, cuda:1, mps. Default: the best present.")


@dataclass(frozen=True, kw_only=True)
class Scoring(Reading, Running):
    model: str | Path = option(GPT2, "A causal language model on the Hugging Face hub, or its folder.")
    unit: Literal["bits", "nats"] = option("bits", "The unit of surprisal.")
    bos: bool = option(True, "Begin with the start token. Without it the first word has no value.")
    leading_space: bool = option(False, "Put a space before the first word.")
    correction: bool = option(True, "Charge each word for its own end, not the next word.")
    context: Literal["text", "sentence"] | None = option(
        None, "What the model reads at once. Default: the text for surprisal, otherwise the sentence."
    )
    stride: int | None = option(None, "Tokens between the windows of a long text. Default: half a window.")
    preceding: str | None = option(None, "Context that is read before each text, and not scored.")
    preceding_column: str | None = option(None, "The column that holds such context.")


@dataclass(frozen=True, kw_only=True)
class Sharding(Options):
    run_dir: str | Path | None = option(None, "A folder that keeps finished work. The same command resumes from it.")
    workers: int | None = option(None, "Share the work among this many processes.")
    scheduler: str | None = option(None, "Share the work among the workers of the Dask scheduler at this address.")
    shard_size: int | None = option(None, "Characters in a shard. Default: 100,000, and 2 million for counting.")


@dataclass(frozen=True, kw_only=True)
class Drawing(Options):
    condition_column: str | None = option(None, "The column of conditions, for a figure.")


@dataclass(frozen=True, kw_only=True)
class Sloping(Scoring):
    all_words: bool = option(False, "Score every word, not just those that a slope needs. A page always does.")


@dataclass(frozen=True, kw_only=True)
class SurprisalOptions(Sharding, Drawing, Scoring):
    predictors: Names = option((), "More columns.", Predictor)
    lags: int = option(0, "Add the values of this many words before, up to 3.")
    subwords: bool = option(False, "Give a row for each of the model's tokens.")


@dataclass(frozen=True, kw_only=True)
class FindOptions(Sharding, Sloping):
    tagger: str | Path | None = option(None, "A folder from `phraseme train find`. Default: the shipped tagger.")
    lexicon: str | Path | Sequence[str] | None = option(None, "Mark the expressions of this list instead.")
    lexicon_encoding: str = option("utf-8", "The list's encoding.")
    with_tagger: bool = option(False, "Mark the tagger's expressions beside the lexicon's.")
    gaps: Literal["verbal", "any", "none"] = option("verbal", "Where a lexicon's expression may have a gap.")
    longest: bool = option(False, "Of overlapping matches keep only the longest.")
    category: Names = option((), "Keep only these categories.")
    min_confidence: float = option(0.0, "Keep only the tagger's expressions with at least this confidence.")
    slope: bool = option(True, "Measure each expression's slope, which needs the language model.")


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(Sharding, Running, Reading):
    group_by: Names = option((), "Compare groups: file, folder, a table's columns, or a corpus's attributes.")
    min_count: int = option(3, "The fewest uses of a type.")
    max_words: int = option(5, "The most words in a counted type, up to 8.")
    lemmatise: bool = option(True, "Group inflected and gapped variants.")
    top: int | None = option(None, "How many types to keep; 0 for all. Default: 1,500, or 10,000 with --counts-only.")
    rank_by: str = option("score", "The column that ranks the types.")
    not_in: Names = option((), "Leave out what these list: word lists, WN-LMF files, lexicons in wn, or wordnet.")
    not_in_encoding: str = option("utf-8", "The encoding of those word lists.")
    counts_only: bool = option(False, "Load no model.")
    exhaustive: bool = option(False, "Read every sentence with the models, which finds rare expressions too.")
    samples: int = option(4, "The most uses of each type that the models read.")
    seed: int = option(0, "The seed of that sample.")
    model: str | Path = option(GPT2, "The causal language model for slopes.")
    unit: Literal["bits", "nats"] = option("bits", "The unit of surprisal.")
    tagger: str | Path | None = option(None, "A folder from `phraseme train find`. Default: the shipped tagger.")
    judge: str | Path | None = option(None, "A folder from `phraseme train judge`. Default: the shipped judge.")


@dataclass(frozen=True, kw_only=True)
class Locating(Reading):
    expression: str | None = option(None, "One expression to look for in every text.")
    expression_column: str | None = option(None, "The column of expressions.")
    occurrence: Literal["first", "last", "all"] = option("first", "Which to take where an expression is repeated.")


@dataclass(frozen=True, kw_only=True)
class SlopeOptions(Drawing, Locating, Sloping):
    measures: Names = option((), "More columns.", Measure)


@dataclass(frozen=True, kw_only=True)
class UsageOptions(Locating, Running):
    model: str | Path | None = option(None, "A folder from `phraseme train usage`. Default: the shipped model.")


def for_page(options: T) -> T:
    """On a page, a word left unshaded would pass for a predictable one."""
    return replace(options, all_words=True) if isinstance(options, Sloping) else options


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Options):
    format: CorpusFormat | None = option(None, "The files' format, where their names and first lines do not show it.")
    encoding: str = option("utf-8", "The files' encoding.")
    train: str | Path | None = option(None, "The training corpus, to score seen and unseen expressions apart.")
    samples: int = option(1000, "Bootstrap samples, of sentences.")
    seed: int = option(0, "The bootstrap's seed.")


@dataclass(frozen=True, kw_only=True)
class SlopeStudyOptions(Running):
    model: str = option(GPT2, "The causal language model.")
    corpus: str | Path | None = option(None, "Run the first half on this annotated corpus, in place of DiMSUM.")
    other_models: Names = option(
        "EleutherAI/pythia-70m,HuggingFaceTB/SmolLM2-135M", "Models to compare. Default: Pythia-70m and SmolLM2-135M."
    )
    paper_only: bool = option(False, "Stop after the paper's own analyses.")
    seed: int = option(0, "The seed of the random samples.")


@dataclass(frozen=True, kw_only=True)
class LexicalisationStudyOptions(Options):
    model: str = option(PAPER_ENCODER, "The encoder to fine-tune.")
    device: str | None = option(None, "cpu, cuda, cuda:1, mps. Default: the best present.")
    replicates: int = option(100, "How many bootstrap replicates to reach. Those already in the folder count.")
    report_only: bool = option(False, "Train nothing, and report on the replicates finished so far.")
    wordnet: str | None = option(None, "The wordnet of the pool: a WN-LMF file, or a lexicon installed in wn.")
    warmup: float = option(0.1, "The share of the steps over which the learning rate rises.")
    seed: int = option(0, "The seed of the samples and of training.")


@dataclass(frozen=True, kw_only=True)
class Candidates(Opening):
    expression_column: str | None = option(None, "The column of expressions.")
    definition_column: str | None = option(None, "The column of definitions.")
    hypernym_column: str | None = option(None, "The column of hypernyms.")
    dictionary: Names = option((), "Lists of headwords to use as evidence: files, or moby.")
    dictionary_encoding: str = option("utf-8", "The encoding of those files.")


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(Candidates, Running):
    model: str | Path | None = option(None, "A folder from `phraseme train judge`. Default: the shipped judge.")
    wordnet: str | None = option(None, "A lexicon installed in wn, such as oewn:2025, in place of a file.")
    definition: str | None = option(None, "The definition of an expression that is given as text.")
    hypernym: str | None = option(None, "Its hypernym.")
    threshold: float = option(0.5, "The probability below which the verdict is 'not lexicalised'.")
    filter: bool = option(True, "Set aside a wordnet's proper names, and its biological and chemical terms.")


@dataclass(frozen=True, kw_only=True)
class Training(Options):
    label_column: str | None = option(None, "The column of labels.")
    positive: str | None = option(None, "The label that means idiomatic, or lexicalised.")
    seed: int = option(0, "The same seed gives the same model.")
    device: str | None = option(None, "cpu, cuda, cuda:1, mps. Default: the best present.")


@dataclass(frozen=True, kw_only=True)
class TrainTaggerOptions(Locating, Training):
    encoder: str = option("FacebookAI/roberta-base", "An encoder on the Hugging Face hub, or its folder.")
    dev: Names = option((), "Development data. Default: a tenth of the training data, from 200 sentences up.")
    partial: Names = option((), "More training data, in which only some expressions are marked.")
    teacher: str | None = option(None, "A tagger that guesses what the partial data leaves unmarked.")
    start: str | None = option(None, "A model to go on training: a folder, or shipped.")
    epochs: int = option(8, "The most epochs. Training stops after three with no gain.")
    learning_rate: float = option(6e-4, "The peak learning rate.")
    rank: int = option(32, "The rank of the adapters.")


@dataclass(frozen=True, kw_only=True)
class TrainJudgeOptions(Candidates, Training):
    encoder: str | None = option(None, "A sentence encoder. Default: the shipped judge's, or a multilingual one.")
    language_model: str = option(GPT2, "The causal model for surprisal.")
    language: str = option("en", "The language of the expressions.")
