"""Parses 10-411 into parsed nodes, which know no types. Budgets and test-file rules count these."""

import re

from . import options, statements
from .errors import require
from .node import Node

KEYS = {**statements.KEYS, "param": ("slot", "dtype", "addrspace")}
WEEK_1 = "param call stack index cast add mul max div mod xor shl cmplt where assert".split()
TOKEN = re.compile(
    r"#[^\n]*|%[A-Za-z0-9_]+(?:[ \t\r\n]*=)?|url=https://[^ \t\r\n]*|[^ \t\r\n\[\]#%]+|[\[\]%]"
)
ATTRIBUTE = re.compile(r"([a-z_][a-z0-9_]*)=([!-~]+)")


class Parser:
    """`nodes` has each parsed node once, `names` the bindings, and `written` the bindings' ops."""

    def __init__(self, text):
        self.tokens = [token for token in TOKEN.findall(text) if token[0] != "#"][::-1]
        self.nodes, self.names, self.written = {}, {}, []
        require(self.tokens, "there is no binding")
        while self.tokens:
            self.binding()

    def peek(self):
        return self.tokens[-1] if self.tokens else ""

    def take(self):
        require(self.tokens, "the file ends too soon")
        return self.tokens.pop()

    def binding(self):
        definition = self.take()
        require(definition[0] == "%" and definition[-1] == "=", "expected a definition")
        name = definition[1:-1].rstrip()
        require(name not in self.names, "a name is defined twice")
        is_op = self.peek() in (WEEK_1 if options.is_small() else KEYS)
        self.names[name] = self.operation(self.take()) if is_op else self.atom()

    def operation(self, op):
        self.written.append(op)
        operands, attributes = [], {}
        while self.tokens and "=" not in self.peek():
            operands.append(self.atom())
        while match := ATTRIBUTE.fullmatch(self.peek()):
            self.take()
            key, value = match.groups()
            require(key in KEYS[op] and key not in attributes, f"{op} cannot have this {key}=")
            is_slot = key == "slot" and statements.is_digits(value)
            attributes[key] = str(int(value)) if is_slot else value
        return self.node(op, operands, tuple(sorted(attributes.items())))

    def atom(self):
        token = self.take()
        if token == "[":
            items = []
            while self.peek() != "]":
                items.append(self.atom())
            self.take()
            return self.node("stack", items, ())
        if token[0] == "%":
            require(token[1:] in self.names, "a name is not defined")
            return self.names[token[1:]]
        return self.node("const", (), literal(token))

    def node(self, op, operands, arg):
        node = Node(op, tuple(operands), arg)
        key = node if op in ("range", "alloc", "buffer") else (op, node.src, repr(arg))
        return self.nodes.setdefault(key, node)


def literal(word):
    if word.startswith("0x") and re.fullmatch("0x[0-9a-fA-F]+", word):
        return statements.integer(int(word, 16))
    value = statements.literal(word)
    require(value is not None, "a word is not a literal or an op")
    require(not (options.is_small() and isinstance(value, float)), "week 1 has no floats")
    return value
