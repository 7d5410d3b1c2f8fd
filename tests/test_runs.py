import gzip
import http.client
import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pytest
from polars.testing import assert_frame_equal

import phraseme
from phraseme.runs.workers import _local_cluster

COMMAND = [sys.executable, "-m", "phraseme"]
EXAMPLES = Path(__file__).parents[1] / "examples"


def shards(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*/[0-9]*.parquet") if path.parent.name[0] != "."}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def corpus(write, prose):
    return write("corpus.txt", "\n".join(prose(1200)))


def test_a_run_killed_three_times_gives_the_rows_of_an_undisturbed_one(cli, corpus, tmp_path):
    arguments, folder = ["discover", corpus, "--counts-only", "--top", "300"], tmp_path / "run [1]"
    kept = [*arguments, "--run-dir", folder, "--shard-size", "2500"]
    finished = {}
    for files in (10, 70, 130):
        process = subprocess.Popen([*COMMAND, *kept], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(lambda files=files: len(shards(folder)) >= files)
        process.kill()
        assert process.wait() == -signal.SIGKILL
        finished = finished or dict(sorted(shards(folder).items())[:8])
    assert cli.rows(*kept) == cli.rows(*arguments)
    assert finished.items() <= shards(folder).items()


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(corpus, tmp_path):
    options = {"counts_only": True, "top": 300}
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        victim = cluster.workers[0].pid
        killer = threading.Thread(
            target=lambda: (wait_until(lambda: len(shards(tmp_path / "run")) > 20), os.kill(victim, signal.SIGKILL))
        )
        killer.start()
        shared = phraseme.discover(
            corpus, scheduler=cluster.scheduler_address, run_dir=tmp_path / "run", shard_size=2500, **options
        )
        killer.join()
        assert cluster.workers[0].pid != victim
    assert_frame_equal(shared, phraseme.discover(corpus, **options))


def test_local_workers_need_a_certificate_and_serve_no_pages():
    with _local_cluster(1) as cluster:
        assert cluster.scheduler_address.startswith("tls://127.0.0.1:")
        connection = http.client.HTTPConnection("127.0.0.1", cluster.scheduler.http_server.port)
        connection.request("GET", "/json/identity.json")
        assert connection.getresponse().status == 404
        connection.close()


def test_workers_annotate_in_place_and_report_errors(cli, write):
    find = ["find", "--lexicon", EXAMPLES / "terms.tsv", "--no-slope", "--to", "cupt"]
    corpus = write("a.cupt", cli.run(*find, EXAMPLES / "harbour.txt").stdout)
    assert cli.run(*find, corpus, "--workers", 2, "--shard-size", 200).stdout == cli.run(*find, corpus).stdout
    assert "missing.txt: no such file" in cli.error("find", corpus, "--lexicon", "missing.txt", "--workers", 1)


def test_a_full_disk_loses_no_finished_shard(cli, write, prose, tmp_path):
    """A limit on the size of files makes a write fail as a full disk does."""
    corpus = write("corpus.txt", "\n".join([*prose(100), " ".join(prose(3000, seed=1))]))
    arguments = ["discover", corpus, "--counts-only", "--top", "50"]
    kept = [*arguments, "--run-dir", tmp_path / "run", "--shard-size", "2000"]
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))  # noqa: E731
    stopped = subprocess.run([*COMMAND, *kept], capture_output=True, text=True, preexec_fn=limit)
    assert (stopped.returncode, "cannot be written" in stopped.stderr) == (2, True)
    finished = shards(tmp_path / "run")
    assert finished
    assert cli.rows(*kept) == cli.rows(*arguments)
    assert finished.items() <= shards(tmp_path / "run").items()


@pytest.mark.parametrize(
    ("job", "options"), [("find", {}), ("surprisal", {"subwords": True, "predictors": "entropy"})], ids=str
)
def test_a_run_folder_changes_no_result_and_saves_the_work(job, options, tmp_path):
    run, source = getattr(phraseme, job), EXAMPLES / "stimuli.csv"
    first = run(source, run_dir=tmp_path, shard_size=60, **options)
    assert_frame_equal(first, run(source, **options), abs_tol=1e-3)
    finished = shards(tmp_path)
    assert len(finished) == json.loads((tmp_path / "manifest.json").read_text())["shards"][job] > 1
    assert_frame_equal(first, run(source, run_dir=tmp_path, shard_size=60, **options), check_exact=True)
    assert shards(tmp_path) == finished


def test_another_run_is_refused_with_the_reason(cli, write, tmp_path):
    corpus, lexicon = write("in/a.txt", "red tape"), write("list.txt", "red tape")
    find = ["find", corpus.parent, "--lexicon", lexicon, "--no-slope", "--run-dir", tmp_path / "run"]
    assert len(cli.rows(*find)) == 1
    assert '--gaps was "verbal", and is now "any"' in cli.error(*find, "--gaps", "any")
    assert "it is of `phraseme find`" in cli.error("discover", corpus, "--counts-only", *find[-2:])
    assert "lies among the inputs" in cli.error(*find[:-1], corpus.parent)
    assert "holds other files" in cli.error(*find[:-1], write("mine/notes.txt", "x").parent)
    extra = write("in/b.txt", "more")
    assert "b.txt is new" in cli.error(*find)
    extra.unlink()
    next(iter(shards(tmp_path / "run"))).write_bytes(b"PAR1")
    assert "is damaged" in cli.error(*find)
    corpus.write_text("red tapa")
    assert "a.txt has changed" in cli.error(*find)


@pytest.mark.parametrize("changed", [["a b"], ["a b", "c e"], ["a b", "c d", "e f"]])
def test_changed_strings_are_refused(changed, tmp_path):
    phraseme.discover(["a b", "c d"], counts_only=True, run_dir=tmp_path, shard_size=1)
    with pytest.raises(phraseme.InputError, match="the input has changed"):
        phraseme.discover(changed, counts_only=True, run_dir=tmp_path, shard_size=1)


@pytest.mark.parametrize("job", ["find", "discover"])
def test_unreadable_documents_are_reported_and_the_rest_is_kept(job, cli, write, tmp_path):
    write("in/a.docx", b"PK")
    write("in/b.txt", b"Some red tape.\nMore red tape \xff.\n" + b"x" * 200_000 + b"\nSome red tape.\n")
    write("in/c.txt.gz", gzip.compress(b"Fine. " * 99)[:-9])
    write("in/d.txt", "Last red tape.")
    own = ["--counts-only"] if job == "discover" else ["--lexicon", write("list.txt", "red tape"), "--no-slope"]
    result = cli.run(job, tmp_path / "in", *own, "--run-dir", tmp_path / "run")
    assert result.exit_code == 3
    assert all(place in result.stderr for place in ("a.docx", "b.txt, line 2", "b.txt: text 3", "c.txt.gz", "out: 4."))
    rows = [line.split("\t") for line in result.stdout.splitlines()[1:]]
    assert [row[1] for row in rows] == ["1", "4", "5"] if job == "find" else [row[2] for row in rows] == ["3"]


def test_a_broken_sentence_or_record_costs_only_itself(cli, write, tmp_path):
    sentence = "1\tred\t_\t_\t_\t_\t_\t_\t_\t_\n2\ttape\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    record = '{"text": "red tape"}\n'
    files = [write("a.conllu", f"{sentence}1\tred\n\n{sentence}"), write("b.jsonl", f'{record}{{"te\n{record}')]
    result = cli.run("discover", *files, "--counts-only", "--run-dir", tmp_path / "run")
    assert (result.exit_code, result.stdout.splitlines()[1].split("\t")[2]) == (3, "4")
    assert "a.conllu, line 4" in result.stderr
    assert "b.jsonl, line 2" in result.stderr
