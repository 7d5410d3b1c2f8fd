import csv
import math

import numpy as np
import polars as pl
import pytest
import wordfreq

import phraseme
from phraseme import Text
from phraseme.identification.locating import locate
from phraseme.text.splitting import split_sentences, split_words


def located(content, expression):
    text = split_sentences(split_words(Text(1, content)))
    return [text.spelling(members) for members in locate(text, expression)]


@pytest.mark.parametrize(
    ("content", "expression", "found"),
    [
        ("He SPILLED the beans.", "spill the beans", ["SPILLED the beans"]),
        ("He spills the beans.", "spilled the beans", ["spills the beans"]),
        ("A high-life fan.", "high life", ["high life"]),
        ("Look the long word up.", "look_up", ["Look up"]),
        ("She lost her head.", "lose one's head", ["lost her head"]),
        ("A bigwig came.", "big wig", ["bigwig"]),
        ("Look here, look up.", "look up", ["look up"]),
        ("Look! Up went the kite.", "look up", []),
        ("The scar pet.", "car pet", []),
    ],
)
def test_expressions_are_located(content, expression, found):
    assert located(content, expression) == found


def test_every_semeval_training_expression_is_found(data):
    with (data / "semeval2022/train_zero_shot.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["Language"] == "EN"]
    assert sum(bool(located(row["Target"], row["MWE"])) for row in rows) == len(rows) == 3327


def test_measures_follow_their_definitions():
    sentence = "He kicked the old bucket last winter"
    s = phraseme.surprisal(sentence)["surprisal"].to_numpy()
    row = phraseme.slope(sentence, expression="kick the old bucket", measures="all").row(0, named=True)
    own, x = s[1:5], np.arange(1, 5)
    alone = [-math.log2(wordfreq.word_frequency(word, "en")) for word in ("the", "old", "bucket")]
    expected = {
        "slope": np.polyfit(x, own, 1)[0],
        "delta": own[-1] - own[0],
        "mean": own.mean(),
        "range": np.ptp(own),
        "fluctuation": np.diff(own).var(),
        "curvature": np.polyfit(x, own, 2)[0],
        "step_in": s[1] - s[0],
        "step_out": s[5] - s[4],
        "pmi": np.mean(alone - own[1:]),
        "slope_pos_mean": None,
    }
    assert row["surprisals"] == pytest.approx(own, abs=1e-3)
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-2)


def test_no_row_is_dropped_and_repeats_follow_the_rule(caplog):
    table = pl.DataFrame({"Target": ["A red herring, a red herring.", "None here.", None], "MWE": ["red herring"] * 3})
    first = phraseme.slope(table)
    assert first["members"].to_list() == [[2, 3], None, None]
    assert first["occurrences"].to_list() == [2, 0, 0]
    assert "Texts without their expression: 2" in caplog.text
    assert phraseme.slope(table, occurrence="last")["members"][0].to_list() == [6, 7]
    assert phraseme.slope(table, occurrence="all").height == 4


def test_a_corpus_gives_its_own_expressions_and_tags(cli, write):
    rows = [("Dogs", "N", "*"), ("give", "V", "1:VPC"), ("cats", "N", "*"), ("up", "P", "1"), ("to", "P", "*")]
    rows += [("eat", "V", "*")]
    path = write("a.cupt", "".join(f"{n}\t{w}\t_\t{t}" + "\t_" * 6 + f"\t{c}\n" for n, (w, t, c) in enumerate(rows, 1)))
    _, give, _, up, to, eat = phraseme.surprisal(path)["surprisal"]
    row = phraseme.slope(path, measures="slope_pos_mean,slope_pos_minmax").row(0, named=True)
    assert (row["expression"], row["category"], row["members"]) == ("give up", "VPC", [2, 4])
    assert row["slope_pos_mean"] == pytest.approx(2 * up / (up + to) - 2 * give / (give + eat), abs=1e-3)
    assert row["slope_pos_minmax"] == pytest.approx((up > to) - (give > eat))
    assert f"Slope={row['slope']:.2f}"[:-1] in cli.run("slope", path, "--to", "cupt").stdout


def test_plain_text_needs_an_expression(cli):
    assert "--expression" in cli.error("slope", "--text", "Bees hum.")
    assert "part-of-speech" in cli.error(
        "slope", "--text", "a b", "--expression", "a b", "--measures", "slope_pos_mean"
    )
