"""What one student handed in, made into a folder that can run: zips opened, notebooks read."""

from __future__ import annotations

import errno
import io
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from .archives import ZIP_ERRORS, Member, path_under, without_clutter, zip_members
from .files import DOCUMENTS, NOTEBOOK, ZIP, SubmissionError, check_size, is_python, suffix, walk
from .notebooks import read_notebook
from .sources import defines_bot, is_helper, modules_named, parse, parse_quietly

MAX_NESTING = 3
MAX_ZIPS = 20
MAX_ZIP_ENTRIES = 50_000
MAX_ZIP_MEGABYTES = 500

_CODE = (".py", NOTEBOOK)


def unpack(members: Iterable[Member], folder: Path, *, whole: bool = False) -> None:
    """Write a student's files into the new `folder`, or raise `SubmissionError` and leave it empty.

    With `whole`, the submission need hold no Python.
    """
    folder.mkdir(parents=True)
    try:
        with ExitStack() as open_zips:
            found = _Zips(open_zips, whole).opened(without_clutter(members))
            write(found, folder)
        _read_notebooks(folder, whole)
        if not any(whole or is_python(file) for file in walk(folder)):
            raise SubmissionError(_nothing_to_run(found, whole))
    except SubmissionError:
        shutil.rmtree(folder)
        folder.mkdir()
        raise


def needed(members: Iterable[Member]) -> list[Member]:
    """Return the members that are worth writing: all but the documents."""
    return [member for member in members if suffix(member.parts[-1]) not in DOCUMENTS]


def write(members: list[Member], folder: Path) -> None:
    """Write the members but for documents, once all are known to be within the limits."""
    members = needed(members)
    paths = [path_under(folder, member.parts) for member in members]
    check_size(len(members), sum(m.size for m in members if suffix(m.parts[-1]) != ZIP))
    _check_zipped_size(sum(m.size for m in members if suffix(m.parts[-1]) == ZIP))
    for member, path in zip(members, paths, strict=True):
        _copy(member, path)


def _copy(member: Member, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as source, open(path, "wb") as target:
            shutil.copyfileobj(source, target)  # zipfile gives no more than the declared size.
    except (OSError, *ZIP_ERRORS) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # A full disk is not the student's fault.
        cause = getattr(error, "strerror", None) or str(error) or "it is cut short"
        raise SubmissionError(f"{'/'.join(member.parts)[:100]} cannot be read: {cause}") from None


def _check_zipped_size(size: int) -> None:
    if size > MAX_ZIP_MEGABYTES << 20:
        raise SubmissionError(f"it is too large: its zips may have {MAX_ZIP_MEGABYTES} MB in all")


class _Zips:
    """Opens one student's zips, which share one allowance of entries and bytes."""

    def __init__(self, stack: ExitStack, whole: bool) -> None:
        self._stack, self._whole = stack, whole
        self._count = self._entries = self._size = 0

    def opened(self, members: list[Member], depth: int = 1) -> list[Member]:
        """Replace each zip by its files. One that lies beside code and holds none is data."""
        zips = [member for member in members if suffix(member.parts[-1]) == ZIP]
        loose = [member for member in members if suffix(member.parts[-1]) != ZIP]
        found = []
        for member in zips:
            try:
                inside = self._list(member, depth)
            except SubmissionError as error:
                if not _has_code(loose):
                    raise SubmissionError(f"{member.parts[-1]} cannot be opened: {error}") from None
                inside = []
            if _has_code(loose) and not _has_code(inside):
                found.append(member)
            else:
                inside = self.opened(inside, depth + 1)
                found += [file.moved(*member.parts[:-1], *file.parts) for file in inside]
        return list({member.parts: member for member in [*found, *loose]}.values())

    def _list(self, member: Member, depth: int) -> list[Member]:
        if depth > MAX_NESTING:
            raise SubmissionError(f"zips may be nested {MAX_NESTING} deep")
        self._count += 1
        self._size += member.size
        if self._count > MAX_ZIPS:
            raise SubmissionError(f"a submission may have {MAX_ZIPS} zips")
        _check_zipped_size(self._size)
        # A copy on disk, since seeking in a zip within a zip inflates it again from its start.
        copy = Path(self._stack.enter_context(tempfile.TemporaryDirectory())) / "copy.zip"
        _copy(member, copy)
        inside = self._stack.enter_context(zip_members(copy, MAX_ZIP_ENTRIES))
        self._entries += len(inside)
        if self._entries > MAX_ZIP_ENTRIES:
            self._count = MAX_ZIPS  # Open no more.
            raise SubmissionError(f"it lists too many files: the limit is {MAX_ZIP_ENTRIES:,}")
        inside = without_clutter(inside)
        for file in inside:
            path_under(copy.parent, file.parts)  # Refused here, the reason names the zip.
        return _unwrapped(inside) if self._whole else inside


def _has_code(members: list[Member]) -> bool:
    return any(suffix(member.parts[-1]) in _CODE for member in members)


def _unwrapped(members: list[Member]) -> list[Member]:
    """Drop the folder that a student zipped, so that an adapter finds the files at the top."""
    tops = {member.parts[0] if len(member.parts) > 1 else None for member in members}
    is_package = any(member.parts[1:] == ("__init__.py",) for member in members)
    if len(tops) != 1 or tops & {None, "src"} or is_package:
        return members
    return [member.moved(*member.parts[1:]) for member in members]


def _read_notebooks(folder: Path, whole: bool) -> None:
    """Turn notebooks into Python files, unless the bot is elsewhere and they are write-ups."""
    files = list(walk(folder, documents=True))
    notebooks = [file for file in files if suffix(file) == NOTEBOOK]
    sources = list(filter(is_python, files))
    if not notebooks or (not whole and any(map(defines_bot, sources))):
        return
    read, errors = {}, []
    for path in notebooks:
        try:
            read[path] = read_notebook(path.read_bytes(), [file.stem for file in sources], whole)
        except SubmissionError as error:
            errors.append(SubmissionError(f"{path.name} {error}"))
    if not whole and any(notebook.names_bot for notebook in read.values()):
        read = {path: notebook for path, notebook in read.items() if notebook.names_bot}
    elif not whole:
        modules = [parse_quietly(notebook.module) for notebook in read.values()]
        imported = {
            name for code in [*modules, *map(parse, sources)] for name in modules_named(code)
        }
        if any(file.stem not in imported and not is_helper(file) for file in sources):
            return
    if errors and not any(notebook.module or notebook.files for notebook in read.values()):
        if whole and len(files) > len(notebooks):
            return
        raise errors[0]
    for path, notebook in read.items():
        for parts, text in notebook.files.items():
            if not path_under(path.parent, parts).exists():
                _write_text(text, path.parent, parts)
        if notebook.module:
            ending = "_notebook.py" if path.with_suffix(".py").exists() else ".py"
            _write_text(notebook.module, path.parent, (path.stem + ending,))


def _write_text(text: str, folder: Path, parts: tuple[str, ...]) -> None:
    data = text.encode(errors="replace")
    _copy(Member(parts, len(data), lambda: io.BytesIO(data)), path_under(folder, parts))


def _nothing_to_run(members: list[Member], whole: bool) -> str:
    names = sorted("/".join(member.parts) for member in members)
    if not names:
        return "it holds no file"
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
    return f"it holds no {'program' if whole else 'Python file'}, only {listed}"
