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

# edits_cuda SCRIPT: makes ./edits, whose output has been through that sed script.
edits_cuda() {
  printf '%s\n' "$1" >edits.sed
  printf '#!/bin/bash\nset -o pipefail\nmlc.sh --week=10 "$@" | sed -f "%s/edits.sed"\n' "$PWD" >edits
  chmod +x edits
}

# cuda_test COMMENT: in shift.uir, each of two devices shifts its shard through shared memory.
cuda_test() {
  { echo "# $1" && cat; } >shift.uir <<'END'
%x = buffer 4 dtype=i8 slot=0 data=[1 -2 3 -4]
%o = buffer 4 dtype=i32 slot=1
%a = alloc 3 dtype=i32
%d = range 2 axis=device
%shard = mul %d 2
%g = range 1 axis=global
%start = add %shard %g
%t = range 2 axis=local
%i = add %start %t
%x_at = shrink %x %i shape=[]
%byte = load %x_at
%wide = cast %byte dtype=i32
%a_at = shrink %a %t shape=[]
%fill = store %a_at %wide
%filled = end %fill %t
%a1 = after %a %filled
%u = range 2 axis=local
%next = add %u 1
%next_at = shrink %a1 %next shape=[]
%neighbour = load %next_at
%j = add %start %u
%o_at = shrink %o %j shape=[]
%put = store %o_at %neighbour
%phase = end %put %u
%kernel = end %filled %phase %g
%devices = end %kernel %d
%o1 = after %o %devices
END
}
