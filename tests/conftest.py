"""Reports follow the locale, and the tests expect English on anyone's machine."""

import os

os.environ["LC_ALL"] = "C.UTF-8"
