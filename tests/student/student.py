#!/usr/bin/env python3
"""Starts the compiler. The rest is in a package, so that Python caches its bytecode."""

import sys

from compiler.cli import main

sys.exit(main(sys.argv[1:]))
