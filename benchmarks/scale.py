"""Time and peak memory of whole commands as their input grows. Needs a quiet Linux machine and PHRASEME_DATA."""

import lzma
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DATA = Path(os.environ["PHRASEME_DATA"])


def measure(name, *arguments, repeats=1):
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        command = [Path(sys.executable).with_name("phraseme"), *arguments]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9))
    print("| {} | {:.2f} | {:.2f} |".format(name, *sorted(runs)[repeats // 2]), flush=True)


def main(folder):
    words = lzma.decompress((DATA / "sotu/sotu.txt.xz").read_bytes()).decode().split()[-100_000:]
    print("| Command | Seconds | Peak GB |\n|---|---|---|")
    measure("`--help`", "--help", repeats=5)
    measure("`surprisal --text`, one sentence", "surprisal", "--text", "Otters float.")
    for count in (10_000, 100_000):
        path = folder / f"{count}.txt"
        path.write_text("".join(" ".join(words[start : start + 25]) + "\n" for start in range(0, count, 25)))
        measure(f"`surprisal`, {count:,} words", "surprisal", path)

    provo = DATA / "provo/provo.txt"
    rows = [
        f'{text},{position},{200 + position},"{word.replace(chr(34), chr(34) * 2)}"\n'
        for text, line in enumerate(provo.read_text().splitlines())
        for position, word in enumerate(line.split())
    ]
    table = folder / "readers.csv"
    table.write_text("subject,item,position,time,word\n" + "".join(f"{s},{row}" for s in range(73) for row in rows))
    measure("`surprisal`, Provo's 55 texts", "surprisal", provo, repeats=3)
    measure(f"`surprisal`, {73 * len(rows):,} reader-by-word rows of them", "surprisal", table, repeats=3)

    moby = (DATA / "moby/COMPOUND.TXT").read_text("mac-roman").splitlines()
    for count in (1000, len(moby)):
        lexicon = folder / "lexicon.txt"
        lexicon.write_text("\n".join(moby[:: len(moby) // count]))
        for size in (10_000, 100_000):
            name = f"`find --lexicon --no-slope`, {count:,} entries, {size:,} words"
            measure(name, "find", folder / f"{size}.txt", "--lexicon", lexicon, "--no-slope")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
