"""Opens a file of text in whatever encoding it has."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from halfwise.app.tables.options import Reading
from halfwise.core.errors import InvalidInput, TooLarge

MAX_LINE = 2**25
# With every code page to choose from, Western text is often taken for Polish or Korean.
_ENCODINGS = ["utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


@contextmanager
def open_text(path: Path, reading: Reading) -> Iterator[TextIO]:
    """The file without its byte-order mark, and with every line end as \\n."""
    encoding = reading.options.encoding or _detect_encoding(path)
    if not reading.options.encoding and not encoding.startswith("utf"):
        reading.note(
            f"The file was read as {encoding}. If letters look wrong, set encoding or save it as UTF-8."
        )
    try:
        with path.open(encoding=encoding) as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except UnicodeError as error:
        raise InvalidInput(
            f"The file is not all {encoding} text ({error}). Set encoding, or save it as UTF-8."
        ) from None


def read_line(file: TextIO) -> str:
    line = file.readline(MAX_LINE)
    if len(line) == MAX_LINE:
        raise TooLarge(
            f"A line is longer than the limit of {MAX_LINE:,} characters. Put one row on each line."
        )
    return line


def _detect_encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        # The first block that tells anything, extended so that it does not end within a character.
        block = next((block for block in iter(lambda: file.read(2**20), b"") if not block.isascii()), b"")
        while not (word := file.read(4)).isascii() and len(block) < 2**20 + 4096:
            block += word
    with suppress(UnicodeError):  # the detector takes some valid UTF-8 for Chinese
        (block + word).decode()
        return "utf-8"
    match = from_bytes(block + word, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InvalidInput(
            "The file is not text in a common encoding, nor xlsx, Parquet or .npy. "
            "Save it as UTF-8, or set encoding."
        )
    return match.encoding
