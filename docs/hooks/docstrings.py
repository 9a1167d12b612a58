"""A Griffe extension that prepares the package's docstrings for the API reference."""

import importlib
import re
from collections.abc import Iterator

import griffe

SESSION = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
CAMEL_CASE = re.compile(r"[a-z]+(?:[A-Z][a-z]+)+")


class Docstrings(griffe.Extension):
    """Joins the stub's types to the compiled module's docstrings, and tidies all docstrings."""

    def on_package(self, *, pkg: griffe.Module, **_: object) -> None:
        """Rewrite the package once it is loaded."""
        _document_stub(pkg["_native"], importlib.import_module("linkstone._native"))
        for item in list(_descendants(pkg)):
            if item.docstring:
                item.docstring.value = SESSION.sub(r"```pycon\n\g<0>\n```", item.docstring.value)
            if item.is_class:
                _fold_spellings(item)


def _descendants(parent: griffe.Object) -> Iterator[griffe.Object]:
    yield parent
    for member in parent.members.values():
        if isinstance(member, griffe.Object):
            yield from _descendants(member)


def _document_stub(stub: griffe.Object, compiled: object) -> None:
    for name, member in list(stub.members.items()):
        if name == "__new__":
            # mkdocstrings takes a class's signature from `__init__` alone.
            stub.del_member(name)
            member.name = "__init__"
            stub.set_member(member.name, member)
        elif isinstance(member, griffe.Object) and not name.startswith("_"):
            value = getattr(compiled, name)
            # A constant's `__doc__` is that of its type.
            if not member.is_attribute or "property" in member.labels:
                member.docstring = griffe.Docstring(value.__doc__ or "", parent=member)
            if member.is_class:
                _document_stub(member, value)


def _fold_spellings(owner: griffe.Object) -> None:
    """Give a member with two spellings one entry, which names both."""
    for camel in filter(CAMEL_CASE.fullmatch, list(owner.members)):
        snake = re.sub("[A-Z]", r"_\g<0>", camel).lower()
        if snake not in owner.members:
            continue
        for kept, other in ((snake, camel), (camel, snake)):
            if docstring := owner[kept].docstring:
                docstring.value += f"\n\nAlso spelled `{other}`."
                owner.del_member(other)
                break
