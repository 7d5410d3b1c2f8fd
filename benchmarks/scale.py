"""Time and peak memory of whole commands as their input grows. Needs a quiet Linux machine and PHRASEME_DATA."""

import tempfile
from pathlib import Path

import measuring
from measuring import DATA, PHRASEME, addresses


def measure(name, *arguments, repeats=1):
    seconds, peak = measuring.measure(PHRASEME, *arguments, repeats=repeats)
    print(f"| {name} | {seconds:.2f} | {peak:.2f} |", flush=True)


def main(folder):
    words = " ".join(addresses()).split()[-100_000:]
    print("| Command | Seconds | Peak GB |\n|---|---|---|")
    measure("`--help`", "--help", repeats=5)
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
