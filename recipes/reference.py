"""Write docs/reference.md from the commands' own help."""

from collections import defaultdict
from pathlib import Path

import typer

from phraseme.cli import app

PAGE = Path(__file__).parents[1] / "docs/reference.md"
INTRODUCTION = """# Reference

`recipes/reference.py` writes this page from the commands' help. A function takes the same options as keywords:
`--text-column` is `text_column=`, and `--no-slope` is `slope=False`.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 2 | Bad input, with one message |
| 3 | A long run is done, but left out parts that it could not read |
| 130, 141 | Stopped by Ctrl-C, or by a closed pipe |
"""


def commands(group, prefix=""):
    for name, command in group.commands.items():
        yield from commands(command, f"{name} ") if hasattr(command, "commands") else [(prefix + name, command)]


def row(option):
    default = "" if option.default is None or isinstance(option.default, bool) else f" Default: {option.default}."
    choices = f" One of {', '.join(values)}." if (values := option.type_descriptor.choices) else ""
    names = ", ".join(f"`{name}`" for name in option.secondary_opts or option.opts)
    meaning = f"Turns off: {option.help}" if option.secondary_opts else option.help
    return f"| {names} | {meaning}{choices}{default} |"


def page():
    lines, users = [INTRODUCTION, "| Command | |\n|---|---|"], defaultdict(list)
    for name, command in commands(typer.main.get_command(app)):
        lines.append(f"| `{name}` | {command.help} |")
        for option in (each for each in command.params if each.opts[0].startswith("-")):
            users[row(option)].append(name)
    for name in dict.fromkeys(names[0] for names in users.values() if len(names) == 1):
        lines.append(f"\n## Only for {name}\n\n| Option | Meaning |\n|---|---|")
        lines += [text for text, names in users.items() if names == [name]]
    lines.append("\n## For several commands\n\n| Option | Meaning | Commands |\n|---|---|---|")
    lines += [f"{text} {', '.join(names)} |" for text, names in sorted(users.items()) if len(names) > 1]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
