# Compilers with one bug each, made by wrapping ours.

# Makes ./floors, whose `div` rounds down.
floors_div() {
  cat >floors <<'END'
#!/bin/sh
awk '$3 == "div" {
  q = $1; a = $4; b = $5
  print q "_cut = div " a " " b
  print q "_rest = mod " a " " b
  print q "_zero = xor " a " " a
  print q "_inexact = cast " q "_rest dtype=bool"
  print q "_signs = xor " a " " b
  print q "_negative = cmplt " q "_signs " q "_zero"
  print q "_down = where " q "_inexact " q "_negative " q "_inexact"
  print q "_step = cast " q "_down dtype=i32"
  print q "_minus = neg " q "_step"
  print q " = add " q "_cut " q "_minus"
  next
} { print }' "$2" | mlc.sh "$1" -
END
  chmod +x floors
}

# prints FILE: makes ./prints, which answers every command with that file.
prints() { printf '#!/bin/sh\ncat "%s"\n' "$PWD/$1" >prints && chmod +x prints; }

# Makes ./crashes, which dies in one way on a reduce, and in another on a program with no assert.
crashes_twice() {
  cat >crashes <<'END'
#!/bin/sh
echo 'Traceback (most recent call last):' >&2
name=$(sed -n 's/^%\([a-z_0-9]*\) *= reduce.*/\1/p' "$2" | head -n 1)
[ -z "$name" ] || { echo "KeyError: '$name' in $2, of $(wc -l <"$2") lines" >&2 && exit 1; }
grep -q '= assert' "$2" || { echo 'IndexError: no asserts' >&2 && exit 1; }
exec mlc.sh "$@"
END
  chmod +x crashes
}
