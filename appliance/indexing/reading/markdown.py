"""Markdown, read as the HTML that it stands for."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from appliance.indexing.reading.blocks import Block, Content, Paragraph
from appliance.indexing.reading.decoding import read_text
from appliance.indexing.reading.html import read_markup
from appliance.spanish.text import tidy

_FRONT_MATTER = re.compile(
    r"(?:\A\s*|(?<=\n\n))---\n([a-z_]+:.*\n(?:[\w ]+:.*\n|[ -] .*\n)*)---$"
    r"|\A\s*---\n((?:[\w ]+:.*\n|[ -] .*\n|\n)+)---$",
    re.MULTILINE,
)
_FIELD = re.compile(r"""^(\w[\w ]*): +["']?(.+?)["']?$""")
_STRAY_BOLD = re.compile(r"(?<!\*)\*\*(?![*\d])")


def read(path: Path) -> Content:
    text = "\n".join(line.rstrip() for line in read_text(path).splitlines())
    fields: list[Block] = [
        Paragraph(tidy(f"{key.replace('_', ' ').capitalize()}: {value}"))
        for matter in _FRONT_MATTER.finditer(text)
        for line in matter[0].split("\n")
        for key, value in _FIELD.findall(line)
    ]
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    # Converters leave bold marks that CommonMark does not pair, as in **"**TEXT.
    content = read_markup(_STRAY_BOLD.sub("", parser.render(_FRONT_MATTER.sub("", text))))
    content.margins += fields
    return content
