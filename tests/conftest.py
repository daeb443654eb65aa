"""The tests give the same results on anyone's machine, however they are started."""

import os
import signal

# Reports follow the locale, and the tests expect English.
os.environ["LC_ALL"] = "C.UTF-8"

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
