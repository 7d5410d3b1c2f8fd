"""Every job through the command, the function and spaCy, beside its peer. Needs a quiet machine and PHRASEME_DATA.

The sentences are Open English WordNet's examples, on which nothing was trained or tuned.
"""

import argparse
import csv
import html
import lzma
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import DATA, PHRASEME, Side, measure

SIZES = (1, 1000, 10_000)
BATCH = 32  # minicons' best on the sentences of speed.py; not tuned for the other peers
JOBS = {"find": "txt", "surprisal": "txt", "slope": "csv", "usage": "csv", "judge": "csv"}
JOBS |= {"discover": "txt", "evaluate": "cupt"}


def material():
    """Rows of a sentence, two of its words as an expression, and a definition."""
    with lzma.open(DATA / "oewn/oewn-2025-reduced.xml.xz", "rt") as lines:
        found = [match for line in lines for match in re.findall(r"<(Example|Definition)>([^<]+)<", line)]
    examples, definitions = ([html.unescape(t) for kind, t in found if kind == k] for k in ("Example", "Definition"))
    chance = random.Random(0)
    sentences = chance.sample([each for each in examples if len(each.split()) > 4], max(SIZES))
    rows = [(each, " ".join(each.split()[2:4]), chance.choice(definitions)) for each in sentences]
    return [("She looked it up and made a decision on the spot.", "on the spot", "at once"), *rows[1:]]


def write_inputs(folder, rows):
    (lexicon := folder / "lexicon").write_text("\n".join(row[1] for row in rows[:1000]))
    for size in SIZES:
        (text := folder / f"{size}.txt").write_text("".join(f"{row[0]}\n" for row in rows[:size]))
        with (folder / f"{size}.csv").open("w") as stream:
            csv.writer(stream).writerows([("sentence", "expression", "definition"), *rows[:size]])
        measure(PHRASEME, "find", text, "--lexicon", lexicon, "--no-slope", "-o", folder / f"{size}.cupt")


def show(job, interface, cold, warm, runs):
    cells = [f"{cold:.1f}", f"{1000 * warm:.0f}" if warm else ""]
    cells += [f"{run[0]:.1f} ({run[1]:.1f})" for run in runs] + [""] * (len(SIZES) - 1 - len(runs))
    print(f"| `{job}` | {interface} | {' | '.join(cells)} |", flush=True)


def in_process(job, interface, start, call, sizes):
    """A cold run is a whole process, from its start to its exit."""
    colds = []
    for _ in range(3):
        started, side = time.perf_counter(), start()
        call(side, 1)
        side.close()
        colds.append(time.perf_counter() - started)
    side = start()
    warm = median([call(side, 1) for _ in range(20)][5:])
    show(job, interface, median(colds), warm, [(call(side, size), side.peak) for size in sizes[1:]])
    side.close()


def compare(job, folder, rows, sizes):
    def inputs(size):
        return [str(folder / f"{size}.{JOBS[job]}")] * (2 if job == "evaluate" else 1)

    def own():
        return Side(sys.executable, "own.py")

    def peer(side, size):
        texts = [row[0] for row in rows[:size]]
        if job == "judge":
            return side.seconds("predict", pairs=[row[1:] for row in rows[:size]])
        if job == "find":
            with (folder / f"find-{size}.csv").open() as found:
                marked = [texts[number - 1] for number in {int(row["text_id"]) for row in csv.DictReader(found)}]
            return side.seconds("find", texts=texts, with_expressions=marked, batch=BATCH)
        return side.seconds("encode" if job == "usage" else "surprisal", texts=texts, batch=BATCH)

    first, *runs = (
        measure(PHRASEME, job, *inputs(size), "-o", folder / f"{job}-{size}.csv", repeats=3 if size == 1 else 1)
        for size in SIZES
    )
    show(job, "command", first[0], None, runs)
    in_process(job, "function", own, lambda side, size: side.seconds("function", name=job, paths=inputs(size)), sizes)
    if job == "find":
        in_process(job, "spaCy", own, lambda side, size: side.seconds("component", path=inputs(size)[0]), sizes)
    if job not in ("discover", "evaluate"):
        in_process(job, "peer", Side, peer, sizes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(JOBS), default=list(JOBS))
    parser.add_argument("--whole", action="store_true", help="give the largest input to all, not just the commands")
    options, material_rows = parser.parse_args(), material()
    print("| Job | Through | One, cold: s | One, warm: ms | 1,000: s (GB) | 10,000: s (GB) |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(Path(scratch), material_rows)
        for name in options.only:
            compare(name, Path(scratch), material_rows, SIZES if options.whole else SIZES[:2])
