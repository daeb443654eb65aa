"""Which language the reader wants."""

import os
import sys
from collections.abc import Mapping
from typing import Any

WINDOWS_KOREAN = 0x12  # the low ten bits of a Windows language id


def choose_language(named: str | None, settings: Mapping[str, Any] | None = None) -> str:
    """The one that was named, or else the suite's `lang` setting, or else the locale's."""
    return named or (settings or {}).get("lang") or ("ko" if _locale_is_korean() else "en")


def _locale_is_korean() -> bool:
    if locale := next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), ""):
        return locale[:3].lower() in ("ko", "ko_", "ko-", "ko.", "kor")
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == WINDOWS_KOREAN)
    return False
