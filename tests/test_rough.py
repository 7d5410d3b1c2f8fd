"""Rough use: odd text, input past the limits, interruptions, and what fuzzing found."""

import io
import math
import resource
import signal
import subprocess
import sys
import time
import zipfile
from xml.etree import ElementTree

import pytest

import phraseme

COMMAND = [sys.executable, "-m", "phraseme"]
ODD = [
    "She looked\x07 it\x1b[2J up\x7f \u200b.",
    "We 👩‍👩‍👧 gave up 🇮🇪😀.",
    "\u202eشكرا جزيلا לך, she looked it up.",
    "a\u0301\u0301\u0301 \ufeff\ufffd \u2028 \x85 red tape\x0c.",
    "!!! ... ???",
]
ROW = "1\tShe" + "\t_" * 8 + "\n"


@pytest.mark.parametrize("text", ODD)
def test_odd_characters_keep_their_offsets_and_get_values(text):
    words = phraseme.surprisal([text]).rows(named=True)
    assert [text[word["start"] : word["end"]] for word in words] == [word["word"] for word in words]
    assert "".join(word["word"] for word in words) == "".join(text.split())
    assert all(math.isfinite(word["surprisal"]) for word in words)
    for found in phraseme.find([text]).rows(named=True):
        assert text[found["start"] : found["end"]].endswith(found["expression"].split()[-1])


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("format", ["xlsx", "csv", "jsonl", "parquet", "conllu", "vrt", "html", "svg"])
def test_odd_characters_go_into_every_format(cli, write, tmp_path, format):
    given, output = write("odd.txt", "\n".join(ODD)), tmp_path / f"out.{format}"
    assert cli.run("surprisal", given, "--layout", "lines", "-o", output).exit_code == 0
    if format == "svg":
        assert "gave" in ElementTree.parse(output).getroot().itertext()
    elif format != "html":
        assert "🇮🇪😀." in phraseme.surprisal(output)["word"].to_list()


@pytest.mark.parametrize("job", [["find", "--lexicon", "list.txt", "--no-slope"], ["discover", "--counts-only"]])
@pytest.mark.parametrize(("size", "message"), [(5_000_000, "without a space"), (30_000_000, "Break it into lines")])
def test_a_huge_line_is_refused_within_caps_on_time_and_memory(write, tmp_path, job, size, message):
    def caps():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    write("list.txt", "red tape")
    command = [*COMMAND, *job, write("line.txt", "x" * size)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=caps, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_ctrl_c_leaves_no_output_and_no_traceback(write, tmp_path):
    (folder := tmp_path / "out").mkdir()
    command = [*COMMAND, "find", "-", "--lexicon", write("list.txt", "red tape"), "--no-slope", "-o", folder / "a.tsv"]
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=default)
    while process.poll() is None and not any(path.stat().st_size for path in folder.iterdir()):
        process.stdin.write(b"Such red tape.\n" * 1000)
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode, list(folder.iterdir())) == (b"", 130, [])


def test_a_closed_pipe_ends_quietly(write):
    command = [*COMMAND, "find", write("a.txt", "Such red tape.\n" * 20_000), "--no-slope"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([*command, "--lexicon", write("list.txt", "red tape")], **pipes)
    assert process.stdout.readline().startswith(b"text_id")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


def workbook(sheet):
    import openpyxl

    openpyxl.Workbook().save(whole := io.BytesIO())
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return changed.getvalue()


@pytest.mark.parametrize(
    ("job", "name", "content", "message"),
    [
        ("find", "a.conllu", f"{ROW}# global.columns = ID FORM\n", "line 2: global.columns stands inside"),
        ("find", "a.conllu", "# global.columns = ID FORM FORM\n1\ta\tb\n", "none twice"),
        ("find", "a.conllu", f"{ROW}2\tcut", "line 2: has 2 columns"),
        ("find", "a.xlsx", workbook('<?xml version="1.0" encoding="UTF-4"?><worksheet/>'), "not a whole .xlsx"),
        ("judge", "a.xml", '<?xml version="1.0" encoding="UTD-8"?><LexicalResource/>', "declares an encoding"),
        ("judge", "a.xml", '<?xml version="1.0" encoding="big5"?><LexicalResource/>', "declares an encoding"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_damaged_files_get_one_message(cli, write, job, name, content, message):
    assert message in cli.error(job, write(name, content))


def test_a_missing_extra_names_its_install_command(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("phraseme.errors.find_spec", lambda name: None)
    assert "pip install 'phraseme[cluster]'" in cli.error("discover", "--text", "a b", "--workers", 2)
    assert "pip install 'phraseme[studies]'" in cli.error("reproduce", "surprisal-slope", "-o", tmp_path)
