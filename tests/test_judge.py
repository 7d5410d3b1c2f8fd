import gzip
import re
import subprocess
import sys

import polars as pl
import pytest
import wn

import phraseme
from phraseme.lexicalisation.candidates import multi_word_senses, open_wordnet

WORDNET = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="toy" label="Toy" language="en" email="a@example.org" license="MIT" version="1">
<!-- café &amp; <Sense id="decoy"/> -->
{entries}
<Synset id="toy-fear" ili="" partOfSpeech="n"><Definition>loss of nerve</Definition></Synset>
<Synset id="toy-rich" ili="" partOfSpeech="n"><Definition>people who are rich</Definition></Synset>
<Synset id="toy-chair" ili="" partOfSpeech="n"><Definition>a chair made of wood</Definition></Synset>
<Synset id="toy-city" ili="" partOfSpeech="n"><Definition>a city</Definition></Synset>
<Synset id="toy-top" ili="i35553" partOfSpeech="n"><SynsetRelation relType="hyponym" target="toy-fox"/></Synset>
<Synset id="toy-fox" ili="" partOfSpeech="n"><Definition>a fox</Definition></Synset>
</Lexicon>
</LexicalResource>
"""
SENSES = {
    "cold feet": "fear",
    "rich people": "rich",
    "rich": "rich",
    "wooden chair": "chair",
    "New York": "city",
    "red fox": "fox",
    "organism": "top",
}
ENTRIES = "\n".join(
    f'<LexicalEntry id="toy-e{n}"><Lemma writtenForm="{lemma}" partOfSpeech="n"/>'
    f"<Sense id='toy-s{n}' synset='toy-{synset}' note='a > b' /></LexicalEntry>"
    for n, (lemma, synset) in enumerate(SENSES.items())
)
TOY = WORDNET.format(entries=ENTRIES)


def test_senses_are_judged_apart_and_keep_their_ids(write):
    rows = "n1\tcold feet\tloss of nerve before a commitment\n"
    rows += "n2\tcold feet\tfeet at a low temperature\nn3\twooden_chair\t\n"
    frame = phraseme.judge(write("a.tsv", "id\tLemma\tGloss\n" + rows))
    assert frame.select("id", "Lemma", "note").rows() == [
        ("n1", "cold feet", None),
        ("n2", "cold feet", None),
        ("n3", "wooden_chair", "no definition"),
    ]
    assert frame["lexicalised"][0] > frame["lexicalised"][1]
    assert frame["lexicalised"][2] == pytest.approx(phraseme.judge("wooden chair")["lexicalised"][0], abs=1e-4)


def test_a_dictionary_is_evidence(cli, write):
    arguments = ("judge", "--text", "Tide table", "--dictionary")
    listed, unlisted = (cli.rows(*arguments, write("d.txt", entry))[0] for entry in ("tide-table", "tide mark"))
    assert (listed["dictionary_hits"], unlisted["dictionary_hits"]) == ("1", "0")
    assert float(listed["lexicalised"]) > float(unlisted["lexicalised"]) + 0.2


def test_a_wordnet_becomes_a_ranked_queue(write):
    frame = phraseme.judge(write("a.xml.gz", gzip.compress(TOY.encode())))
    assert frame["id"][0] == "toy-s0"
    assert frame["rank"].to_list() == [1, 2, 3, None, None]
    assert frame["note"].to_list()[3:] == ["proper name", "hyponym of organism"]
    assert phraseme.judge(write("a.xml", TOY), filter=False)["rank"].null_count() == 0


def test_a_patched_copy_changes_nothing_else_and_wn_imports_it(cli, write, tmp_path, monkeypatch):
    output = tmp_path / "patched.xml"
    assert cli.run("judge", write("a.xml", TOY), "-o", output).exit_code == 0
    assert re.sub(r' lexicalized="false" confidenceScore="0\.\d+"', "", output.read_text()) == TOY
    monkeypatch.setattr(wn.config, "data_directory", tmp_path / "wn")
    wn.add(output, progress_handler=None)
    assert [sense.id for sense in wn.senses() if not sense.lexicalized()] == ["toy-s1", "toy-s3"]
    assert [synset.id for synset in wn.synsets() if not synset.lexicalized()] == ["toy-chair"]
    assert phraseme.judge(wordnet="toy:1")["id"].to_list() == phraseme.judge(output)["id"].to_list()
    assert "wn download" in cli.error("judge", "--wordnet", "none:1")
    cli.run("judge", tmp_path / "a.xml", "-o", output, "--threshold", 0)
    assert output.read_text() == TOY


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('.dtd">', '.dtd" [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>', "line 2: declares the entity 'a'"),
        ("cold feet", "cold&nbsp;feet", "line 6: uses the undefined entity &nbsp;"),
        ("</Lexicon>", "", "not well-formed"),
        ("synset='toy-fear'", "synset='gone'", "which is not in the file"),
        ("synset='toy-fear'", "", "lacks its attribute 'synset'"),
        ("<LexicalResource ", "<html ", "is not WN-LMF"),
    ],
)
def test_broken_xml_is_refused(cli, write, old, new, message):
    assert message in cli.error("judge", write("a.xml", TOY.replace(old, new)))


def test_real_wordnets(data):
    for name in ("mini-lmf-1.0.xml", "mini-lmf-1.4.xml"):
        lexicons = wn.lmf.load(data / "wn-lmf" / name, progress_handler=None)["lexicons"]
        theirs = [
            sense["id"] for each in lexicons for entry in each.get("entries", []) for sense in entry.get("senses", [])
        ]
        assert [sense.id for sense in open_wordnet(data / "wn-lmf" / name).senses] == theirs
    senses = {
        s.candidate.expression: s for s in multi_word_senses(open_wordnet(data / "oewn/oewn-2025-reduced.xml.xz"))
    }
    assert senses["turnip bed"].candidate.description == "bed, a bed in which turnips are growing"
    assert senses["kit fox"].set_aside == "hyponym of organism"


@pytest.mark.parametrize("options", [(), ("--encoder", "sentence-transformers/all-MiniLM-L6-v2")])
def test_an_editors_decisions_make_the_same_judge_twice(cli, write, tmp_path, options):
    yes = ["cold feet", "red tape", "hot dog", "black sheep", "green thumb", "white lie"]
    no = ["big house", "old car", "small dog", "long road", "new shoes", "wet towel"]
    labels = write(
        "a.csv", "expression,label\n" + "".join(f"{a},accept\n{b},reject\n" for a, b in zip(yes, no, strict=True))
    )
    for name in "ab":
        assert cli.run("train", "judge", labels, "-o", tmp_path / name, *options).exit_code == 0
    assert (tmp_path / "a/weights.safetensors").read_bytes() == (tmp_path / "b/weights.safetensors").read_bytes()
    here = phraseme.judge(labels, model=tmp_path / "a")["lexicalised"]
    assert 0 < here[1::2].mean() < 0.5 < here[::2].mean() < 1
    if not options:
        command = [sys.executable, "-m", "phraseme", "judge", labels, "--model", tmp_path / "a"]
        afresh = pl.read_csv(subprocess.check_output(command), separator="\t")["lexicalised"]
        assert afresh.to_list() == pytest.approx(here.to_list(), abs=1e-5)
