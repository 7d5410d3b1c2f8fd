"""The occurrences of word sequences in one shard, and what is counted of them."""

from collections.abc import Iterator
from functools import reduce
from operator import and_

import numpy as np
import polars as pl

from phraseme.discovery.keys import Keys, Kind, Slots
from phraseme.text import english

SLOTS = ("first", "middle", "last")
_WIDEST = 63  # words from an occurrence's first member to its last: its shape has a bit for each
_SLOT_TYPES = dict.fromkeys(Slots._fields, pl.String) | {"kind": pl.UInt8, "is_verb": pl.Boolean}


def _ahead(name: str, steps: int) -> pl.Expr:
    return pl.col(name).shift(-steps)


class Shard:
    """`sentences` may have a column `found`, with the members of each expression that the tagger marked."""

    def __init__(self, sentences: pl.DataFrame, keys: Keys, longest: int) -> None:
        self._sentences, self._keys, self._longest = sentences, keys, longest
        tokens = sentences.select(
            row=pl.int_range(pl.len(), dtype=pl.UInt32),
            position=pl.int_ranges(pl.col("forms").list.len(), dtype=pl.UInt32),
            form="forms",
        ).explode("position", "form")
        forms = tokens["form"].unique()
        table = pl.DataFrame(list(map(keys.slots, forms)), _SLOT_TYPES, orient="row").with_columns(form=forms)
        is_hyphen, is_word = pl.col("folded") == "-", pl.col("kind") != Kind.MARK
        joins = (_ahead("run", 1) == pl.col("run")) & (_ahead("kind", 1) == Kind.CONTENT)
        self._words = (
            tokens.join(table, on="form", maintain_order="left")
            # A run is a stretch that no punctuation and no sentence end breaks.
            .with_columns(run=((pl.col("position") == 0) | ~(is_word | is_hyphen)).cum_sum(), hyphen=is_hyphen.shift(1))
            .filter(is_word)
            .with_columns(first=pl.when(joins).then("modifier").otherwise("base"))
            .with_row_index("at")
        )

    def counts(self) -> dict[str, pl.DataFrame]:
        """Of each type, of each word in each slot of a key, and of the words in each document."""
        types = (
            self._occurrences(None)
            .group_by("key")
            .agg(frequency=pl.len(), loose=pl.col("loose").sum(), tagged=pl.col("tagged").sum())
        )
        words = [
            self._words.group_by(word=slot).agg(frequency=pl.len()).with_columns(slot=pl.lit(slot)) for slot in SLOTS
        ]
        sizes = self._of_sentences(self._words).group_by("document", "group").agg(words=pl.len())
        return {"types": types, "words": pl.concat(words), "sizes": sizes}

    def facets(self, uses: pl.DataFrame) -> pl.DataFrame:
        """How often each type has each spelling, neighbour, document and group."""
        words, at = self._words, uses["at"]
        end = at + 63 - uses["shape"].bitwise_leading_zeros()
        neighbours = words.select(
            pl.when(_ahead("run", step) == pl.col("run")).then(_ahead("folded", step)).alias(name)
            for name, step in (("left", -1), ("right", 1))
        )
        yes = lambda flags: flags.cast(pl.String).replace("false", None)  # noqa: E731
        values = self._of_sentences(words[at]).select(
            pl.col("document").cast(pl.String),
            "group",
            key=uses["key"],
            spelling=self._spellings(uses),
            left=neighbours["left"].gather(at),
            right=neighbours["right"].gather(end),
            gapped=yes(uses["shape"].bitwise_count_ones() < end - at + 1),
            capitalised=yes(words["form"].gather(end).str.contains(r"^\p{Lu}")),
        )
        long = values.unpivot(index="key", variable_name="facet").drop_nulls()
        return long.group_by("key", "facet", "value").agg(frequency=pl.len())

    def uses(self, wanted: pl.Series) -> pl.DataFrame:
        starts = wanted.str.extract(r"^(\S+)").unique()
        return self._occurrences(starts).filter(pl.col("key").is_in(wanted.implode()))

    def placed(self, uses: pl.DataFrame, seed: int, most: int | None) -> pl.DataFrame:
        """The uses with their sentences and members, or of each type only those that come first in a seeded order."""
        sentence = self._sentences["sentence"].gather(self._words["row"].gather(uses["at"]))
        # The order is of sentences, so that the types' samples share them, and the models read fewer.
        uses = uses.with_columns(sentence, order=pl.Series(_scrambled(sentence.to_numpy(), seed)))
        uses = uses.sort("order", "at", "shape")
        if most is not None:
            uses = uses.filter(pl.int_range(pl.len()).over("key") < most)
        members = pl.concat_list(self._members(uses, self._words["position"])).list.drop_nulls()
        return uses.select("key", "order", "sentence", members=members)

    def _of_sentences(self, words: pl.DataFrame) -> pl.DataFrame:
        return self._sentences.select("document", "group")[words["row"]]

    def _members(self, uses: pl.DataFrame, column: pl.Series) -> Iterator[pl.Series]:
        """For each step from the first member, the column's value where that word is a member."""
        for step in range(int(uses["shape"].max() or 3).bit_length()):  # type: ignore[arg-type]
            index = pl.when(pl.col("shape") & (1 << step) > 0).then(pl.col("at") + step)
            yield column.gather(uses.select(index).to_series()).rename(str(step))

    def _spellings(self, uses: pl.DataFrame) -> pl.Series:
        form = pl.col("form").str.replace_all("’", "'")
        lead = pl.when("hyphen").then(pl.lit("-")).when(~form.str.contains("^(?:'|n't$)")).then(pl.lit(" "))
        _, *rest = self._members(uses, self._words.select(lead.fill_null("") + form).to_series())
        firsts = self._words.select("position", form)[uses["at"]].with_columns(
            rest=pl.DataFrame(rest).select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()
        )
        by_chance = (
            (pl.col("position") < 2) & ~pl.col("rest").str.contains(r"\p{Lu}") & form.str.contains(r"^.\P{Lu}*$")
        )
        return firsts.select(
            pl.when(by_chance).then(form.str.to_lowercase()).otherwise(form) + pl.col("rest")
        ).to_series()

    def _occurrences(self, starts: pl.Series | None) -> pl.DataFrame:
        patterns = [(tuple(range(size)), pl.lit(True), False) for size in range(2, self._longest + 1)]
        patterns += _gapped(self._longest) if self._keys.has_gaps else []
        words, found = self._words, []
        begins = pl.Series([True]) if starts is None else words["first"].is_in(starts.implode())
        for steps, condition, loose in patterns:
            fits = words.select(condition & (_ahead("run", steps[-1]) == pl.col("run")) & begins).to_series()
            at = fits.arg_true()
            slots = ["first", *["middle"] * (len(steps) - 2), "last"]
            parts = [pl.lit(words[slot].gather(at + step)) for slot, step in zip(slots, steps, strict=True)]
            shape = pl.lit(sum(1 << step for step in steps), pl.UInt64)
            found.append(pl.select(key=pl.concat_str(parts, separator=" "), at=at, shape=shape, loose=loose))
        counted = pl.concat(found).with_columns(tagged=False)
        if "found" not in self._sentences.columns:
            return counted
        tagged = self._tagged(counted.schema)
        return pl.concat([tagged, counted.join(tagged, on=["at", "shape"], how="anti")])

    def _tagged(self, schema: pl.Schema) -> pl.DataFrame:
        index = {(row, position): at for at, row, position in self._words.select("at", "row", "position").iter_rows()}
        rows = []
        for row, (forms, found) in enumerate(self._sentences.select("forms", "found").iter_rows()):
            for members in found:
                steps = [index[row, member] - index[row, members[0]] for member in members]
                if steps[-1] < _WIDEST:
                    key = self._keys.of([forms[member] for member in members])
                    rows.append((key, index[row, members[0]], sum(1 << step for step in steps), False, True))
        return pl.DataFrame(rows, schema, orient="row")


def _gapped(longest: int) -> list[tuple[tuple[int, ...], pl.Expr, bool]]:
    """Steps to the members, the test of them, and whether the pattern is too loose to vouch for a type alone."""

    def kinds(*wanted: Kind) -> pl.Expr:
        return reduce(and_, (_ahead("kind", step) == kind for step, kind in enumerate(wanted, 1)))

    def among(step: int, words: frozenset[str]) -> pl.Expr:
        return pl.col("folded").is_in(words).shift(-step)

    verb = pl.col("is_verb") & (pl.col("kind") == Kind.CONTENT)
    determiner, content = Kind.DETERMINER, Kind.CONTENT
    light = pl.col("base").is_in(english.LIGHT_VERBS) & verb
    patterns = [
        ((0, 2), verb & among(1, english.OBJECTS) & among(2, english.SEPARABLE), False),  # look it up
        ((0, 2), verb & among(1, english.OBJECTS) & among(2, frozenset({"in", "on", "over", "through"})), True),
        ((0, 3), verb & kinds(determiner, content) & among(3, english.SEPARABLE), False),  # look the word up
        ((0, 4), verb & kinds(determiner, content, content) & among(4, english.SEPARABLE), True),
        ((0, 2), light & kinds(content, content) & (_ahead("kind", 3).ne_missing(content) | _ends(2)), True),
        ((0, 1, 3), verb & kinds(determiner, content, content), True),  # take a long walk
    ]
    return [pattern for pattern in patterns if len(pattern[0]) <= longest]


def _ends(step: int) -> pl.Expr:
    return _ahead("run", step + 1).ne_missing(pl.col("run"))


def _scrambled(numbers: np.ndarray, seed: int) -> np.ndarray:
    """SplitMix64's finaliser: unlike a library's hash, it is the same in every release."""
    mixed = numbers.astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed
