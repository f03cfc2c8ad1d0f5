"""Where the sheet and the pages go. A file that is replaced is first copied, never lost."""

import io
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


class Outputs:
    def __init__(self, sheet: Path) -> None:
        def beside(ending: str) -> Path:
            return sheet.parent / f"{sheet.stem}-{ending}"

        self.sheet = sheet
        self.feedback = beside("feedback")  # holds only what may be sent to students
        self.instructors_pages = beside("with-model-results")
        self.moodle = beside("moodle.zip")
        self.summary = beside("summary.html")
        self.setup = beside("setup.json")
        self.earlier = beside("earlier")
        self._files = (sheet, self.summary, self.setup, self.moodle)
        self.paths = (*self._files, self.feedback, self.instructors_pages, self.earlier)

    def check_writable(self, may_exist: bool) -> None:
        """Raise now what would otherwise be raised after minutes of marking."""
        if self.sheet.suffix.lower() != ".csv":
            raise ValueError(
                f"The sheet is a CSV file, so its name must end in .csv, unlike {self.sheet}."
            )
        for path in self.paths:
            if path.exists() and path != self.earlier and not may_exist:
                raise FileExistsError(
                    f"{path} exists. Use --add for late work, --overwrite to mark everything "
                    "again, or another --output."
                )
        try:
            self.sheet.parent.mkdir(parents=True, exist_ok=True)
            for path in filter(Path.exists, self._files):
                path.open("ab").close()
            for folder in filter(Path.is_dir, (self.sheet.parent, *self.paths)):
                TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OSError(
                f"{self.sheet} or its feedback cannot be written ({error.strerror}). Close it if "
                "it is open in a spreadsheet, or choose another --output."
            ) from error

    def moodle_zip(self, pages: dict[str, bytes], add: bool) -> bytes:
        """A zip file of these pages, by their paths in it, with the earlier ones if `add`."""
        if add and self.moodle.exists():
            with ZipFile(self.moodle) as old:
                pages = {name: old.read(name) for name in old.namelist()} | pages
        with ZipFile(content := io.BytesIO(), "w") as archive:
            for name, page in pages.items():
                archive.writestr(ZipInfo(name), page, ZIP_DEFLATED)
        return content.getvalue()

    def write(self, files: dict[Path, bytes], add: bool) -> Path | None:
        """Write all of `files` or none. Return the folder with copies of what they replace."""
        # The sheet goes first: if a spreadsheet has opened it meanwhile, nothing else changes.
        files = dict(sorted(files.items(), key=lambda item: item[0] != self.sheet))
        pages = [*self.feedback.glob("*.html"), *self.instructors_pages.glob("*.html")]
        stale = [p for p in [*pages, self.moodle] if p.exists() and p not in files and not add]
        # An index.html among the pages to send is a class summary with all marks, so remove it.
        if add and (index := self.feedback / "index.html").exists():
            stale.append(index)
            if not self.summary.exists():
                folder = f'href="{self.feedback.name}/'.encode()
                files[self.summary] = index.read_bytes().replace(b'href="', folder)
        changed = [p for p, content in files.items() if p.exists() and p.read_bytes() != content]
        with TemporaryDirectory(prefix=".labkit-", dir=self.sheet.parent) as waiting:
            try:
                for number, (path, content) in enumerate(files.items()):
                    Path(waiting, str(number)).write_bytes(content)
                    path.parent.mkdir(exist_ok=True)
                copies = self._copy(changed + stale) if changed or stale else None
            except OSError as error:
                raise OSError(f"No sheet or page was changed: {error.strerror}.") from error
            for number, path in enumerate(files):  # moving a file needs no room on the disk
                Path(waiting, str(number)).replace(path)
        for path in stale:
            path.unlink()
        return copies

    def _copy(self, paths: list[Path]) -> Path:
        folder = next(f for n in count(1) if not (f := self.earlier / str(n)).exists())
        for path in paths:
            copy = folder / path.relative_to(self.sheet.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        return folder
