"""Walking a folder or a zip file as a learning platform gives it. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from labkit_tools.grading.students import platform_name, student_of

LARGEST_FILE = 100_000_000  # bytes of a wanted file, or of a zip file inside another
MOST_UNPACKED = 2_000_000_000  # bytes of wanted files in one zip file, with the zip files inside it
MOST_MEMBERS = 20_000  # files in one zip file, with the zip files inside it
DEEPEST = 2  # the platform's zip file of the class, and in it a student's own
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError, OSError)


class File(NamedTuple):
    name: str  # its path under the source, through any zip file: "ada.zip/05.ipynb"
    content: bytes = b""
    problem: str = ""  # why it could not be read
    wanted: bool = True


@dataclass
class _Allowance:
    """What is left of a zip file's limits. The zip files inside it share these limits."""

    size: int
    members: int


@dataclass(frozen=True)
class Finder:
    """Finds one kind of file, and reads them one at a time."""

    noun: str  # "notebook"
    ending: re.Pattern[str]
    how_to_shrink: str

    def files(self, source: Path, leave_out: tuple[Path, ...] = ()) -> Iterator[File]:
        """All that is in `source`: a folder, a zip file or one file."""
        if source.is_dir():
            return self._in_folder(source.resolve(), {path.resolve() for path in leave_out})
        parent = source.resolve().parent.name
        in_own_folder = platform_name(parent) or not student_of(source.name)
        return self._in_file(source.resolve(), f"{parent}/" * bool(in_own_folder) + source.name)

    def _in_folder(self, folder: Path, leave_out: set[Path]) -> Iterator[File]:
        def name_of(path: str | Path) -> str:
            return Path(path).relative_to(folder).as_posix()

        errors: list[OSError] = []
        for parent, folders, files in os.walk(folder, onerror=errors.append):
            folders[:] = [f for f in folders if not (_is_hidden(f) or Path(parent, f) in leave_out)]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for path in (Path(parent, name) for name in files + links):
                if path not in leave_out and not self._is_system_file(path.name):
                    yield from self._in_file(path, name_of(path))
        yield from (File(name_of(error.filename), wanted=False) for error in errors)

    def _in_file(self, path: Path, name: str) -> Iterator[File]:
        if not self._is_wanted(name):
            yield File(name, wanted=False)
            return
        try:
            if path.is_symlink() or not path.is_file():
                raise ValueError(
                    f"it is a link or a special file. Put the {self.noun} itself in its place"
                )
            with path.open("rb") as file:
                if _is_zip(name):
                    yield from self._in_zip(file, name, _Allowance(MOST_UNPACKED, MOST_MEMBERS), 1)
                else:
                    self._check_size(path.stat().st_size)
                    yield File(name, file.read())
        except (ValueError, OSError) as error:
            yield File(name, problem=getattr(error, "strerror", f"{error}"))

    def _in_zip(self, file: IO[bytes], name: str, left: _Allowance, depth: int) -> Iterator[File]:
        if depth > DEEPEST:
            raise ValueError(f"it is a zip file inside {DEEPEST} others. Unpack it yourself")
        try:
            archive = ZipFile(file)
        except ZIP_ERRORS as error:
            raise ValueError("it is damaged, or not a zip file") from error
        members = [(_member_name(info), info) for info in archive.infolist()]
        members = [(path, info) for path, info in members if not self._is_system_file(path)]
        sizes = [info.file_size for path, info in members if self._is_wanted(path)]
        self._take(left, sum(sizes), len(members))
        if not sizes:
            yield File(name, wanted=False)
            return
        for path, info in members:
            # Omit the zip's name: it changes with each download, and its files name their students.
            full_name = path if depth == 1 and platform_name(path) else f"{name}/{path}"
            try:
                if not self._is_wanted(path):
                    yield File(full_name, wanted=False)
                elif _is_zip(path):
                    inner = io.BytesIO(self._unpack(archive, info))
                    yield from self._in_zip(inner, full_name, left, depth + 1)
                else:
                    yield File(full_name, self._unpack(archive, info))
            except ValueError as error:
                yield File(full_name, problem=str(error))

    def _take(self, left: _Allowance, size: int, members: int) -> None:
        if size > left.size or members > left.members:
            raise ValueError(
                f"the zip file holds more than {MOST_UNPACKED // 10**6:,} MB of {self.noun}s or "
                f"{MOST_MEMBERS:,} files. Unpack it yourself"
            )
        left.size, left.members = left.size - size, left.members - members

    def _unpack(self, archive: ZipFile, info: ZipInfo) -> bytes:
        self._check_size(info.file_size)
        # Python limits its memory use only for these two compression methods.
        if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError(
                "its zip file has a password or a rare compression. Unpack it yourself"
            )
        try:
            with archive.open(info) as member:
                return member.read(info.file_size + 1)
        except ZIP_ERRORS as error:
            raise ValueError("its zip file is damaged") from error

    def _check_size(self, size: int) -> None:
        if size > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE // 10**6} MB. {self.how_to_shrink}")

    def _is_wanted(self, name: str) -> bool:
        return _is_zip(name) or bool(self.ending.search(name))

    def _is_system_file(self, path: str) -> bool:
        """Whether a system or an editor left it there, or it is a zip file's entry for a folder."""
        *folders, name = path.split("/")
        unwanted_dot_file = name[:1] in ("", ".") and not self._is_wanted(name)
        return name.startswith(("._", ".~")) or unwanted_dot_file or any(map(_is_hidden, folders))


def distinct_name(file: str, taken: Container[str]) -> str:
    """The name in a form that can be written anywhere, and numbered if it is taken."""
    # macOS stores an accent apart from its letter, and it would then match no class list.
    name = first = unicodedata.normalize("NFC", file).encode(errors="replace").decode()
    number = 1
    while name in taken:
        name = f"{first} ({(number := number + 1)})"
    return name


def _member_name(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return re.sub(r"^(\.*/)+", "", name.replace("\\", "/"))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_hidden(folder: str) -> bool:
    return folder.startswith((".", "__MACOSX"))
