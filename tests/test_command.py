import ast
import gzip
import http.server
import os
import pty
import subprocess
import sys
import threading
from pathlib import Path

import polars as pl
import pytest

import phraseme

COMMAND = [sys.executable, "-m", "phraseme"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n\n", "is empty"),
        ("a.txt", "Fine.\nCafé.\n".encode("cp1252"), "a.txt, line 2: is not utf-8 text. Name its encoding"),
        ("a.txt", "Fine.".encode("utf-16-le"), "--encoding"),
        ("a.txt.gz", gzip.compress(b"Fine. " * 99)[:-9], "cannot be unpacked"),
        ("a.xlsx", b"PK", "not a whole .xlsx"),
        ("a.parquet", b"PAR1", "not a whole Parquet"),
        ("a.jsonl", b'{"text": "a"}\n{"text": ', "line 2"),
        ("a.docx", b"PK", "does not read .docx"),
        ("a.txt", b"x" * 200_000, "without a space"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_message(cli, write, name, content, message):
    assert message in cli.error("surprisal", write(name, content))


def test_bad_arguments_get_one_message(cli, write, tmp_path):
    path = write("a.txt", "Fine.")
    assert "no such file" in cli.error("find", tmp_path / "missing.txt")
    assert "give one input" in cli.error("find")
    assert "no known encoding" in cli.error("surprisal", path, "--encoding", "klingon")
    assert "--stride must be" in cli.error("surprisal", path, "--stride", 5000)
    assert "no device" in cli.error("surprisal", path, "--device", "abacus")
    assert "cannot be loaded" in cli.error("surprisal", path, "--model", tmp_path)
    assert "would be lost" in cli.error("surprisal", path, "-o", path)
    assert "names no format" in cli.error("surprisal", path, "-o", tmp_path / "a.gif")
    assert "only surprisal and slope" in cli.error("find", path, "-o", tmp_path / "a.png")
    assert "cannot be written" in cli.error("surprisal", path, "-o", tmp_path / "no" / "a.tsv")
    with pytest.raises(phraseme.InputError, match="Choose from bits, nats"):
        phraseme.surprisal("Fine.", unit="bytes")


def test_another_encoding(cli, write):
    assert cli.rows("surprisal", write("a.txt", "Café".encode("cp1252")), "--encoding", "cp1252")[0]["word"] == "Café"


@pytest.mark.parametrize(("listening", "message"), [(True, "Check the name"), (False, "cannot be reached")])
def test_a_model_that_cannot_be_had(tmp_path, listening, message):
    class NotFound(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    hub = http.server.HTTPServer(("127.0.0.1", 0), NotFound)
    if listening:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
    else:
        hub.server_close()
    environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run([*COMMAND, "surprisal", "--text", "Go."], env=environment, capture_output=True, text=True)
    if listening:
        hub.shutdown()
    assert done.returncode == 2
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_failed_run_leaves_the_old_output(cli, write, toy, tmp_path):
    output = write("out/a.tsv", "earlier results")
    cli.error("surprisal", write("a.txt", b"a b c d e f g.\n" * 3000 + b"\xff"), "-o", output, "--model", toy())
    assert [(path.name, path.read_text()) for path in output.parent.iterdir()] == [("a.tsv", "earlier results")]


def test_a_folder_is_read_in_order(write, tmp_path):
    for name, content in {"b.txt.gz": gzip.compress(b"Two."), "a.txt": "One.", ".hidden": b"\xff"}.items():
        write(f"texts/{name}", content)
    frame = phraseme.surprisal(tmp_path / "texts")
    assert [(Path(file).name, number) for file, number in frame.select("file", "text_id").rows()] == [
        ("a.txt", 1),
        ("b.txt.gz", 2),
    ]


def test_parquet_carries_the_signature(cli, tmp_path):
    result = cli.run("surprisal", "--text", "Go.", "-o", tmp_path / "a.parquet")
    assert pl.read_parquet_metadata(tmp_path / "a.parquet")["phraseme"] == result.stderr.strip()


def test_a_terminal_gets_highlights_and_no_control_codes_from_the_text(write):
    screen, terminal = pty.openpty()
    text = "[red]She looked it up \x1b]0;title\x07."
    arguments = ["find", "--text", text, "--lexicon", write("list.txt", "look up"), "--no-slope"]
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run([*COMMAND, *arguments], stdout=terminal, check=True, env=environment)
    shown = os.read(screen, 10_000).decode()
    assert "[red]She \x1b[1;4;36mlooked\x1b[0m it \x1b[1;4;36mup" in shown
    assert "\x1b]" not in shown


def test_help_imports_nothing_heavy():
    heavy = "{'torch', 'polars', 'numpy', 'transformers'}"
    code = "import sys, phraseme.cli; phraseme.cli.app(['--help'], standalone_mode=False); "
    code += f"print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


LAYERS = """cli studies api report discovery runs idiomaticity lexicalisation identification predictability evaluation
engine formats text"""


def test_imports_point_down():
    layers, root = LAYERS.split(), Path(phraseme.__file__).parent
    for path in root.glob("*/**/*.py"):
        own = path.relative_to(root).parts[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom | ast.Import):
                assert own in layers, path
                package, *inner = (getattr(node, "module", None) or node.names[0].name).split(".")
                assert package != "torch" or own not in ("formats", "text"), path
                if package == "phraseme" and inner and inner[0] in layers:
                    assert layers.index(inner[0]) >= layers.index(own), path
