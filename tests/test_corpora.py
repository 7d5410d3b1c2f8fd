import gzip
import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme import Expression, Text
from phraseme.formats import corpus, dimsum
from phraseme.formats.inputs import open_source
from phraseme.options import Reading
from phraseme.text.spacing import join_words


def conllu(*rows):
    return "".join(f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for id, form, misc in rows) + "\n"


GERMAN = "# sent_id = 1\n" + conllu(
    (1, "Wir", "_"),
    (2, "sind", "Gloss=are"),
    ("3-4", "im", "_"),
    (3, "in", "_"),
    (4, "dem", "_"),
    (5, "Garten", "SpaceAfter=No"),
    ("5.1", "_", "_"),
    (6, ".", "_"),
)
VRT = '<doc id="a">\n<s>\nHe\tPP\nlooked\tVBD\nR&amp;D\tNN\nup\tRP\n<g/>\n.\tSENT\n</s>\n<s>\n<\tSYM\n</s>\n</doc>\n'


def read(content, format):
    return list(corpus.read(io.StringIO(content, newline=""), "a", format))


def test_every_corpus_survives_byte_for_byte(data):
    patterns = ("dimsum/*", "parseme-*/*", "streusle/*", "scorer-checks/*")
    paths = [path for pattern in patterns for path in data.glob(pattern)]
    assert len(paths) == 11
    for path in paths:
        source = open_source(path, Reading())
        original = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert "".join(corpus.write(source.texts, source.format)).encode() == original, path


def test_dimsum_tags_are_rebuilt_from_the_expressions(data):
    content = (data / "dimsum/dimsum16.train").read_text()
    assert "".join(corpus.write(read(content, "dimsum"), "dimsum", expressions=True)) == content


def test_a_contraction_is_read_once_and_every_line_is_kept(cli, write):
    path = write("a.conllu", GERMAN)
    frame = phraseme.surprisal(path)
    assert read(GERMAN, "conllu")[0].content == "Wir sind im Garten."
    assert frame["shared_token"].to_list() == [False, False, True, True, False, False]
    assert frame["surprisal"].sum() == pytest.approx(phraseme.surprisal("Wir sind im Garten.")["surprisal"].sum())
    written = cli.run("surprisal", path, "--to", "conllu").stdout
    assert f"Gloss=are|Surprisal={frame['surprisal'][1]:.4f}\n" in written
    added = r"# phraseme = .*unit:bits.*\n|\|?(Surprisal|SharedToken)=[\w.]+"
    assert re.sub(added, "", written).replace("\t\n", "\t_\n") == GERMAN


def test_vertical_text_gains_columns_and_reads_back(cli, write, tmp_path):
    output = tmp_path / "b.vrt"
    cli.run("find", write("a.vrt", VRT), "--lexicon", write("list.txt", "look up\n"), "-o", output)
    first, second = read(output.read_text(), "vrt")
    assert (first.content, second.content) == ("He looked R&D up.", "<")
    assert [each.members for each in first.expressions] == [(1, 3)]
    assert re.sub(r"<!--.*\n|\t(\*|1|1:MWE)(?=\n)", "", output.read_text()) == VRT


FORMS = st.text("ab#\"<&é_'", min_size=1, max_size=4).filter(lambda form: form != "_")


@st.composite
def annotated(draw):
    forms = draw(st.lists(FORMS, min_size=2, max_size=9))
    members = st.sets(st.integers(0, len(forms) - 1), min_size=2).map(lambda each: tuple(sorted(each)))
    content, words = join_words(forms, "spaces")
    expressions = tuple(Expression(each, category="VID") for each in sorted(draw(st.sets(members, max_size=4))))
    return Text(1, content, words, (range(len(words)),), expressions)


@given(st.lists(annotated(), min_size=1, max_size=3), st.sampled_from(["\n", "\r\n"]))
@pytest.mark.parametrize("format", ["conllu", "cupt", "dimsum", "vrt"])
def test_words_and_expressions_survive_any_format(format, texts, newline):
    content = "".join(corpus.write(texts, format, expressions=True, signature="s")).replace("\n", newline)
    again = read(content, format)
    assert "".join(corpus.write(again, format)) == content
    for before, after in zip(texts, again, strict=True):
        kept = dimsum.representable(before.expressions) if format == "dimsum" else before.expressions
        assert [word.form for word in after.words] == [word.form for word in before.words]
        assert sorted(each.members for each in after.expressions) == sorted(each.members for each in kept)
        if format == "dimsum":
            assert re.fullmatch(r"(O|B(o|bi+|I)*I+)+", "".join(cells[4] for cells in after.origin.cells()))


def test_what_dimsum_cannot_hold_is_reported(caplog):
    text = replace(read(GERMAN, "conllu")[0], expressions=(Expression((0, 1, 2)), Expression((1, 2))))
    assert len(read("".join(corpus.write([text], "dimsum", expressions=True)), "dimsum")[0].expressions) == 1
    assert "cannot hold 1 overlapping" in caplog.text


def test_conllulex_converts_with_its_categories_and_syntax(data):
    texts = read((data / "streusle/streusle.ud_dev.conllulex").read_text(), "conllulex")
    converted = read("".join(corpus.write(texts, "cupt", signature="s")), "cupt")
    assert [text.expressions for text in converted] == [text.expressions for text in texts]
    assert sum(each.category == "V.VID" for text in converted for each in text.expressions) == 23
    assert converted[0].origin.cells()[0][7] == "nsubj"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conllu", GERMAN.replace("sind\t_", "sind"), "line 3: has 9 columns"),
        ("a.conllu", GERMAN.strip() + "\n" + GERMAN, "line 11: has the ID '1' where 7 is due"),
        ("a.cupt", "1\tGo" + "\t_" * 8 + "\tVID\n", "line 1: 'VID' is no expression code"),
        ("a.dimsum", "1\tGo\tgo\tVERB\tI\t3\t\t\ts1\n", "line 1: column 6 holds '3'"),
        ("a.conllu", "# only a comment\n", "has no words"),
    ],
)
def test_broken_corpora_name_the_line(cli, write, name, content, message):
    assert message in cli.error("surprisal", write(name, content))
