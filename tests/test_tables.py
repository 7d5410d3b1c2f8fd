import csv
import datetime
import gzip
import io
import json
import lzma

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.formats import delimited

CLEAN = 'item,sentence,note\n007,"Bees hum, they say.",NA\n2,Otters float.,true\n'


def values(given, **options):
    return phraseme.surprisal(given, **options)["surprisal"].to_list()


def near(expected):
    return pytest.approx(expected, abs=1e-3)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "item;sentence;note\n007;Bees hum, they say.;NA\n2;Otters float.;true\n"),
        ("a.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "Experiment 1, list A\n\n" + CLEAN),
        ("a.csv", "Sentence,,\n,,\n" + CLEAN.replace("\n2", "\n,,\n\n2") + ",,\n"),
        ("a.CSV", CLEAN.replace("sentence", " SENTENCE")),
        ("a.txt", 'item\tsentence\tnote\n007\t"Bees hum, they say."\tNA\n2\tOtters float.\ttrue\n'),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.csv.xz", lzma.compress(CLEAN.encode())),
    ],
)
def test_files_as_people_save_them(write, name, content):
    clean = phraseme.surprisal(write("clean.csv", CLEAN))
    assert clean["item"].to_list() == ["007"] * 4 + ["2"] * 2
    assert phraseme.surprisal(write(name, content)).rows() == clean.rows()


def test_one_column_needs_no_quotes_around_commas(write):
    assert values(write("a.csv", "sentence\nBees hum, they say.\n")) == near(values("Bees hum, they say."))


def test_a_table_on_standard_input(cli):
    assert len(cli.rows("surprisal", "-", input="Title\nIn a word; text\nAnd more.\n")) == 7
    assert [row["note"] for row in cli.rows("surprisal", "-", input=CLEAN)] == ["NA"] * 4 + ["true"] * 2


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl", "parquet", "xlsx"])
def test_cells_come_back_as_typed(cli, write, tmp_path, format):
    words = ["None", "of", "NA", "null", "true", "007", "1.50", '"', "=1+1", "<r>x</r>", '"']
    output = tmp_path / f"out.{format}"
    assert cli.run("surprisal", write("a.tsv", "word\n" + "\n".join(words) + "\n"), "-o", output).exit_code == 0
    again = phraseme.surprisal(output)
    assert again["word"].to_list() == words
    assert [value and float(value) for value in again["surprisal"]] == near(again["phraseme_surprisal"].to_list())


def test_workbook_cells_keep_their_types(cli, tmp_path):
    rows = [[1, "Go.", "=A1"], ["007", "Go.", datetime.datetime(2020, 1, 2)], [1.5, "Go.", True], [2, "Go.", "#N/A"]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["nothing here"]], Items=[["Title"], [], ["id", "Text", None], *rows])
    assert cli.run("surprisal", path, "-o", tmp_path / "b.xlsx").exit_code == 0
    book = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert [list(row[:3]) for row in book.active.values] == [["id", "Text", None], *rows]
    assert book.active["C2"].data_type == "s"
    assert "unit:bits" in book.properties.description


def test_several_fitting_sheets_are_not_guessed_at(cli, tmp_path):
    path = workbook(tmp_path / "a.xlsx", A=[["text"], ["Go."]], B=[["text"], ["Stay here."]])
    assert "--sheet: A; B" in cli.error("surprisal", path)
    assert len(cli.rows("surprisal", path, "--sheet", "b")) == 2


def test_json_values_keep_their_types(cli, write):
    records = [{"text": "Go.", "x": x} for x in (1, "1", 1.5, None, [1, {"a": 2}], 2**70)]
    result = cli.run("surprisal", write("a.jsonl", "\n".join(map(json.dumps, records))), "--to", "jsonl")
    assert [repr(json.loads(line)["x"]) for line in result.stdout.splitlines()] == [repr(r["x"]) for r in records]


def test_only_our_csv_columns_are_escaped(cli, write):
    path = write("a.csv", "sentence\n=SUM(A1) -5 - @you\n")
    rows = list(csv.DictReader(io.StringIO(cli.run("surprisal", path, "--to", "csv").stdout)))
    assert [row["word"] for row in rows] == ["'=SUM(A1)", "-5", "-", "'@you"]
    assert rows[0]["sentence"] == "=SUM(A1) -5 - @you"
    assert cli.rows("surprisal", path)[0]["word"] == "=SUM(A1)"


CELLS = (st.text('ab ,;"\té=', min_size=1) | st.text('ab ,;"\né=', min_size=1)).filter(str.strip)


@given(st.lists(st.tuples(*[CELLS] * 2), min_size=1, max_size=5))
@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_what_we_write_we_read(format, rows):
    stream = io.BytesIO()
    delimited.write([pl.DataFrame(rows, ["item", "text"], orient="row")], stream, format, 2, {})
    lines = io.StringIO(stream.getvalue().decode(), newline="")
    assert delimited.read(lines, "a", format, ()).frame.rows() == rows


def test_frames_come_back_in_their_own_kind():
    columns = {"Sentence": ["Bees hum.", None, "Go."], "Surprisal": [1, 2, 3]}
    polars = phraseme.surprisal(pl.DataFrame(columns))
    pandas = phraseme.surprisal(pd.DataFrame(columns, index=list("abc")))
    assert polars["Surprisal"].to_list() == pandas["Surprisal"].tolist() == [1, 1, 2, 3]
    assert polars["phraseme_surprisal"].is_null().to_list() == [False, False, True, False]
    assert pandas.index.tolist() == list("aabc")
    assert pandas["phraseme_surprisal"].iloc[0] == polars["phraseme_surprisal"][0]
    assert pandas.attrs["signature"] == polars.signature


def test_split_words_are_read_with_natural_spacing():
    words = pl.DataFrame({"word": ["We", "ca", "n't", "stay", "."]})
    frame = phraseme.surprisal(words)
    assert frame["shared_token"].to_list() == [False, True, True, False, False]
    assert frame["surprisal"].sum() == near(sum(values("We can't stay.")))
    assert values(words, join="spaces") == near(values("We ca n't stay ."))


def test_words_are_ordered_by_position_and_return_in_their_own_order(write):
    path = write("a.csv", "item,pos,word\na,3,melts\nb,1,Dogs\na,1,Old\na,2,snow\nb,2,dig\n")
    old, snow, melts, dogs, dig = values(["Old snow melts", "Dogs dig"])
    assert values(path) == near([melts, dogs, old, snow, dig])
    words = "a b c d e f g h i j k l".split()  # noqa: SIM905
    shuffled = pl.DataFrame({"position": [str(n) for n in range(1, 13)], "word": words}).sort("position")
    assert phraseme.surprisal(shuffled).sort("word")["surprisal"].to_list() == near(values(" ".join(words)))


def test_readers_blanks_and_misspellings(write, caplog):
    path = write("a.csv", "subj,item,pos,word\n1,a,1,Rain\n1,a,2,\n1,a,3,fell\n2,a,1,Rain\n2,a,3,fel\n3,a,3,fell\n")
    rain, fell, _, fel = values(["Rain fell", "Rain fel"])
    assert values(path) == near([rain, None, fell, rain, fel, fell])
    assert "line 6: 'fel' stands where other readers have 'fell'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,pos,word\n1,1,Rain\n2,1,Snow\n", "line 3: 'Snow' has the same pos"),
        ("pos,word\n1,Rain\n2,fell\nx,hard\n", "line 4: pos is 'x', not a number"),
        ("item,word\n1,Rain\n,fell\n,hard\n", "line 3: item is empty here"),
        ("pp,word\n1,a\n1,b\n1,c\n2,a\n2,b\n2,c\n", "line 5: the same words start again"),
        ("a,b\nRain fell,1\n", "The columns are: a, b"),
        ("sentence,word\nRain fell,fell\n", "--text-column or --word-column"),
        ("item,sentence\n1,Rain, then snow\n", "line 2: has 3 cells"),
        ('item,sentence\n1,"Rain\n2,Snow\n', "line 2: a cell opens with a quote"),
        ("item,sentence\n", "no rows"),
    ],
)
def test_unclear_tables_name_the_cause(cli, write, content, message):
    assert message in cli.error("surprisal", write("a.csv", content))


def test_regions_in_columns(write):
    frame = phraseme.surprisal(write("a.tsv", "r1\tr2\tr3\tr4\nWhile Ida knitted\t, the scarf\t\tunravelled.\n"))
    sums = [frame[f"r{n}_surprisal"][0] for n in range(1, 5)]
    assert [frame[f"r{n}_words"][0] for n in range(1, 5)] == [3, 2, 0, 1]
    assert sums[2] is None
    assert sums[0] + sums[1] + sums[3] == near(sum(values("While Ida knitted, the scarf unravelled.")))


def test_regions_in_rows():
    regions = ["Then", "he", "left.", "Then", "the old porter", "left."]
    frame = phraseme.surprisal(pl.DataFrame({"item": [1, 1, 1, 2, 2, 2], "region": [1, 2, 3] * 2, "text": regions}))
    the, old, porter = values("Then the old porter left.")[1:4]
    assert frame["words"].to_list() == [1, 1, 1, 1, 3, 1]
    assert frame["surprisal"][4] == near(the + old + porter)
    assert frame["surprisal_mean"][4] == near((the + old + porter) / 3)
    assert frame["slope"].to_list() == near([None, None, None, None, (porter - the) / 2, None])


def test_sap_sheets_give_the_published_values(data):
    published = pl.read_csv(data / "sap/items_ClassicGP.gpt2.csv").select("Sentence", "word_pos", "sum_surprisal")
    expected = {(sentence, place + 1): value for sentence, place, value in published.rows()}
    conventions = {"unit": "nats", "leading_space": True, "correction": False}
    for name, column, count in [
        ("items_ClassicGP.pivot.csv", "Sentence", published.height),
        ("items_ClassicGP.csv", "ambiguous", 800),
        ("items_all_subsets.xlsx", "ambiguous", 800),
    ]:
        chosen = {} if column == "Sentence" else {"text_column": column}
        frame = phraseme.surprisal(data / "sap" / name, **conventions, **chosen)
        rows = [row for row in frame.select(column, "word_id", "surprisal").rows() if row[:2] in expected]
        assert len(rows) >= count
        assert [row[2] for row in rows] == near([expected[row[:2]] for row in rows])


def test_provo_reading_times_go_in_as_they_are(data):
    frame = phraseme.surprisal(data / "provo/reading-times.tsv", unit="nats")
    texts = (data / "provo/provo.txt").read_text().splitlines()
    spelt = frame.group_by("text_id", maintain_order=True).agg(pl.col("word").str.join(" "))
    intact = [number for (number, text), line in zip(spelt.rows(), texts, strict=True) if text.split() == line.split()]
    same = frame.filter(pl.col("text_id").is_in(intact))
    assert frame.height == 2745
    assert len(intact) >= 52
    assert (same["phraseme_surprisal"] - same["surprisal"].cast(pl.Float64)).abs().max() < 0.005
