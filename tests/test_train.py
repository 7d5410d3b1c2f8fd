import json

import pytest
import transformers

import phraseme
from phraseme import progress
from phraseme.api.train import train_tagger
from phraseme.options import TrainTaggerOptions

FILLERS = ["cat", "dog", "sun", "tree", "boat", "road", "milk", "king"]


@pytest.fixture(scope="module")
def encoder(toy):
    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    return str(
        toy("encoder", "roberta", tokenizer, transformers.AutoModel, intermediate_size=64, initializer_range=0.05)
    )


@pytest.fixture
def corpus(write):
    """A made-up language, whose one expression has a gap."""
    lines = []
    for a, b, c in ((a, b, c) for a in FILLERS for b in FILLERS for c in FILLERS[:5]):
        for number, (word, code) in enumerate([(a, "*"), ("zig", "1:ZZ"), (b, "*"), ("zag", "1"), (c, "*")], 1):
            lines.append(f"{number}\t{word}" + "\t_" * 8 + f"\t{code}\n")
        lines.append("\n")
    return write("train.cupt", "".join(lines))


def test_a_tagger_learns_a_new_language(cli, corpus, encoder, tmp_path):
    folder = tmp_path / "model"
    done = cli.run(
        "train", "find", corpus, "-o", folder, "--encoder", encoder, "--language", "ga", "--learning-rate", 0.01
    )
    assert "Development link F1: 1.000" in done.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "phraseme.json", "weights.safetensors"]
    rows = cli.rows("find", "--text", "king zig boat zag milk", "--model", folder, "--no-slope")
    assert [(row["expression"], row["category"], row["idiomatic"]) for row in rows] == [("zig zag", "ZZ", "")]
    assert "not trained for usage" in cli.error("usage", "--text", "a b", "--expression", "a b", "--model", folder)
    assert "would be lost" in cli.error("train", "find", corpus, "-o", folder)

    settings = json.loads((folder / "phraseme.json").read_text())
    (folder / "phraseme.json").unlink()
    (folder / "phraseme.json").write_text(json.dumps(settings | {"format": 99}))
    assert "newer phraseme" in cli.error("find", "--text", "a b", "--tagger", folder)


def test_a_stopped_run_resumes_to_the_same_model(corpus, encoder, tmp_path):
    def train(name, **options):
        train_tagger("find", [corpus], tmp_path / name, TrainTaggerOptions(encoder=encoder, epochs=3, **options))
        return (tmp_path / name / "weights.safetensors").read_bytes()

    def interrupt(task, done, total):
        if task.startswith("Epoch 3") and done == 2:
            raise KeyboardInterrupt

    token = progress.listener.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    progress.listener.reset(token)
    with pytest.raises(phraseme.InputError, match="other data or settings"):
        train("stopped", seed=1)
    assert train("stopped") == train("whole") != train("other", seed=1)


def test_usage_is_learnt_from_a_table(cli, encoder, write, tmp_path):
    rows = [
        f"{c} {a} {b} {cue},{a} {b},{label}\n"
        for a in FILLERS
        for b in FILLERS
        for c in FILLERS[:3]
        for cue, label in (("indeed", "x"), ("wet", "y"))
    ]
    table, folder = write("a.csv", "sentence,expression,label\n" + "".join(rows)), tmp_path / "model"
    arguments = ("train", "usage", table, "-o", folder, "--encoder", encoder, "--learning-rate", 0.01)
    assert "--positive" in cli.error(*arguments)
    assert cli.run(*arguments, "--positive", "X").exit_code == 0
    texts = ["cat dog sun indeed", "cat dog sun wet"]
    idiomatic, literal = phraseme.usage(texts, expression="dog sun", model=folder)["idiomatic"]
    assert idiomatic > 0.5 > literal


def test_a_few_rows_are_all_trained_on_and_keep_the_starting_calibration(encoder, write, tmp_path):
    def train(name, count, **options):
        words = [(a, b, c) for a in FILLERS for b in FILLERS for c in FILLERS][:count]
        rows = "".join(f"{a} {b} {c},{b} {c},{int(b < c)}\n" for a, b, c in words)
        table = write(f"{name}.csv", "sentence,expression,idiomatic\n" + rows)
        train_tagger("usage", [table], tmp_path / name, TrainTaggerOptions(encoder=encoder, epochs=1, **options))
        return json.loads((tmp_path / name / "phraseme.json").read_text())["idiomatic_calibration"]

    assert train("many", 250) == train("few", 40, start=str(tmp_path / "many")) != [1, 0]
    assert "40 partly annotated" in (tmp_path / "few" / "README.md").read_text()
