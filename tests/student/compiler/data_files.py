"""Reads a buffer's contents from a file. Nothing is downloaded."""

import hashlib
import os
import re
import struct

from . import options
from .errors import require
from .program import read_bytes

SEGMENT = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"
CODES = {"f32": "f", "i32": "i", "bool": "?", "i8": "b"}


def read_data(url, digest, size, dtype):
    require(re.fullmatch(f"{SEGMENT}(/{SEGMENT})*", url), "url= is not a relative path")
    raw = read_bytes(os.path.join(options.folder, url))
    require(hashlib.sha256(raw).hexdigest() == digest, "the file has another digest")
    layout = f"<{size}{CODES[dtype]}"
    require(len(raw) == struct.calcsize(layout), "the file has the wrong length")
    require(dtype != "bool" or max(raw, default=0) <= 1, "a bool is 0 or 1")
    return struct.unpack(layout, raw)
