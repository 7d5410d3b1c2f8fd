"""Adding up the shards in DuckDB, which spills to disk what memory cannot hold."""

import glob
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import duckdb
import polars as pl

from phraseme.errors import InputError

_MEMORY = "700MB"
_TYPES_AT_ONCE, _ROW_GROUP = 6_000_000, 20_000
_MEMORY_THREADS = 4  # each needs buffers of its own within that limit


class Totals:
    """Only counts, sums and extremes are aggregated: lists and sorted aggregates would not spill."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._connection, self._scratch, self._numbers = connection, scratch, count()

    def add(self, name: str, content: Sequence[Path] | pl.DataFrame) -> None:
        """Make these Parquet files, or this frame, a table."""
        if isinstance(content, pl.DataFrame):
            content.write_parquet(path := self._new_file())
            content = [path]
        files = [glob.escape(str(path.resolve())) for path in content]
        self._connection.read_parquet(files, hive_partitioning=False).create_view(name)

    def lazy(self, query: str) -> pl.LazyFrame:
        self._connection.sql(query).write_parquet(str(path := self._new_file()))
        return pl.scan_parquet(path, glob=False, hive_partitioning=False)

    def frame(self, query: str) -> pl.DataFrame:
        return self.lazy(query).collect()

    def _new_file(self) -> Path:
        return self._scratch / f"{next(self._numbers)}.parquet"

    def types(self, least: int) -> pl.LazyFrame:
        """Those that are frequent enough, or that the tagger marked."""
        return pl.concat(
            self.lazy(f"""
                select key, sum(frequency)::bigint as frequency, sum(tagged) > 0 as tagged from {table} group by key
                having sum(frequency) > sum(loose) and (sum(frequency) >= {least:d} or sum(tagged) > 0)""")
            for table in self._parts_of_types()
        )

    def _parts_of_types(self) -> Iterator[str]:
        """Names of tables, each good until the next. All the distinct keys are more than DuckDB can spill."""
        parts = -(-self.frame("select count(*) from types").item() // _TYPES_AT_ONCE)
        if parts <= 1:
            yield "types"
            return
        self._connection.sql(f"select *, hash(key) % {parts:d} as part from types").write_parquet(
            str(folder := self._new_file()), partition_by=["part"], row_group_size=_ROW_GROUP
        )
        for part in folder.iterdir():
            self.add("some_types", list(part.iterdir()))
            yield "some_types"
            shutil.rmtree(part)

    def words(self, least: int) -> pl.DataFrame:
        return self.frame(f"""
            select word, slot, sum(frequency)::double as marginal from words group by all
            having marginal >= {least:d}""")

    def groups(self) -> dict[str | None, int]:
        return dict(self.frame('select "group", sum(words)::bigint from sizes group by all order by all').iter_rows())

    def documents(self) -> int:
        return int(self.frame("select count(distinct document) from sizes").item())

    def profiles(self) -> pl.DataFrame:
        """Each surveyed type's usual spelling, its spread over the documents, and its commonest neighbours."""
        # An uninflected first word is the better citation form, unless it is rare.
        weight = "frequency * if(starts_with(replace(lower(value), '-', ' '), split_part(key, ' ', 1) || ' '), 9, 1)"
        return self.frame(f"""
            with summed as (select key, facet, value, sum(frequency)::bigint as frequency from facets group by all),
            shares as (
                select document::varchar as value, sum(words) / sum(sum(words)) over () as share
                from sizes group by document),
            spread as (
                select key, count(*) as documents, sum(least(frequency / uses, share)) as dispersion
                from summed join shares using (value)
                join (select key, sum(frequency) as uses from summed where facet = 'document' group by key) using (key)
                where facet = 'document' group by key)
            select * from spread join (
                select key,
                    (max(({weight}, value)::struct(weight bigint, value varchar)) filter (facet = 'spelling')).value
                        as expression,
                    max(if(facet = 'gapped', frequency, 0)) as gapped,
                    max(if(facet = 'capitalised', frequency, 0)) as capitalised,
                    max(if(facet = 'left', frequency, 0)) as same_left,
                    max(if(facet = 'right', frequency, 0)) as same_right
                from summed group by key) using (key)""")

    def by_group(self) -> pl.DataFrame:
        return self.frame("""
            select key, value as "group", sum(frequency)::bigint as frequency
            from facets semi join chosen using (key) where facet = 'group' group by all""")

    def sample(self, most: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The chosen types' first uses in the seeded order, and the sentences that hold them."""
        uses = self.frame(f"""
            select key, sentence, members, row_number() over (partition by key order by "order", members) as turn
            from sample semi join chosen using (key) qualify turn <= {most:d} order by sentence, key, turn""")
        self.add("needed", uses.select("sentence"))
        return uses, self.frame("select * from sentences semi join needed using (sentence) order by sentence")

    def evidence(self) -> pl.DataFrame:
        """What the models made of each type's uses."""
        return self.frame("""
            with names as (
                select key, category, lemma, count(*) as votes from evidence where marked group by key, category, lemma
                qualify row_number() over (partition by key order by votes desc, category, lemma) = 1)
            select * exclude (votes) from (
                select key, count(*) as sampled, avg(marked::int) as marked, avg(confidence) as confidence,
                    count(slope) as slopes, avg(slope) as slope, stddev_samp(slope) as slope_spread,
                    avg((slope < 0)::int) as negative_slopes, avg(idiomatic) as idiomatic
                from evidence group by key)
            left join names using (key)""")


@contextmanager
def open_totals(folder: Path) -> Iterator[Totals]:
    try:
        with tempfile.TemporaryDirectory(prefix=".totals-", dir=folder) as scratch:
            settings = {
                "memory_limit": _MEMORY,
                "threads": min(pl.thread_pool_size(), _MEMORY_THREADS),
                "temp_directory": scratch,
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
            }
            with duckdb.connect(config=settings) as connection:  # type: ignore[arg-type]
                connection.execute("set enable_progress_bar = false")
                yield Totals(connection, Path(scratch))
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.OutOfMemoryException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"its shards cannot be added up ({cause}). Free some disk, or delete a damaged shard.", folder
        ) from None
