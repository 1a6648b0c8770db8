"""Decides on which days each version is quoted. It is pure, and does not know today's date."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations, pairwise
from pathlib import Path, PurePosixPath

from appliance.indexing.resemblance import resemblances
from appliance.indexing.versions import Version, code_key, later_of, name_key, resemblance_needed
from appliance.knowledge.passages import NEVER, Source
from appliance.knowledge.report import Remark
from appliance.settings.section import read_toml
from appliance.spanish.text import fold

NOTICES: dict[str, str] = read_toml(Path(__file__).with_name("notices.toml"))
Pair = tuple[int, int]
"""Two places in the list of versions."""


@dataclass(frozen=True, slots=True)
class Term:
    """A version, and its time in force."""

    version: Version
    last_day: date | None
    replaced_by: str | None
    unordered: bool
    """Another version is in force beside it, because neither is known to be the later."""

    def source(self, key: int = 0) -> Source:
        version = self.version
        notices = [NOTICES["last_good"]] * (version.held == "last_good")
        if self.unordered:
            notices.append(NOTICES["unordered"].format(file=PurePosixPath(version.path).name))
        return Source(
            key, version.path, version.title, version.edition.version, version.start,
            version.start, self.last_day, " ".join(notices) or None,
            version.reading.sentences, version.original,
        )  # fmt: skip


def settle(versions: Sequence[Version]) -> tuple[list[Term], list[Remark]]:
    """The versions of one path come together, oldest first."""
    same = _same_documents(versions)
    stated, warnings = _stated_replacements(versions, same)
    follows = {(a, b) for a, b in pairwise(range(len(versions))) if _one_path(versions, a, b)}
    follows |= {(old, new) for old, new in stated if (new, old) not in stated}
    undecided = {(a, b) for a, b in stated if a < b and (b, a) in stated}
    for a, b in same:
        if follows.isdisjoint({(a, b), (b, a)}):
            if later := later_of(versions[a], versions[b]):
                follows.add((a, b) if later is versions[b] else (b, a))
            elif versions[a].reading.wording != versions[b].reading.wording:
                undecided.add((a, b))
    ends = [(version.edition.expires or date.max, "") for version in versions]
    for old, new in follows:
        # Whatever later becomes of the new one, the old one ended when it began.
        start = versions[new].start
        eve = start - timedelta(days=1) if start and start > NEVER else NEVER
        ends[old] = min(ends[old], (eve, versions[new].path))
    unordered: dict[int, int] = {}
    for a, b in sorted(undecided):
        start = max(versions[a].start or NEVER, versions[b].start or NEVER)
        if start <= min(ends[a][0], ends[b][0]) != NEVER:
            unordered.setdefault(a, b)
            unordered.setdefault(b, a)
    warnings += [
        Remark(
            path=versions[a].path,
            text=f"It and {versions[b].path} are versions of one document, and which is the "
            "later cannot be told, so both are quoted. Remove one, or give each a version.",
        )
        for a, b in unordered.items()
        if a < b or unordered[b] != a
    ]
    terms = [
        Term(version, None if last == date.max else last, successor or None, place in unordered)
        for place, (version, (last, successor)) in enumerate(zip(versions, ends, strict=True))
    ]
    return terms, warnings


def _one_path(versions: Sequence[Version], a: int, b: int) -> bool:
    return versions[a].path == versions[b].path


def _same_documents(versions: Sequence[Version]) -> set[Pair]:
    """Those that share a label, and enough of their text for that label to be believed."""
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, version in enumerate(versions):
        groups["title", version.title_key].append(place)
        groups["file", version.folder, version.file_key].append(place)
        if version.code_key:
            groups["code", version.code_key].append(place)
    same = set()
    for (label, *_), group in groups.items():
        sketches = [versions[place].reading.sketch for place in group]
        # The floor only spares comparing the labels of every two in a large group.
        for first, second, share in resemblances(sketches, 0.0 if label == "code" else 0.25):
            a, b = group[first], group[second]
            needed = resemblance_needed(versions[a], versions[b])
            if needed is not None and share >= needed and not _one_path(versions, a, b):
                same.add((a, b))
    return same


def _stated_replacements(
    versions: Sequence[Version], same: set[Pair]
) -> tuple[set[Pair], list[Remark]]:
    stated: set[Pair] = set()
    warnings = []
    places = _by_name(versions)
    for new, version in enumerate(versions):
        for name in dict.fromkeys((*version.edition.replaces, *version.inherited)):
            named = _named(name, version, versions, places)
            near = [place for place in named if versions[place].folder == version.folder]
            for targets in (named, near):
                if targets and all(
                    pair in same or _one_path(versions, *pair) for pair in combinations(targets, 2)
                ):
                    stated.update((old, new) for old in targets)
                    break
            else:
                if named:
                    listed = ", ".join(dict.fromkeys(versions[place].path for place in named))
                    text = (
                        f'It replaces "{name}", which could be any of {listed}; none was '
                        "replaced. Give the path under `replaces` in a sidecar file."
                    )
                    warnings.append(Remark(path=version.path, text=text))
    return stated, warnings


def _by_name(versions: Sequence[Version]) -> dict[tuple[str, str], set[int]]:
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    for place, version in enumerate(versions):
        file = PurePosixPath(fold(version.path))
        names = [("file", name) for name in (str(file), file.name, file.stem)]
        for kind, name in (*names, ("code", version.code_key), ("title", version.title_key)):
            if name:
                found[kind, name].add(place)
    return found


def _named(
    name: str, by: Version, versions: Sequence[Version], places: dict[tuple[str, str], set[int]]
) -> list[int]:
    """The other files that a `replaces` entry names, by path, file name, code or title."""

    def follows(other: Version) -> bool:
        """Version 2, which replaces POL-7, does not mean version 3 of POL-7."""
        akin = other.code_key == by.code_key != "" or other.title_key == by.title_key
        return akin and later_of(by, other) is other

    labelled = places["code", code_key(name)] | places["title", name_key(name)]
    found = places["file", fold(name)] | {p for p in labelled if not follows(versions[p])}
    return sorted(place for place in found if versions[place].path != by.path)
