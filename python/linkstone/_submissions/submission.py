"""One submission's files, read into memory."""

from __future__ import annotations

import hashlib
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .archives import Member, members_at
from .files import (
    MAX_FILES,
    NOTEBOOK,
    ZIP,
    SubmissionError,
    check_size,
    entries,
    is_python,
    legible,
    suffix,
    walk,
)
from .sources import (
    BOT_NAMES,
    MAIN_FILES,
    defines_bot,
    import_root,
    is_helper,
    main_file,
    modules_named,
    parse,
    used_by,
)
from .unpacking import unpack


class Submission(NamedTuple):
    """A bot's files by their paths, and the one that holds the bot."""

    files: dict[str, bytes]
    main: str  # Empty where an adapter makes the bot.
    import_root: str | None = None  # A further folder to import from, such as "src" or ".".
    other_bots: tuple[str, ...] = ()  # Files that define a bot too, and that `main` does not use.

    def digest(self) -> str:
        """Return a text that changes when the files do. Tournaments' logs hold it."""
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(f"{legible(name)}\0{len(self.files[name])}\0".encode())
            digest.update(self.files[name])
        return digest.hexdigest()[:16]

    @property
    def looks_like_class(self) -> bool:
        """Whether it holds several bots, and none is called as a main file usually is."""
        usual = Path(self.main).name.lower() in MAIN_FILES
        twin = any(Path(other).name == Path(self.main).name for other in self.other_bots)
        return bool(self.other_bots) and (not usual or (twin and "/" in self.main))


def read_submission(path: Path, *, whole: bool = False, out: Path | None = None) -> Submission:
    """Read a bot's file with the helpers and data that it names, or a folder, zip or notebook.

    With `whole`, it is all of a folder or just the file, and has no main file. The results in
    `out` are never part of it.
    """
    try:
        if not is_packed(path, whole, out):
            return _read(path, whole, out)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "submission")
            unpack(own_members(path, out), folder, whole=whole)
            return _read(folder, whole, None)
    except OSError as error:
        name = Path(error.filename or path).name
        raise SubmissionError(f"{legible(name)} cannot be read: {error.strerror}") from None


def is_packed(path: Path, whole: bool, out: Path | None) -> bool:
    """Tell whether a submission's bot can only be in a zip or a notebook."""
    files = list(itertools.islice(walk(path, out, documents=True), MAX_FILES + 1))
    packed = [file for file in files if suffix(file) in (ZIP, NOTEBOOK)]
    if not packed or len(files) > MAX_FILES:
        return False
    return whole or all(map(is_helper, filter(is_python, files)))


def own_members(path: Path, out: Path | None) -> list[Member]:
    """Return a lone file, or a folder's files with paths that start inside it."""
    return [member.moved(*member.parts[1:] or member.parts) for member in members_at(path, out)]


def _read(path: Path, whole: bool, out: Path | None) -> Submission:
    root = path if path.is_dir() else path.parent
    if path.is_dir() or whole:
        files = _limited(walk(path, out))
    else:
        files = _limited(file for part in _closure(path, out) for file in walk(part, out))
        files = list(dict.fromkeys([path, *files]))

    def named(file: Path) -> str:
        return file.relative_to(root).as_posix()

    if whole and not files:
        raise SubmissionError("it holds no program")
    main = main_file(path, files) if path.is_dir() and not whole else path
    contents = {named(file): file.read_bytes() for file in files}
    if whole or not path.is_dir():
        return Submission(contents, "" if whole else named(main))
    imported = modules_named(parse(main))
    others = [file for file in filter(is_python, files) if file != main and defines_bot(file)]
    others = [file for file in others if file.stem not in imported - set(BOT_NAMES)]
    place = import_root(root, main, files)
    return Submission(
        contents, named(main), named(place) if place else None, tuple(map(named, others))
    )


def _limited(files: Iterable[Path]) -> list[Path]:
    kept, size = [], 0
    for file in files:
        kept.append(file)
        size += file.stat().st_size
        check_size(len(kept), size)
    return kept


def _closure(main: Path, out: Path | None) -> Iterator[Path]:
    """Yield a bot's file, and all beside it that it uses, directly or not."""
    beside = {other.name: other for other in entries(main.parent, out)}
    parts = [main]
    for part in parts:  # It grows on the way.
        yield part
        for source in filter(is_python, walk(part, out)):
            parts += sorted(used_by(source, beside).difference(parts))
