#!/usr/bin/env python3
"""Prints a manual page, with what the program's --help says in place of the template's @WORDS@.

usage: fill.py PROGRAM TEMPLATE VERSION"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Help(NamedTuple):
    usage: str
    summary: str
    lists: dict[str, list[str]]


def read_help(*command: str) -> Help:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    text = subprocess.check_output([*command, "--help"], env=environment, encoding="utf-8")
    blocks = [block.splitlines() for block in text.strip().split("\n\n")]
    lists = {head[:-1]: [line.strip() for line in lines] for head, *lines in blocks if head.endswith(":")}
    return Help(lists["Usage"][0], " ".join(blocks[1]), lists)


def escape(text: str) -> str:
    """So that a command can be copied from the page as it stands."""
    signs = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "…": "..."}
    return r"\&" + re.sub(r"`(.*?)`", r"\\fB\1\\fR", text.translate(str.maketrans(signs)))


def emphasize(call: str) -> str:
    """Bold for what is typed, and italics for what stands for something."""
    return re.sub(
        r"(\\\(aq)|([A-Z]\w*)|((?:\\-|[a-z])+)",
        lambda found: found[1] or (rf"\fI{found[2]}\fR" if found[2] else rf"\fB{found[3]}\fR"),
        escape(call),
    )


def terms(lines: list[str]) -> list[str]:
    pairs = (re.split(" {2,}", line, maxsplit=1) for line in lines)
    return [f".TP\n{emphasize(term)}\n{escape(meaning)}" for term, meaning in pairs]


def examples(told: Help) -> list[str]:
    return [".EX", *map(escape, told.lists.get("Examples", [])), ".EE"]


def section(program: str, command: str) -> list[str]:
    told = read_help(program, command)
    options = terms(told.lists.get("Application Options", []))
    head = [f".SS {command}", emphasize(told.usage), ".PP", escape(told.summary)]
    return [*head, *options, ".PP", "Examples:", ".RS", *examples(told), ".RE"]


def main(program: str, template: str, version: str) -> None:
    told = read_help(program)
    listed = told.lists.get("Commands", [])
    parts = {
        "VERSION": [version],
        "USAGE": [emphasize(told.usage)],
        "SUMMARY": [escape(told.summary)],
        "OPTIONS": terms(told.lists.get("Help Options", [])),
        "LIST": terms(listed),
        "COMMANDS": [line for entry in listed for line in section(program, entry.split()[0])],
    }
    print(re.sub("@([A-Z]+)@", lambda found: "\n".join(parts[found[1]]), Path(template).read_text()), end="")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), *sys.argv[2:])
