"""The text of a zipped chat."""

import io
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from harness.records import InputError

MAX_UNZIPPED_BYTES = 64 * 2**20
ZIP_ENCODING_FIX = "export it again, or name its encoding: --encoding cp949 (Korean) or cp1252 (Western)"


def unzip(path: Path, encoding: str | None) -> str:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_chat_member(path, archive)) as file:
            # The size that a zip declares may be false, so the read is bounded too.
            text = io.TextIOWrapper(file, encoding or "utf-8-sig").read(MAX_UNZIPPED_BYTES)
    except (UnicodeError, LookupError):
        raise InputError(f"{path}: the text in the zip is not {encoding or 'UTF-8'}; {ZIP_ENCODING_FIX}") from None
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: cannot be read as a zip; check the path, or unzip it and give the text") from None
    return normalize("NFC", text)


def _chat_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    names = {member: PurePosixPath(member.filename).name for member in archive.infolist()}
    texts = [member for member, name in names.items() if name.endswith(".txt") and not name.startswith(".")]
    chats = [member for member in texts if re.search("^_chat|WhatsApp|Talk", names[member])] or texts
    if len(chats) != 1:
        raise InputError(f"{path}: the zip holds {len(chats)} text files, not one chat; unzip it and give the chat")
    if chats[0].file_size > MAX_UNZIPPED_BYTES:
        raise InputError(f"{path}: the chat is over the limit of {MAX_UNZIPPED_BYTES >> 20} MB; unzip it first")
    if chats[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others inflate without bound
        raise InputError(f"{path}: the zip is not packed as the apps pack it; unzip it and give the text")
    return chats[0]
