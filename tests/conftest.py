import csv
import io
import itertools
import os
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from phraseme.cli import app

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PHRASEME_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data sets: set PHRASEME_DATA to their folder")
    return Path(folder)


class Command:
    """The real command, run in this process so that models load once."""

    def run(self, *arguments, input=None):
        return CliRunner().invoke(app, [str(each) for each in arguments], input=input, catch_exceptions=False)

    def rows(self, *arguments, input=None):
        result = self.run(*arguments, input=input)
        assert result.exit_code == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))

    def error(self, *arguments, input=None):
        result = self.run(*arguments, input=input)
        assert result.exit_code == 2
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr


@pytest.fixture
def cli():
    return Command()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def prose():
    """Lines of made-up words, with Zipf's skew, which no lemma list knows."""

    def prose(lines, seed=0):
        chance = random.Random(seed)
        words = ["".join(parts) + "q" for parts in itertools.product("bdkmz", "aiou", "fnrx")]
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        return [" ".join(chance.choices(words, weights, k=chance.randint(1, 25))) for _ in range(lines)]

    return prose


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Saves a small random model, with GPT-2's tokenizer unless given another."""
    import torch
    import transformers

    def toy(name="toy", kind="gpt2", tokenizer=None, head=transformers.AutoModelForCausalLM, **config):
        tokenizer = tokenizer or transformers.AutoTokenizer.from_pretrained("openai-community/gpt2")
        shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
        ids = {"vocab_size": len(tokenizer), "bos_token_id": tokenizer.bos_token_id}
        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp("models") / name
        head.from_config(transformers.AutoConfig.for_model(kind, **(shape | ids | config))).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return toy
