import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.identification.tagger import chains, load_tagger
from phraseme.identification.windows import REACH, Reader

TEXT = "She looked it up. At last, they spilled the beans in New York."


def lemmas(text, **options):
    return phraseme.find(text, slope=False, **options)["lemma"].to_list()


def test_expressions_come_with_their_places_and_evidence():
    frame = phraseme.find(TEXT)
    columns = "text_id expression lemma category members start end confidence idiomatic slope delta"
    assert frame.columns == columns.split()
    assert frame.select("expression", "lemma", "category", "members").rows() == [
        ("looked up", "look up", "verb-particle", [2, 4]),
        ("At last", "at last", "function", [6, 7]),
        ("spilled the beans", "spill the beans", "verbal", [10, 11, 12]),
        ("New York", "New York", "name", [14, 15]),
    ]
    assert TEXT[frame["start"][0] : frame["end"][0]] == "looked it up"
    own = phraseme.surprisal("At last, they spilled the beans in New York.")["surprisal"][3:6]
    assert frame["slope"][2] == pytest.approx(np.polyfit([1, 2, 3], own, 1)[0], abs=1e-3)
    assert frame["delta"][2] == pytest.approx(own[2] - own[0], abs=1e-3)


def test_filters(cli):
    assert lemmas(TEXT, category="name,verb-particle") == ["look up", "New York"]
    confidences = phraseme.find(TEXT, slope=False)["confidence"].sort()
    assert len(lemmas(TEXT, min_confidence=confidences[2])) == 2
    assert "Choose from: compound" in cli.error("find", "--text", TEXT, "--category", "noun")


@pytest.mark.parametrize(
    "text",
    [
        "They are spilling the beans.",
        "“He’s spilled the beans,” she said.",
        "MINISTER SPILLS THE BEANS ON TAX",
        "Minister Spills The Beans On Tax",
        "and then he spilled the beans",
        "apples , pears , " * 200 + "and then he spilled the beans",
    ],
    ids=lambda text: text[:30],
)
def test_variants_share_a_lemma(text):
    assert "spill the beans" in [lemma.lower() for lemma in lemmas(text)]


def test_a_lexicon_beside_the_tagger():
    assert lemmas(TEXT, lexicon=["they spill"]) == ["they spill"]
    assert len(lemmas(TEXT, lexicon=["they spill", "look up"], with_tagger=True)) == 5


def test_rows_without_an_expression_stay():
    frame = phraseme.find(pl.DataFrame({"id": [1, 2, 3], "text": ["It is cold.", None, "She looked it up."]}))
    assert frame.select("id", "lemma").rows() == [(1, None), (2, None), (3, "look up")]
    assert phraseme.find("It is cold.").shape == (0, 11)


def test_a_table_of_words_is_marked_on_first_members():
    frame = phraseme.find(pl.DataFrame({"word": ["She", "looked", "it", "up", "."]}), slope=False)
    assert frame["lemma"].to_list() == [None, "look up", None, None, None]


def test_dimsum_is_tagged_in_place_from_its_words_alone(data, cli, write, tmp_path):
    gold, output = data / "dimsum/dimsum16.test", tmp_path / "out"
    rows = [line.split("\t") for line in gold.read_text().split("\n")]
    blind = "\n".join("\t".join([*row[:2], "", "", "O", "0", "", "", *row[8:]] if row[0] else row) for row in rows)
    assert cli.run("find", write("in", blind), "--format", "dimsum", "--no-slope", "-o", output).exit_code == 0
    assert phraseme.evaluate(gold, output, samples=1)["f1"][0] > 0.623


def test_idiomatic_and_literal_come_out_differently():
    texts = ["He kicked the bucket last winter.", "She kicked the bucket across the yard."]
    idiomatic, literal = phraseme.usage(texts, expression="kick the bucket")["idiomatic"]
    assert idiomatic > literal + 0.1
    assert phraseme.find(texts[0], slope=False)["idiomatic"][0] == pytest.approx(idiomatic, abs=1e-4)


def test_a_word_has_one_link_each_way():
    links = np.zeros((4, REACH + 1), dtype=np.float32)
    links[1, 1], links[2, 2], links[3, 1], links[3, 2] = 0.6, 0.9, 0.5, 0.45
    assert chains(links, 0.4) == [(0, 2, 3)]


@given(st.lists(st.sampled_from(["a", "unbuttoned", "🦦" * 9, "\x00"]), min_size=1, max_size=80), st.integers(20, 64))
def test_windows_settle_each_word_once_within_the_encoder(forms, size):
    windows = Reader(load_tagger().network.encoder.tokenizer, size, False).read([forms])[0]
    assert [word for window in windows for word in window.core] == list(range(len(forms)))
    assert all(len(w.tokens) <= size and w.start <= w.core.start and w.core.stop <= w.stop for w in windows)


def test_an_idiom_without_a_verb_is_not_verbal():
    frame = phraseme.find("He felt under the weather, and has to rest.", slope=False)
    assert frame["lemma"].to_list() == ["under the weather", "have to"]
    assert "verbal" not in frame["category"]
