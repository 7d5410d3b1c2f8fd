import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from reference import load, log_probabilities, token_nats

import phraseme
from phraseme.engine import layers
from phraseme.engine.causal import load_causal
from phraseme.engine.packing import pack
from phraseme.engine.states import StateReader
from phraseme.options import GPT2

TEXTS = [
    "The ferry was late again, and nobody on the quay minded in the least.",
    "The ferry was early.",
    "The ferry",
    "Otters float. " * 12 + "Then they dive.",
    "Go.",
]


def engine_nats(model, texts, **options):
    frame = phraseme.surprisal(texts, model=model, unit="nats", subwords=True, **options)
    return frame["subword_surprisal"].to_numpy()


def plain_nats(model, texts, **shape):
    return np.concatenate([token_nats(str(model), text, **shape) for text in texts])


LLAMA_LIKE = {"intermediate_size": 48, "num_key_value_heads": 1, "head_dim": 16}


@pytest.mark.parametrize(
    ("kind", "config", "route"),
    [
        ("llama", LLAMA_LIKE, "fast"),
        ("mistral", LLAMA_LIKE | {"sliding_window": 8}, "fast"),
        ("gpt_neo", {"attention_types": [[["global", "local"], 1]], "window_size": 8}, "fast"),
        ("gemma2", LLAMA_LIKE | {"final_logit_softcapping": 2.0}, "plain"),
        ("granite", LLAMA_LIKE | {"logits_scaling": 4.0}, "plain"),
        ("bloom", {}, "plain"),
        ("mamba", {}, "plain"),
    ],
)
def test_each_architecture_takes_a_route_that_gives_its_own_numbers(toy, kind, config, route):
    folder = toy(kind=kind, **config)
    assert load_causal(str(folder)).route.name == route
    assert engine_nats(folder, TEXTS) == pytest.approx(plain_nats(folder, TEXTS), abs=1e-3)


def test_a_processor_without_onednn_gives_the_same_numbers(toy, monkeypatch):
    monkeypatch.setattr(layers, "_pack", lambda weight: None)
    folder = toy()
    assert engine_nats(folder, TEXTS) == pytest.approx(plain_nats(folder, TEXTS), abs=1e-3)


def test_layers_that_change_the_numbers_are_given_up(toy, monkeypatch):
    forward = layers.Dense.forward
    monkeypatch.setattr(layers.Dense, "forward", lambda self, inputs: forward(self, inputs) + 1)
    folder = toy()
    assert load_causal(str(folder)).route.name == "plain"
    assert engine_nats(folder, TEXTS) == pytest.approx(plain_nats(folder, TEXTS), abs=1e-3)


@pytest.mark.parametrize("model", ["EleutherAI/pythia-70m", "HuggingFaceTB/SmolLM2-135M"])
def test_real_models_match_their_plain_pass_as_it_matches_itself(model):
    plain = plain_nats(model, TEXTS)
    shapes = [plain_nats(model, TEXTS, padding=padding, copies=copies) for padding, copies in ((3, 1), (20, 2))]
    own_noise = max(np.abs(other - plain).max() for other in shapes)
    assert load_causal(model).route.name == "fast"
    assert np.abs(engine_nats(model, TEXTS) - plain).max() <= max(3 * own_noise, 1e-4)


def test_entropy_is_that_of_the_distribution_a_word_is_drawn_from():
    ids = [50256, *load(GPT2)[1]("Bees hum loudly").input_ids]
    expected = torch.special.entr(log_probabilities(GPT2, ids).exp()).sum(1)[[0, -3, -2]]
    frame = phraseme.surprisal("Bees hum loudly", unit="nats", predictors="entropy")
    assert frame["entropy"].to_list() == pytest.approx(expected.tolist(), abs=1e-3)


def test_bfloat16_is_close_and_says_so():
    error = np.abs(engine_nats(GPT2, TEXTS, precision="bfloat16") - engine_nats(GPT2, TEXTS))
    assert 1e-4 < error.mean() < 0.05
    assert "precision:bfloat16" in phraseme.surprisal("Go.", precision="bfloat16").signature


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=9), min_size=1, max_size=12), st.integers(1, 20))
def test_every_packed_node_sees_exactly_its_own_prefix(sequences, capacity):
    packed = []
    for row in pack(sequences, capacity):
        assert row.is_chain or len(row.tokens) <= capacity
        visible = row.mask()[0, 0] == 0
        for index, path in row.paths.items():
            packed.append(index)
            assert [row.tokens[node] for node in path] == sequences[index]
            for depth, node in enumerate(path):
                assert row.depths[node] == depth
                assert visible[node].nonzero().flatten().tolist() == path[: depth + 1]
    assert sorted(packed) == list(range(len(sequences)))


def test_a_model_is_judged_by_what_it_is_not_by_its_name(toy, cli):
    assert len(cli.rows("surprisal", "--text", "Otters float.", "--model", toy("albert_run3"))) == 2
    for head in (transformers.AutoModelForMaskedLM, transformers.AutoModelForCausalLM):
        masked = toy("gpt_like", "bert", head=head, intermediate_size=32)
        assert "masked model" in cli.error("surprisal", "--text", "Otters float.", "--model", masked)


@pytest.mark.parametrize("configured", [None, 999_999, 17])
def test_a_wrong_start_token_in_the_configuration_is_declared(toy, caplog, configured):
    folder = toy(bos_token_id=configured)
    values = engine_nats(folder, ["Der Igel schläft."])
    assert "Texts start with the tokenizer's start token, <|endoftext|>" in caplog.text
    assert values == pytest.approx(plain_nats(folder, ["Der Igel schläft."]), abs=1e-3)


def test_a_model_with_no_start_token_needs_no_bos(toy, cli):
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=load(GPT2)[1].backend_tokenizer)
    folder = toy(tokenizer=tokenizer)
    assert "--no-bos" in cli.error("surprisal", "--text", "Der Igel schläft.", "--model", folder)
    assert len(cli.rows("surprisal", "--text", "Der Igel schläft.", "--model", folder, "--no-bos")) == 3


def test_packed_states_are_those_of_the_models_own_middle_layer():
    name, phrases = "HuggingFaceTB/SmolLM2-135M", ["red tape", "red", "red tape measure", "red tape", "a 東京 café"]
    states = StateReader(name, "float32", torch.device("cpu")).states(phrases)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    for phrase, state in zip(phrases, states, strict=True):
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(phrase)]])
        with torch.no_grad():
            middle = model(ids, output_hidden_states=True).hidden_states[15][0, -1]
            assert state == pytest.approx(model.norm(middle).numpy(), abs=1e-3)
