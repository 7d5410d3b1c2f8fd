import math
from collections import Counter
from pathlib import Path
from statistics import fmean

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramCollocationFinder, TrigramCollocationFinder
from nltk.metrics.association import BigramAssocMeasures, TrigramAssocMeasures
from polars.testing import assert_frame_equal
from scipy import stats

import phraseme
from phraseme.discovery.keys import Keys
from phraseme.evaluation.bootstrap import student


def counted(corpus, **options):
    frame = phraseme.discover(corpus, **{"counts_only": True, "min_count": 1, "top": 0} | options)
    return {row["expression"].lower(): row for row in frame.iter_rows(named=True)}


def test_measures_equal_nltks(prose):
    lines = prose(400)
    ours = counted(lines, min_count=3, max_words=3, shard_size=5000)
    documents = [line.split() for line in lines]
    pairs, triples = (
        BigramCollocationFinder.from_documents(documents),
        TrigramCollocationFinder.from_documents(documents),
    )
    for finder, measures in ((pairs, BigramAssocMeasures), (triples, TrigramAssocMeasures)):
        finder.apply_freq_filter(3)
        for words, count in finder.ngram_fd.items():
            row, theirs = ours.pop(" ".join(words)), lambda measure: finder.score_ngram(measure, *words)  # noqa: B023
            assert row["frequency"] == count
            assert row["pmi"] == pytest.approx(theirs(measures.pmi), abs=1e-8)
            assert row["t_score"] == pytest.approx(theirs(measures.student_t), abs=1e-8)
            if len(words) == 2:
                assert row["log_likelihood"] == pytest.approx(theirs(measures.likelihood_ratio), abs=1e-6)
                assert row["log_dice"] == pytest.approx(14 + math.log2(theirs(measures.dice)))
                assert row["npmi"] == pytest.approx(row["pmi"] / -math.log2(count / finder.N), abs=1e-8)
    assert not ours


def test_case_19_counts_cross_no_boundary(write):
    for corpus in (
        ["The soup was hot", "Dog owners complained"],
        [write("a.txt", "The soup was hot"), write("b.txt", "Dog owners complained")],
        "The soup was hot. Dog owners complained",
        "The soup was hot - dog owners complained",
        "The soup was hot, dog owners complained",
    ):
        found = counted(corpus)
        assert "hot dog" not in found
        assert {"was hot", "dog owners"} <= set(found)


def test_case_21_tiny_counts():
    for corpus in ("ha ha ha ha ho", "ha ha ha ha", "pitter patter"):
        for row in counted(corpus).values():
            assert -1 <= row["npmi"] <= 1
            assert all(math.isfinite(value) for value in row.values() if isinstance(value, float))
    assert counted("pitter patter")["pitter patter"]["npmi"] == 1
    assert "ha ho" in counted("ha ha ha ha ho")
    assert {name: row["frequency"] for name, row in counted("ha ha ha ha ho", min_count=2).items()} == {
        "ha ha": 3,
        "ha ha ha": 2,
    }
    assert counted("Word.") == counted("...") == counted("pitter patter", min_count=2) == {}


def test_variants_and_gapped_uses_are_one_type():
    found = counted(
        [
            "I look up words. She looked it up, and he looks the word up.",
            "Do not spill the beans. They spilled the beans. He is spilling the magic beans.",
            "A long-term plan is a long term plan. Developing countries are not developed countries.",
        ]
    )
    summary = {name: (row["frequency"], row["gapped"], row["documents"]) for name, row in found.items()}
    assert summary["look up"] == (3, 2, 1)
    assert summary["spill the beans"] == (3, 1, 1)
    assert summary["long-term plan"] == (2, 0, 1)
    assert summary["developing countries"] == summary["developed countries"] == (1, 0, 1)
    assert "She ⟦looked⟧ it ⟦up⟧, and he looks the word up." in found["look up"].values()
    assert counted("She looked up. I look up.", lemmatise=False)["look up"]["frequency"] == 1


PIECES = st.sampled_from([*"ab .-,’é!\n", "😀", "n't", " looked it up "])


@given(st.lists(st.lists(PIECES, max_size=30).map("".join), min_size=1))
def test_counts_do_not_depend_on_shards_and_places_hold_the_example(lines):
    from phraseme.discovery.counting import Shard
    from phraseme.discovery.sentences import Placed, as_text, sentence_frame

    def shard(own):
        frame = sentence_frame([Placed(phraseme.Text(n, line), n, n, None) for n, line in enumerate(own)], "en")
        return frame, Shard(frame, Keys(), 4)

    frame, whole = shard(lines)
    totals = Counter(dict(whole.counts()["types"].select("key", "frequency").iter_rows()))
    halves = (shard(half)[1].counts()["types"] for half in (lines[:1], lines[1:]))
    assert totals == sum((Counter(dict(half.select("key", "frequency").iter_rows())) for half in halves), Counter())
    rows = {row["sentence"]: row for row in frame.iter_rows(named=True)}
    for key, _, sentence, members in whole.placed(whole.uses(pl.Series(list(totals), dtype=pl.String)), 0, None).rows():
        row = rows[sentence]
        words = [as_text(row).words[member] for member in members]
        line = lines[row["text_id"]][row["offset"] :]
        assert Keys().of([line[word.start : word.end] for word in words]) == key


def test_dispersion_is_one_less_dp_over_files(write, tmp_path):
    write("c/a.txt", "red tape, red tape.\nred tape here.")
    write("c/b.txt", "no red tape in this rather longer file at all")
    write("c/d.txt", "nothing of that")
    row = counted(tmp_path / "c", shard_size=1)["red tape"]
    assert (row["frequency"], row["documents"]) == (4, 2)
    assert row["dispersion"] == pytest.approx(1 - (abs(3 / 4 - 7 / 20) + abs(1 / 4 - 10 / 20) + 3 / 20) / 2)
    file, text, span = row["place_1"].rsplit(":", 2)
    assert Path(file).read_text().splitlines()[int(text) - 1][slice(*map(int, span.split("-")))] == "red tape"


def test_groups_come_from_columns_files_and_tags(write, cli):
    table = pd.DataFrame({"Text": ["red tape, red tape", "red tape and more than that"], "Genre": ["law", "news"]})
    row = phraseme.discover(table, counts_only=True, group_by="genre").iloc[0]
    assert (row.frequency_law, row.frequency_news, row.typical_of) == (2, 1, "law")
    assert row.per_million_law == 500_000
    assert row.keyness == pytest.approx(2 * (2 * math.log(2 / 1.2) + math.log(1 / 1.8)))
    sentence = "<s>\nred\ntape\n</s>\n"
    vertical = write("a.vrt", f'<text year="1990">\n{sentence * 2}</text>\n<text year="2020">\n{sentence}</text>\n')
    row = counted(vertical, group_by="year")["red tape"]
    assert (row["frequency_1990"], row["frequency_2020"], row["documents"]) == (2, 1, 2)
    assert counted([vertical, write("new/b.txt", "red tape")], group_by="folder")["red tape"]["keyness"] == 0
    assert "nothing called 'genre'" in cli.error("discover", vertical, "--counts-only", "--group-by", "genre")


def test_not_in_leaves_what_is_new(write, data):
    text = "Red herrings, random samples, kicked the bucket, blue tapirs."
    known = [str(write("list.txt", "red_herring\nKick the Bucket")), str(data / "wn-lmf/mini-lmf-1.0.xml")]
    assert set(counted(text, not_in=known)) == {"blue tapirs", "kicked the", "the bucket"}
    assert set(counted(text, not_in="wordnet", max_words=2)) == {"blue tapirs", "kicked the", "the bucket"}


def test_rank_by_orders_all_types_before_the_cut(prose, cli):
    lines = prose(200)
    top = phraseme.discover(lines, counts_only=True, rank_by="frequency", top=5)["frequency"].to_list()
    assert top == sorted((row["frequency"] for row in counted(lines).values()), reverse=True)[:5]
    assert "Choose from score, frequency" in cli.error(
        "discover", "--text", "a b", "--counts-only", "--rank-by", "slope"
    )


TEXTS = [
    "The red tape slowed us down, and the town council gave up.",
    "We cut the red tape. Then she gave up.",
    "Nobody likes red tape, so they gave it up. He finally spilled the beans.",
]


def test_the_models_columns_agree_with_find_and_slope():
    found = {each.expression: each for each in phraseme.iter_discover(TEXTS)}
    assert list(found)[:2] in (["give up", "red tape"], ["red tape", "give up"])
    slopes = phraseme.slope(TEXTS, expression="red tape")["slope"].to_list()
    own = found["red tape"].measures
    assert own["slope"] == pytest.approx(fmean(slopes), abs=1e-3)
    interval = stats.t.interval(0.95, 2, fmean(slopes), stats.sem(slopes))
    assert (own["slope_low"], own["slope_high"]) == pytest.approx(interval, abs=1e-2)
    assert own["idiomatic"] == pytest.approx(phraseme.usage(TEXTS, expression="red tape")["idiomatic"].mean(), abs=1e-3)
    assert own["lexicalised"] == pytest.approx(phraseme.judge("red tape")["lexicalised"][0], abs=1e-3)
    assert (own["marked"], own["category"], own["sampled"]) == (1, "compound", 3)
    assert phraseme.discover(TEXTS, samples=2)["sampled"].unique().to_list() == [2]
    assert phraseme.discover("Nothing repeats.").is_empty()


def test_exhaustive_finds_rare_expressions_too():
    columns = ["expression", "frequency", "marked", "slope"]
    every, usual = (phraseme.discover(TEXTS, exhaustive=flag).select(columns) for flag in (True, False))
    assert ("spill the beans", 1, 1.0) in every.drop("slope").rows()
    assert_frame_equal(every.filter(frequency=3).sort("expression"), usual.sort("expression"), abs_tol=1e-3)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 10, 500])
def test_students_quantile(freedom):
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-3)


def test_adding_up_in_parts_gives_the_same_rows(prose, monkeypatch):
    whole = phraseme.discover(prose(300), counts_only=True, top=0)
    monkeypatch.setattr("phraseme.discovery.totals._TYPES_AT_ONCE", 1500)
    assert whole.height > 100
    assert phraseme.discover(prose(300), counts_only=True, top=0).equals(whole)
