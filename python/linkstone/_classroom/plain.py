"""A plain class: which of its entries are somebody's work, and which only serve others."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from .._submissions.archives import Item
from .._submissions.files import (
    ARCHIVES,
    DOCUMENTS,
    MAX_FILES,
    NOTEBOOK,
    PYTHON,
    listed,
    stem,
    suffix,
)
from .._submissions.neighbours import Neighbours, code_in, outlines_in
from .layouts import HandIn
from .matching import Author


def read_plain(
    items: Sequence[Item], taken: Collection[str], whole: bool
) -> tuple[list[HandIn], dict[str, str]]:
    """Return the submissions, and for every other entry why it is none.

    One is named by its stem, or in full where that is `taken` or shared with another. With
    `whole`, every file and folder is one, but for documents.
    """
    why_not = {item: why for item in items if (why := _why_no_work(item, whole))}
    neighbours = Neighbours(items, _may_serve)
    own = [item for item in items if item not in why_not]
    helpers = {item: [] if item.is_folder or whole else neighbours.of(item) for item in own}
    served = defaultdict(list)
    for item in own:
        for helper in helpers[item]:
            served[helper].append(item)
    for helper, users in served.items():
        if names := [user.name for user in users if user not in served]:
            role = "a helper" if code_in(helper) else "data"
            why_not[helper] = f"it defines no bot, and serves {listed(names)} as {role}"
            if any(outline.may_play for outline in outlines_in(helper)):
                why_not[helper] += ". If it is a student's work, put it in a folder of its own"
    own = [item for item in own if item not in why_not]
    scripts = {_stem(item): item for item in own if not _is_packed(item)}
    twins = {
        item: scripts[_stem(item)] for item in own if _is_packed(item) and _stem(item) in scripts
    }
    claims = Counter([*(_stem(item) for item in own if item not in twins), *taken])
    hand_ins = {}
    for item in (item for item in own if item not in twins):
        name = _stem(item) if claims[_stem(item)] == 1 else item.name + "/" * item.is_folder
        hand_in = hand_ins[item] = HandIn(name, (Author(name, (_stem(item),)),))
        hand_in.items = [(item, "" if item.is_folder else item.name)]
        hand_in.items += [(helper, helper.name) for helper in helpers[item]]
        if not (whole or item.is_folder or suffix(item.name) in ARCHIVES):
            hand_in.main = item.name
    for item, twin in twins.items():
        hand_ins[twin].passed_over[item.name] = f"{twin.name} is taken in its place"
    return list(hand_ins.values()), {item.name: why for item, why in why_not.items()}


def _why_no_work(item: Item, whole: bool) -> str | None:
    """Judge an entry by itself, so that no classmate's accident can take its row."""
    members = item.members()
    kinds = {suffix(member.name) for member in members}
    if whole:
        return None if kinds - {*DOCUMENTS} else "it holds no program"
    if not kinds & {PYTHON, NOTEBOOK, *ARCHIVES} and len(members) <= MAX_FILES:
        return "it holds no Python file" if item.is_folder else "it is not a Python file"
    if kinds == {PYTHON} and not item.is_folder:
        [outline] = outlines_in(item)
        is_work = outline.names_bot(item.name) or outline.may_play or outline.has_search
        if outline.functions and not is_work:
            return "it defines no bot(state), and seems to be a helper that no bot here imports"
    return None


def _may_serve(item: Item, is_imported: bool) -> bool:
    """Tell whether an entry holds no bot: it is data, a module of helpers, or a package of them."""
    members = item.members()
    kinds = {suffix(member.name) for member in members}
    if kinds & {NOTEBOOK, *ARCHIVES}:
        return False
    if PYTHON not in kinds:
        return True
    is_library = not item.is_folder or any(m.parts[1:] == ("__init__.py",) for m in members)
    defines_something = item.is_folder
    sources = (member for member in members if suffix(member.name) == PYTHON)
    for member, outline in zip(sources, outlines_in(item), strict=False):
        if outline.names_bot(member.name) or outline.seems_to_play:
            return False
        if outline.may_play and not (is_library and is_imported):
            return False
        defines_something |= bool(outline.defined or outline.imported)
    return defines_something


def _is_packed(item: Item) -> bool:
    return not item.is_folder and suffix(item.name) in (NOTEBOOK, *ARCHIVES)


def _stem(item: Item) -> str:
    return item.name if item.is_folder else stem(item.name)
