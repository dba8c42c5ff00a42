"""Text files as editors and spreadsheets save them."""

from pathlib import Path

from coartic.errors import InputError

MAX_TEXT_BYTES = 1 << 30


def require_file(path: Path, *, max_bytes: int | None = None) -> None:
    """Raise InputError unless `path` is a file with something in it, and at most `max_bytes`."""
    if not path.is_file():
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the path of a file.")
        raise InputError(f"{path} does not exist. Check its name and folder.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty. Save or copy it again.")
    if max_bytes is not None and size > max_bytes:
        raise InputError(
            f"{path} is {size / 2**20:,.0f} MB, and the limit is {max_bytes / 2**20:,.0f} MB. "
            "Split it, or keep only what the analysis needs."
        )


def version_of(path: Path) -> tuple[int, int]:
    """Changes whenever the file does, so that a cache never serves an old reading."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def decode(data: bytes) -> str | None:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with plain newlines."""
    require_file(path, max_bytes=MAX_TEXT_BYTES)
    text = decode(path.read_bytes())
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file that can be read. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
