#!/usr/bin/env bash
# usage: library-names.sh >src/emit/c/library_names.txt
# Lists the names that --name may not take because this system's C library or GCC has them.
set -euo pipefail
export LC_ALL=C

exported() {
  nm --dynamic --defined-only "$(gcc -print-file-name=libc.so.6)" "$(gcc -print-file-name=libm.so.6)" |
    sed -n 's/.* \(.*\)@@.*/\1/p'
  nm --defined-only --extern-only "$(gcc -print-file-name=libc_nonshared.a)" | awk '{ print $3 }'
}

# Every word of the headers that the C includes, with all their extensions. In C++, <math.h>
# brings <stdlib.h>.
declared() {
  printf '#include <%s.h>\n' math stdbool stddef stdint stdlib | gcc -std=gnu2x -D_GNU_SOURCE -E -P -dD - |
    sed -E 's/^#(define|undef) (\w+).*/\2/; s/"[^"]*"//g' | grep -oE '\w+'
}

# GCC objects if one of its built-in functions is declared with another type.
built_in() {
  strings "$(gcc -print-prog-name=cc1)" | sed -En 's/^__builtin_(\w+)$/void \1(struct s ***);/p' |
    { gcc -std=gnu2x -fsyntax-only -xc - 2>&1 || true; } | sed -En "s/.*built-in function '(\w+)'.*/\1/p"
}

{ exported && declared && built_in; } | grep '^[A-Za-z]' | grep -v '_t$' | sort -u | fmt -w 100 -g 100
