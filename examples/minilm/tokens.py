"""usage: tokens.py TOKENIZER LENGTH. Puts the count of its tokens, and them, before each line."""

import sys

from tokenizers import Tokenizer  # type: ignore[import]

tokenizer = Tokenizer.from_file(sys.argv[1])
tokenizer.no_padding()
tokenizer.enable_truncation(int(sys.argv[2]))
for line in filter(None, map(str.strip, sys.stdin)):
    ids = tokenizer.encode(line).ids
    print(len(ids), *ids, line)
