"""The shell commands that the README and the docs show."""

import re
import shlex
from pathlib import Path

from support import ROOT


def code_blocks(page):
    """Each fenced block of a page, as its line, its language and its text."""
    text = (ROOT / page).read_text()
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        yield text.count("\n", 0, block.start()) + 1, block[1], block[2]


def scripts():
    """The commands of each block that has any, by PAGE:LINE. They are all of an `sh` block, or follow `$ `."""
    found = {}
    for path in sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]):
        page = path.relative_to(ROOT)
        for line, language, text in code_blocks(page):
            lines = text.replace("\\\n", " ").splitlines()
            commands = [each.removeprefix("$ ") for each in lines if language == "sh" or each.startswith("$ ")]
            found[f"{page}:{line}"] = [command for command in commands if words(command)]
    return {place: commands for place, commands in found.items() if commands}


def words(command):
    return shlex.split(command, comments=True)


def programs(command):
    """The names of the programs that a command line starts."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars="|&;")
    lexer.whitespace_split = True
    names, starts = [], True
    for word in lexer:
        if starts and not re.match(r"\w+=", word):
            names.append(Path(word).name)
            starts = False
        starts = starts or word in ("|", "&&", "||", ";", "&")
    return names
