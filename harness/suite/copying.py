"""Copying whole suites into a user's folder."""

import shutil
from pathlib import Path

from harness.records import InputError

PACKAGE = Path(__file__).parent.parent
FOLDERS = ("cases", "catalogs", "answer_keys")


def copy_samples(folder: Path) -> None:
    packed = PACKAGE / "samples"  # in a wheel; a clone has them at its root
    copy_suites(packed if packed.is_dir() else PACKAGE.parent, folder)


def copy_suites(source: Path, folder: Path) -> None:
    """Copy the suites under `source`, all or nothing."""
    found = (file for name in FOLDERS for file in sorted((source / name).glob("[!.]*")) if file.is_file())
    targets = {file: folder / file.relative_to(source) for file in found}
    if taken := [target for target in targets.values() if target.exists()]:
        raise InputError(f"{taken[0]} already exists, and init never overwrites; name another folder")
    try:
        for name in FOLDERS:
            (folder / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be made a folder ({error.strerror}); name another") from None
    for file, target in targets.items():
        shutil.copyfile(file, target)
