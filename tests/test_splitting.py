import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseme import Text
from phraseme.text.spacing import join_words
from phraseme.text.splitting import split_on_whitespace, split_sentences, split_words, word_forms


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("We can't stay, O'Brien’s here.", "We ca n't stay , O'Brien ’s here ."),
        ("Mr. Li of the U.S. paid $1,000.50...", "Mr. Li of the U.S. paid $ 1,000.50 ..."),
        ("long-term—really (see https://a.org/b).", "long - term — really ( see https://a.org/b ) ."),
        ("@ann #tag 👩‍👩‍👧 हिन्दी", "@ann #tag 👩‍👩‍👧 हिन्दी"),
    ],
)
def test_linguistic_words(text, words):
    assert word_forms(text) == words.split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Li came.", "He left at\nnoon."],
        ["She said, “Go.", "Stay away.”", '"No!" he cried.'],
        ["Thank you.", "(Applause.)", "Good evening."],
    ],
)
def test_sentences(sentences):
    text = split_sentences(split_words(Text(1, " ".join(sentences))))
    assert [text.spelling(span) for span in text.sentences] == [" ".join(each.split()) for each in sentences]


@given(st.text() | st.text("aB.'’ -!\"(\n1@\u0301\u200d"))
@pytest.mark.parametrize("split", [split_words, split_on_whitespace])
def test_splitting_loses_nothing_and_keeps_exact_offsets(split, content):
    text = split_sentences(split(Text(1, content)))
    assert all(content[word.start : word.end] == word.form for word in text.words)
    assert "".join(word.form for word in text.words) == "".join(content.split())
    assert [index for span in text.sentences for index in span] == list(range(len(text.words)))


def test_natural_spacing():
    sentence = "He said \"it's $5 (or 10%)\", didn't he?"
    assert join_words(word_forms(sentence))[0] == sentence
