import copy
import math
import textwrap

import polars as pl
import pytest
import tokenizers
import transformers
from hypothesis import given
from hypothesis import strategies as st
from reference import load, log_probabilities, token_nats

import phraseme
from phraseme.formats import plain
from phraseme.options import GPT2
from phraseme.predictability.passages import align, windows


def values(given, **options):
    return phraseme.surprisal(given, **options)["surprisal"].to_list()


@pytest.mark.parametrize(("column", "correction"), [("surprisal", True), ("surprisal_buggy", False)])
def test_provo_matches_the_published_values(data, column, correction):
    published = pl.read_csv(data / "provo/surprisal-gpt2.tsv", separator="\t", quote_char=None)
    ours = phraseme.surprisal(data / "provo/provo.txt", unit="nats", correction=correction)
    assert ours.height == published.height == 2745
    error, first = (ours["surprisal"] - published[column]).abs(), ours["word_id"] == 1
    assert error.filter(~first).max() < 0.001
    assert error.filter(first).max() < 0.005


@pytest.mark.parametrize(
    "text", ["The zookeeper unbuttoned her mackintosh.", "Zoë’s café — naïve?", "a <|endoftext|>x 🦦 שלום"]
)
def test_words_keep_their_spelling_and_every_token_counts_once(text):
    frame = phraseme.surprisal(text, unit="nats", correction=False)
    assert frame.columns == ["text_id", "word_id", "word", "start", "end", "surprisal"]
    assert frame["word"].to_list() == text.split() == [text[a:b] for a, b in frame.select("start", "end").rows()]
    ids = [50256, *load(GPT2)[1](text, split_special_tokens=True).input_ids]
    expected = -log_probabilities(GPT2, ids)[range(len(ids) - 1), ids[1:]].sum()
    assert frame["surprisal"].sum() == pytest.approx(float(expected), abs=1e-3)


def test_unspaced_words_get_no_space_and_no_correction(caplog):
    frame = phraseme.surprisal(pl.DataFrame({"word": ["小猫", "在", "窗边", "睡觉"]}), unit="nats")
    assert frame["word"].to_list() == ["小猫", "在", "窗边", "睡觉"]
    assert frame["surprisal"].sum() == pytest.approx(sum(token_nats(GPT2, "小猫在窗边睡觉")), abs=1e-3)
    assert "does not apply to unspaced text" in caplog.text


@pytest.mark.parametrize("text", ["Otters float.", "Otters"])
def test_the_first_word_is_missing_without_a_start_token(text):
    with_start, without = phraseme.surprisal(text), phraseme.surprisal(text, bos=False)
    assert 0 < with_start["surprisal"][0] < math.inf
    assert without["surprisal"][0] is None
    assert without["surprisal"].null_count() == 1
    assert "bos:yes" in with_start.signature
    assert "bos:no" in without.signature


def test_the_start_token_changes_later_words_and_slopes():
    assert values("Otters float.")[1] != pytest.approx(values("Otters float.", bos=False)[1], abs=0.01)
    assert phraseme.slope("Otters float.", expression="otters float", bos=False)["slope"].to_list() == [None]


def test_a_text_longer_than_the_window():
    sentence = "The tide came in again."
    long = phraseme.surprisal(" ".join([sentence] * 400))
    assert long["word"].to_list() == sentence.split() * 400
    assert long["surprisal"].is_finite().sum() == 2000
    assert long["surprisal"][:500].to_list() == pytest.approx(values(" ".join([sentence] * 100)), abs=1e-3)


def test_later_windows_read_the_start_token_and_half_a_window(toy):
    folder = toy(n_positions=16)
    text = "one two three four five six seven eight nine ten " * 3
    ids = load(GPT2)[1](text.strip()).input_ids
    expected = -log_probabilities(str(folder), [50256, *ids[8:16]])[-1, ids[16]]
    assert values(text, model=folder, unit="nats", correction=False)[16] == pytest.approx(float(expected), abs=1e-3)


@given(st.integers(1, 60), st.integers(4, 16), st.booleans())
def test_windows_predict_each_token_once_with_half_a_window(length, window, has_start):
    tokens, start = list(range(1, length + 1)), [-1] * has_start
    needed = range(not has_start, length)
    predicted = []
    for request in windows(tokens, needed, start, window, window // 2):
        assert len(request.tokens) <= window
        for position, target in zip(request.positions, request.targets, strict=True):
            context = request.tokens[len(start) : position + 1]
            assert context == list(range(target - len(context), target))
            assert len(context) >= min(target - 1, window // 2)
            predicted.append(target)
    assert predicted == [tokens[index] for index in needed]


@given(st.sets(st.integers(1, 29)), st.sets(st.integers(1, 29)))
def test_alignment_gives_each_token_to_the_word_where_it_starts(word_cuts, token_cuts):
    words, tokens = (list(zip([0, *sorted(c)], [*sorted(c), 30], strict=True)) for c in (word_cuts, token_cuts))
    owned, shared = align(words, tokens)
    assert [index for own in owned for index in own] == list(range(len(tokens)))
    for (start, end), own, flag in zip(words, owned, shared, strict=True):
        assert all(start <= tokens[index][0] < end for index in own)
        assert flag == any(a < start < b or a < end < b for a, b in tokens)


def test_units(cli):
    assert values("Bees hum.") == pytest.approx([value / math.log(2) for value in values("Bees hum.", unit="nats")])
    assert min(values("Bees hum.")) > 0
    assert "unit:nats" in cli.run("surprisal", "--text", "Bees hum.", "--unit", "nats").stderr


@pytest.mark.parametrize("correction", [True, False])
@pytest.mark.parametrize("adds_start", [True, False])
def test_preceding_context_is_read_after_one_start_token(toy, correction, adds_start):
    folder = toy(tokenizer=transformers.AutoTokenizer.from_pretrained(GPT2, add_bos_token=adds_start))
    options = {"model": folder, "correction": correction, "unit": "nats"}
    after = values("tea", preceding="She stirred her", **options)
    assert after == pytest.approx(values("She stirred her tea", **options)[-1:], abs=1e-4)
    if not correction:
        assert after == pytest.approx(token_nats(str(folder), "She stirred her tea")[-1:], abs=1e-3)


def test_company_in_a_batch_changes_nothing():
    frame = phraseme.surprisal(["word " * 60, "Go.", "", "Go. On"])
    assert frame["text_id"].unique().to_list() == [1, 2, 4]
    assert frame.filter(text_id=2)["surprisal"].to_list() == pytest.approx(values("Go."), abs=1e-3)


def test_a_lower_casing_tokenizer_leaves_the_words_alone(toy):
    backend = copy.deepcopy(load(GPT2)[1].backend_tokenizer)
    backend.normalizer = tokenizers.normalizers.Lowercase()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<|endoftext|>")
    folder = toy(kind="llama", tokenizer=tokenizer, intermediate_size=32)
    frame = phraseme.surprisal("NASA hired McAllister.", model=folder)
    assert frame["word"].to_list() == ["NASA", "hired", "McAllister."]
    assert frame["surprisal"].to_list() == pytest.approx(values("nasa hired mcallister.", model=folder))


def test_layout_whitespace_never_reaches_the_model(write):
    frame = phraseme.surprisal(write("a.txt", "\ufeffThe ferry was\r\nlate again.\r\n\r\nNobody minded.\r\n"))
    assert frame.equals(phraseme.surprisal(["The ferry was late again.", "Nobody minded."]))
    assert frame.height == 7
    assert values("cafe\u0301") == values("café")
    assert values(["The  ferry\twas "]) == pytest.approx(values("The ferry was"))


@pytest.mark.parametrize(
    "lines",
    [
        ["The dog ran.", "the cat sat.", "Birds sing!"],
        ["the dog ran home", "the cat sat down", "the bird flew off"],
        ["The dog ran home", "The cat sat down", "The bird flew off."],
        ["ice cream", "red herring"],
        ["She left. No stop here", "Zoë sells cones.", "The fish swam."],
    ],
)
def test_lists_of_stimuli_are_not_taken_for_wrapped_prose(lines):
    assert plain.read(lines)[0] == "lines"


@pytest.mark.parametrize("width", [40, 72, 100])
def test_real_prose_is_recognised_at_any_width(data, width):
    paragraphs = (data / "provo/provo.txt").read_text().splitlines()
    wrapped = "\n\n".join(textwrap.fill(each, width, break_on_hyphens=False) for each in paragraphs)
    assert [text.split() for text in plain.read(wrapped.splitlines())[1]] == [each.split() for each in paragraphs]


def test_sentence_context_starts_afresh():
    both = values("Bees hum. Otters float.", context="sentence")
    assert both == pytest.approx(values(["Bees hum.", "Otters float."]), abs=1e-4)


def test_predictors_and_lags_stay_inside_their_text():
    frame = phraseme.surprisal(["The mackintosh dripped.", "Go on."], predictors="length,frequency", lags=2)
    assert frame["length"].to_list() == [3, 10, 8, 2, 3]
    assert frame["length_lag2"].to_list() == [None, None, 3, None, None]
    assert frame["surprisal_lag1"][1] == frame["surprisal"][0]
    assert frame["log_frequency"][0] == pytest.approx(7.73, abs=0.01)


def test_the_streaming_form_does_not_read_ahead_without_bound(toy):
    read = []
    lines = (read.append(number) or "a b c d e f g h" for number in range(1_000_000))
    first = next(phraseme.iter_surprisal(lines, model=toy()))
    assert len(first.scores) == 8
    assert len(read) < 2000
