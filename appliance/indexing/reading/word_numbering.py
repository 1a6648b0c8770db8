"""Word's styles and automatic numbering, which a paragraph's text leaves out."""

import re
from collections.abc import Iterator

from lxml import etree

from appliance.indexing.reading.blocks import BULLET
from appliance.indexing.reading.numerals import write_numeral

Element = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def child(element: Element | None, path: str) -> Element | None:
    """The element at a path such as "pPr/numPr", in Word's namespace."""
    return None if element is None else element.find(W + path.replace("/", f"/{W}"))


def setting(element: Element | None, path: str, attribute: str = "val") -> str | None:
    """An attribute of the element at a path. A bare switch, such as <w:b/>, is "1"."""
    found = child(element, path)
    return None if found is None else found.get(W + attribute, "1" if attribute == "val" else None)


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._usual = next(
            (
                name
                for name, style in self._styles.items()
                if style.get(f"{W}type") == "paragraph"
                and style.get(f"{W}default") in ("1", "true")
            ),
            None,
        )
        self.default_size = setting(root, "docDefaults/rPrDefault/rPr/sz") or "20"

    def chain(self, name: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen = set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = setting(self._styles[name], "basedOn")

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return list(self.chain(setting(paragraph, "pPr/pStyle") or self._usual))


def inherited(sources: list[Element], path: str, attribute: str = "val") -> str | None:
    """The setting of the first source that has it."""
    values = (setting(source, path, attribute) for source in sources)
    return next((value for value in values if value is not None), None)


class Numbering:
    """Counts numbered paragraphs as Word does. Lists of one definition share their counters."""

    def __init__(self, root: Element | None) -> None:
        elements = [] if root is None else list(root)
        self._lists = {e.get(f"{W}numId"): e for e in elements if e.tag == f"{W}num"}
        definitions = [e for e in elements if e.tag == f"{W}abstractNum"]
        linked = {setting(e, "styleLink"): e for e in definitions if setting(e, "styleLink")}
        self._definitions = {
            e.get(f"{W}abstractNumId"): linked.get(setting(e, "numStyleLink"), e)
            for e in definitions
        }
        self._counters: dict[Element, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def advance(self, sources: list[Element]) -> tuple[str, Element] | None:
        """The number of a paragraph, given with its styles, and the level that defines it."""
        name = inherited(sources, "pPr/numPr/numId") or ""
        instance = self._lists.get(name)
        definition = self._definitions.get(setting(instance, "abstractNumId"))
        if instance is None or definition is None:
            return None
        overrides = {int(e.get(f"{W}ilvl", 0)): e for e in instance.iter(f"{W}lvlOverride")}
        levels = {
            int(level.get(f"{W}ilvl", 0)): level
            for holder in (definition, instance)
            for level in holder.iter(f"{W}lvl")
        }
        style = setting(sources[0], "pPr/pStyle")
        by_style = (
            at for at, level in levels.items() if style and setting(level, "pStyle") == style
        )
        depth = int(inherited(sources, "pPr/numPr/ilvl") or next(by_style, 0))
        if depth not in levels:
            return None
        starts = {at: int(setting(level, "start") or 1) for at, level in levels.items()}
        counters = self._counters.setdefault(definition, {})
        restart = setting(overrides.get(depth), "startOverride")
        if restart is not None and (name, depth) not in self._started:
            counters[depth] = int(restart)
        else:
            counters[depth] = counters[depth] + 1 if depth in counters else starts[depth]
        self._started.add((name, depth))
        for deeper in [at for at in counters if at > depth]:
            del counters[deeper]
        level = levels[depth]
        if setting(level, "numFmt") == "bullet":
            return BULLET, level

        def numeral(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            numbering = setting(levels.get(at), "numFmt") or "decimal"
            number = counters.setdefault(at, starts.get(at, 1))
            if numbering == "none":
                return ""
            return write_numeral(number, "decimal" if setting(level, "isLgl") else numbering)

        label = re.sub(r"%(\d)", numeral, setting(level, "lvlText") or "")
        # A bare "3" would read as a quantity.
        return (f"{label}." if label.isalnum() else label), level
