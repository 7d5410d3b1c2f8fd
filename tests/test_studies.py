import functools
import hashlib
import http.server
import json
import threading

import numpy as np
import polars as pl
import pytest
import transformers

import phraseme
from phraseme.evaluation import datasets
from phraseme.formats import corpus
from phraseme.formats.inputs import open_source
from phraseme.options import Reading, SlopeStudyOptions
from phraseme.report.study import Report
from phraseme.studies.lexicalisation import protocol
from phraseme.studies.slope import idioms
from phraseme.studies.slope.material import Scorer, annotated, matched, tags


@pytest.fixture
def host(tmp_path, monkeypatch, write):
    write("site/good", "content")
    write("site/bad", "tampered")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(datasets, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(datasets.pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("PHRASEME_DATA", str(tmp_path / "data"))
    for name in ("good", "bad", "gone"):
        monkeypatch.setitem(
            datasets.DATASETS, name, datasets.Dataset(name, name, hashlib.sha256(b"content").hexdigest())
        )
    yield
    server.shutdown()


def test_data_sets_are_fetched_and_checked(host, write):
    assert datasets.fetch("good").read_text() == "content"
    for name, message in (("bad", "download is corrupt"), ("gone", "cannot be downloaded"), ("magpie", "no address")):
        with pytest.raises(phraseme.InputError, match=f"{message}.*data/{name}"):
            datasets.fetch(name)
    write("data/good", "cut sho")
    with pytest.raises(phraseme.InputError, match="data/good: is corrupt"):
        datasets.fetch("good")


def test_every_checksum_is_that_of_the_real_file(data):
    assert all(datasets.fetch(name).is_relative_to(data) for name in datasets.DATASETS)


def test_random_ngrams_match_the_expressions_and_are_none_of_them(data):
    texts = list(open_source(data / "dimsum/dimsum16.test", Reading()).texts)
    expressions = annotated(texts)
    others = [item for item in matched(texts, expressions, 0) if not item.is_expression]
    assert sorted(len(item.members) for item in others) == sorted(len(item.members) for item in expressions)
    assert len({item[:2] for item in others + expressions}) == 2 * len(expressions)
    alike = matched(texts, expressions, 0, lambda item: tags(texts, item))
    patterns = [sorted(tags(texts, item) for item in alike if item.is_expression == side) for side in (True, False)]
    assert patterns[0] == patterns[1]


def test_the_subset_gives_the_papers_table_5(data, tmp_path):
    table = pl.read_csv(data / "semeval2022/train_zero_shot.csv", infer_schema=False)
    names = [*idioms.PAPER_TABLE_5, "gold mine", "end user"]
    table.filter(pl.col("MWE").is_in(names)).with_columns(Previous=pl.lit("")).write_csv(tmp_path / "part.csv")
    report, options = Report("<b>", tmp_path), SlopeStudyOptions()
    uses = idioms.semeval(tmp_path / "part.csv", Scorer(options, report), options)
    idioms.write(report, uses)
    idioms.further(report, uses)
    rows = {name: tuple(row.values())[:4] for name, row in report.results["table5_subset"].items()}
    assert rows == idioms.PAPER_TABLE_5
    assert "<h1>&lt;b&gt;</h1>" in report.save().read_text()


def test_the_first_half_runs_on_any_corpus_and_model(data, cli, toy, write, tmp_path):
    texts = list(open_source(data / "parseme-ga/test.cupt.gz", Reading()).texts)[:200]
    path = write("irish.cupt", "".join(corpus.write(texts, "cupt")))
    assert cli.run("reproduce", "surprisal-slope", "-o", tmp_path, "--corpus", path, "--model", toy()).exit_code == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["corpus"]["Sentences"]["Ours"] == 200
    assert results["rule"]["F1"]["Always yes"]["value"] == pytest.approx(66.7, abs=0.1)
    assert len(results["conventions"]) == 4
    assert (tmp_path / "report.html").read_text().count("data:image/png") == len(list(tmp_path.glob("*.png"))) == 4


def test_the_bootstrap_is_balanced_as_in_the_paper(data):
    _, labels = protocol.sample()
    drawn = protocol.draw(labels, 0)
    assert (len(labels), sum(labels), len(drawn), sum(labels[index] for index in drawn)) == (387, 243, 486, 243)
    assert set(drawn[387:]) <= set(drawn[243:387])


def test_the_632_rule_counts_a_drawn_item_once():
    mixed, held_out = protocol.confusions([True, False, True, False], [True, False, False, False], [0, 0, 0, 1])
    assert held_out == (0, 0, 2, 2)
    assert np.array(mixed) == pytest.approx([0.736, 0, 1.264, 2])


def test_the_lexicalisation_study_resumes(data, cli, toy, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    model = toy("bert", "bert", tokenizer, transformers.AutoModel, intermediate_size=32, num_hidden_layers=1)
    arguments = ("reproduce", "wordnet-lexicalisation", "-o", tmp_path, "--model", model)
    arguments += ("--wordnet", data / "wn-lmf/mini-lmf-1.4.xml")
    assert cli.run(*arguments, "--replicates", 1).exit_code == 0
    again = cli.run(*arguments, "--replicates", 2).stderr
    assert ("Replicate 1" in again, "Replicate 2" in again) == (False, True)
    assert "Replicate" not in cli.run(*arguments, "--report-only").stderr
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["replicates"] == 2
    assert results["table3"]["Lexicalised, F1"]["Majority"]["value"] == pytest.approx(0.77, abs=0.02)
    assert "other settings" in cli.error(*arguments, "--seed", 1)
