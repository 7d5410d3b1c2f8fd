import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import phraseme

TEXT = "She  looked it up.\nThen he spilled the beans."


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("phraseme")
    return nlp


def facts(doc):
    group = doc.spans["phraseme"]
    return [
        (span.text, span.label_, [doc[member].text for member in each["members"]], each["lemma"], each["slope"])
        for span, each in zip(group, group.attrs["expressions"], strict=True)
    ]


def test_spans_and_surprisal_are_those_of_find(nlp):
    doc, found = nlp(TEXT), phraseme.find([TEXT])
    assert [each[:4] for each in facts(doc)] == [
        ("looked it up", "verb-particle", ["looked", "up"], "look up"),
        ("spilled the beans", "verbal", ["spilled", "the", "beans"], "spill the beans"),
    ]
    assert [each[4] for each in facts(doc)] == pytest.approx(found["slope"].to_list(), abs=1e-3)
    assert doc[0]._.surprisal == pytest.approx(phraseme.surprisal("She looked")["surprisal"][0], abs=1e-3)
    assert [token._.surprisal is None for token in doc] == [token.is_space for token in doc]
    assert "verb-particle" in spacy.displacy.render(doc, style="span", options={"spans_key": "phraseme"})


def test_the_pipelines_own_tokens_and_sentences_hold():
    nlp = spacy.blank("en")
    component = nlp.add_pipe("phraseme", config={"options": {"lexicon": ["red tape"], "slope": False}})
    words = ["Red", "tape", "red", "tape", "red-tape"]
    doc = component(Doc(nlp.vocab, words, sent_starts=[True, False, False, True, False]))
    assert [(span.start, span.end) for span in doc.spans["phraseme"]] == [(0, 2), (4, 5)]


def test_pipe_batches_and_takes_empty_texts(nlp):
    docs = list(nlp.pipe([TEXT, "", " \n", "Go.", TEXT], batch_size=3))
    assert [len(doc.spans["phraseme"]) for doc in docs] == [2, 0, 0, 0, 2]
    assert [t._.surprisal for t in docs[4]] == pytest.approx([t._.surprisal for t in nlp(TEXT)], abs=1e-3)


def test_docbin_keeps_everything(nlp):
    doc = nlp(TEXT)
    (restored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert facts(restored) == facts(doc)
    assert [token._.surprisal for token in restored] == [token._.surprisal for token in doc]


def test_a_saved_pipeline_loads_by_entry_point_without_its_first_lexicon(write, tmp_path):
    lexicon = write("list.txt", "red tape")
    nlp = spacy.blank("en")
    nlp.add_pipe("phraseme", config={"options": {"lexicon": str(lexicon), "slope": False}})
    nlp.to_disk(tmp_path / "pipeline")
    lexicon.unlink()
    code = "import spacy, sys; nlp = spacy.load(sys.argv[1]); light = 'transformers' not in sys.modules; "
    code += "doc = nlp('Such red tape!'); print(light, list(doc.spans['phraseme']))"
    assert (
        subprocess.check_output([sys.executable, "-c", code, tmp_path / "pipeline"], text=True) == "True [red tape]\n"
    )
