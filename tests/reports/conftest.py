import os

import pytest

from browser import CHROMIUM, open_browser


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not CHROMIUM or os.name != "posix":
        pytest.skip("needs Chromium on PATH")
    with open_browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened
