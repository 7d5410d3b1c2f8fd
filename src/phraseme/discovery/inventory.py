"""From a corpus to its ranked types: count everything, survey a shortlist, and show the models a sample of the best."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from phraseme import progress
from phraseme.discovery import association, columns, ranking
from phraseme.discovery.counting import Shard
from phraseme.discovery.keys import Keys
from phraseme.discovery.sentences import Placed, sentence_frame
from phraseme.discovery.totals import Totals
from phraseme.errors import InputError
from phraseme.options import DiscoverOptions
from phraseme.runs.annotating import MODEL_SHARD
from phraseme.runs.folder import Frames, Run, Task, digest_of, read_part
from phraseme.streams import chunks

log = logging.getLogger(__name__)

_COUNTING_SHARD = 2_000_000  # characters
_USUAL_TOP, _COUNTED_TOP = 1500, 10_000
_SHORTLIST = 3  # times as long as the result
_TYPES_AT_ONCE, _JUDGED_AT_ONCE = 400_000, 1000


class Inventory:
    def __init__(self, run: Run, totals: Totals, options: DiscoverOptions) -> None:
        self._run, self._totals, self._options = run, totals, options
        self._keys = Keys(options.language, options.lemmatise)
        self._top = (
            (_COUNTED_TOP if options.counts_only else _USUAL_TOP) if options.top is None else options.top or None
        )
        self._sentences: list[Path] = []

    def make(self, texts: Iterable[Placed], known: set[str]) -> pl.DataFrame:
        """A row for each type, with all that was measured on the way. `known` keys are left out."""
        options, totals = self._options, self._totals
        self._count(texts)
        groups = totals.groups()
        types = self._surveyed(self._shortlist(sum(groups.values()), known))
        types = self._kept(types.with_columns(ranking.score("counts")), self._top)
        totals.add("chosen", types.select("key"))
        uses, sentences = totals.sample(max(options.samples, columns.EXAMPLES))
        types = types.join(columns.examples(uses, sentences), on="key")
        if options.group_by:
            types = columns.with_groups(types, totals.by_group(), groups)
        if not options.counts_only:
            types = self._examined(types, uses.filter(pl.col("turn") <= options.samples), sentences)
        return ranking.best(types, options.rank_by if options.rank_by in types.columns else "score", None)

    def _stage(self, name: str, parts: Sequence[str], tasks: Iterable[Task], total: int | None = None) -> list[Path]:
        """Do the tasks, and make each part a table. Returns the first part's files."""
        shards = []
        for shard, _ in self._run.stage(name, parts, tasks):
            shards.append(shard)
            progress.report(f"Shards to {name}", len(shards), total)
        progress.report(f"Shards to {name}", 1, 1)
        if not shards:
            raise InputError("the input has no text that can be read.")
        for part in parts:
            self._totals.add(part, [shard[part] for shard in shards])
        return [shard[parts[0]] for shard in shards]

    def _count(self, texts: Iterable[Placed]) -> None:
        options = self._options
        size = options.shard_size or (MODEL_SHARD if options.exhaustive else _COUNTING_SHARD)
        bare = (each._replace(text=replace(each.text, origin=None)) for each in texts)
        tasks = (
            Task(partial(_count, shard, options), digest_of(f"{each[1:]} {each.text.content}" for each in shard))
            for shard in chunks(bare, size, lambda each: len(each.text.content) + 1)
        )
        self._sentences = self._stage("count", ["sentences", "types", "words", "sizes"], tasks)

    def _shortlist(self, total: int, known: set[str]) -> pl.DataFrame:
        options = self._options
        progress.report("Adding up", 0, None)
        frequent = self._totals.types(options.min_count)
        words = self._totals.words(1 if options.exhaustive else options.min_count)
        left_out = pl.Series(list(known), dtype=pl.String).implode()
        count, best = frequent.select(pl.len()).collect().item(), []
        for start in range(0, max(count, 1), _TYPES_AT_ONCE):
            types = frequent.slice(start, _TYPES_AT_ONCE).filter(~pl.col("key").is_in(left_out)).collect()
            types = columns.with_words(types, words, self._keys).with_columns(**association.measures(total))
            types = types.with_columns(listed=pl.col("key").is_in(ranking.listed(self._keys).implode()))
            best.append(types.with_columns(ranking.score("shortlist")))
            if self._top:
                best = [self._kept(pl.concat(best), _SHORTLIST * self._top)]
        progress.report("Adding up", 1, 1)
        log.info("Words: %s. Candidate types: %s.", f"{total:,}", f"{count:,}")
        return pl.concat(best)

    def _kept(self, types: pl.DataFrame, most: int | None) -> pl.DataFrame:
        """The best so far, and whatever the tagger found in an exhaustive run."""
        column = self._options.rank_by if self._options.rank_by in types.columns else "score"
        return pl.concat([ranking.best(types.filter(~pl.col("tagged")), column, most), types.filter("tagged")])

    def _surveyed(self, types: pl.DataFrame) -> pl.DataFrame:
        self._stage("survey", ["facets", "sample"], self._by_shard(_survey, types["key"]), len(self._sentences))
        return types.join(self._totals.profiles(), on="key").with_columns(all_documents=self._totals.documents())

    def _by_shard(self, work: Callable[..., Frames], keys: pl.Series) -> Iterator[Task]:
        for path in self._sentences:
            yield Task(partial(work, read_part(path), keys, self._options), digest_of(keys.sort()))

    def _examined(self, types: pl.DataFrame, uses: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
        options = self._options
        if options.exhaustive:
            self._stage("examine", ["evidence"], self._by_shard(_examine_all, types["key"]), len(self._sentences))
        else:
            sentences = sentences.filter(pl.col("sentence").is_in(uses["sentence"].implode()))
            batch = pl.col("content").str.len_chars().cum_sum() // (options.shard_size or MODEL_SHARD)
            batches = sentences.with_columns(batch=batch).partition_by("batch") or [sentences]
            tasks = (_task(_examine, own, uses.join(own, on="sentence", how="semi"), options) for own in batches)
            self._stage("examine", ["evidence"], tasks, len(batches))
        types = columns.with_evidence(types, self._totals.evidence(), options.unit)
        names = list(types.select("key", "expression").sort("key").iter_slices(_JUDGED_AT_ONCE)) or [types]
        tasks = (Task(partial(_judge, own, options), digest_of(own["expression"])) for own in names)
        verdicts = pl.concat(map(read_part, self._stage("judge", ["verdicts"], tasks, len(names))))
        return types.join(verdicts, on="key").with_columns(ranking.score("models"))


def _task(work: Callable[..., Frames], sentences: pl.DataFrame, uses: pl.DataFrame, options: DiscoverOptions) -> Task:
    uses = uses.sort("sentence", "key", "turn")
    return Task(partial(work, sentences, uses, options), digest_of(map(str, uses.iter_rows())))


def _shard(sentences: pl.DataFrame, options: DiscoverOptions) -> Shard:
    return Shard(sentences, Keys(options.language, options.lemmatise), options.max_words)


def _count(texts: list[Placed], options: DiscoverOptions) -> Frames:
    sentences = sentence_frame(texts, options.language)
    if options.exhaustive:
        from phraseme.discovery.examining import with_tags

        sentences = with_tags(sentences, options)
    return {"sentences": sentences, **_shard(sentences, options).counts()}


def _survey(sentences: pl.DataFrame, wanted: pl.Series, options: DiscoverOptions) -> Frames:
    shard = _shard(sentences, options)
    uses = shard.uses(wanted)
    most = max(options.samples, columns.EXAMPLES)
    return {"facets": shard.facets(uses), "sample": shard.placed(uses, options.seed, most)}


def _examine(sentences: pl.DataFrame, uses: pl.DataFrame, options: DiscoverOptions) -> Frames:
    from phraseme.discovery.examining import examine

    return {"evidence": examine(sentences, uses, options)}


def _examine_all(sentences: pl.DataFrame, wanted: pl.Series, options: DiscoverOptions) -> Frames:
    shard = _shard(sentences, options)
    return _examine(sentences, shard.placed(shard.uses(wanted), options.seed, None), options)


def _judge(types: pl.DataFrame, options: DiscoverOptions) -> Frames:
    from phraseme.discovery.examining import judged

    return {"verdicts": judged(types, options)}
