"""Reads the classic dialect, a line at a time."""

import re

from . import statements
from .errors import require
from .graph import const, make
from .scalars import conversion
from .statements import LISTS, digits, dtype_in

KEYS = {
    **statements.KEYS,
    **{op: (key,) for op, key in LISTS.items()},
    "const": ("dtype",),
    "param": ("dtype", "shape"),
    "buffer": (*statements.KEYS["buffer"], "data"),
}
STATEMENT = re.compile(r"%([A-Za-z0-9_]+)[ \t]*=[ \t]*([a-z_][a-z0-9_]*)(.*)")
WORD = re.compile(r"[A-Za-z_]+=\[[^\]]*\]|[^ \t]+")


def read(text):
    """The nodes by name, in the order of the file."""
    names = {}
    for line in text.split("\n"):
        line = line.rstrip("\r").partition("#")[0].strip(" \t")
        if line:
            match = STATEMENT.fullmatch(line)
            require(match, "a line is not a statement")
            name, op, rest = match.groups()
            require(name not in names, "a name is defined twice")
            require(op in KEYS, f"unknown op {op}")
            names[name] = statement(op, *split(op, rest), names)
    return names


def split(op, text):
    words, attributes = [], {}
    for word in WORD.findall(text):
        key, equals, value = word.partition("=")
        if equals:
            require(key in KEYS[op] and key not in attributes, f"{op} cannot have this {key}=")
            attributes[key] = value
        else:
            require(not attributes, "an operand follows an attribute")
            words.append(word)
    return words, attributes


def statement(op, words, attributes, names):
    if op in ("const", "param", "buffer", "alloc"):
        require(len(words) == 1, f"{op} has the wrong number of operands")
        return leaf(op, words[0], attributes)
    src = [operand(word, names) for word in words]
    if op in LISTS:
        return statements.movement(op, src, items(attributes.get(LISTS[op], ""), digits))
    return statements.operation(op, src, attributes)


def leaf(op, word, attributes):
    if op == "const":
        node = const(literal(word))
        dtype = dtype_in({"dtype": node.dtype, **attributes})
        require(dtype == node.dtype or node.dtype != "f32" and dtype != "i8", "a bad conversion")
        return const(conversion("cast", node.dtype, dtype)(node.arg))
    if op == "param":
        shape = items(attributes.get("shape", "[]"), digits)
        require(shape or "shape" not in attributes, "a param's shape has one entry")
        return make(op, arg=(digits(word), dtype_in(attributes), shape, None))
    data = items(attributes["data"], literal) if "data" in attributes else None
    return statements.storage(op, digits(word), data, attributes)


def operand(word, names):
    if not word.startswith("%"):
        return const(literal(word))
    require(word[1:] in names, "a name is not defined")
    return names[word[1:]]


def literal(word):
    value = statements.literal(word)
    require(value is not None, "a word is not a literal")
    return value


def items(text, read_item):
    require(text.startswith("[") and text.endswith("]"), "expected a list")
    return tuple(read_item(word) for word in text[1:-1].replace("\t", " ").split(" ") if word)
