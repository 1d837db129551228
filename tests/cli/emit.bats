# The C that uir-emit-c writes: its text, and what C compilers make of it.
load common

# builds_cleanly FILE
builds_cleanly() {
  clang -std=c11 -O2 -Wall -Wextra -Werror -c "$1" -o /dev/null
  gcc -std=c11 -O2 -Wall -Wextra -Werror -c "$1" -o /dev/null
}

@test "plain loops read as a person would write them" {
  run -0 mlc.sh render -O0 "$ROOT/examples/dot.uir"
  lacks "$output" "uir_"
  run -0 mlc.sh render -O0 "$ROOT/examples/matmul.uir"
  [[ $output =~ \+=\ A\[i\ \*\ [0-9]+\ \+\ k\]\ \*\ B\[k\ \*\ [0-9]+\ \+\ j\]\; ]]
  lacks "$output" "uir_"
}

@test "a guard appears only where the intervals leave a doubt" {
  run -0 uir-emit-c - <<'END'
%b = buffer 8 dtype=i32 slot=0
%i = range 8
%at = shrink %b %i shape=[]
%x = load %at
%small = div %i 3
%any = add %x %small
%put = store %at %any
%loop = end %put %i
%b1 = after %b %loop
END
  contains "$output" "b[i] = uir_add(b[i], i / 3);"
  lacks "$output" "uir_div"
}

@test "a matmul is tuned when rangeify and tile are left out of the pipe" {
  run -0 bash -c "uir-parse '$ROOT/examples/matmul.uir' | uir-simplify | uir-emit-c --target=avx2"
  contains "$output" "f32x8"
  echo '%a = add %b 1' >broken.uir
  run -2 --separate-stderr bash -c 'uir-parse broken.uir | uir-simplify | uir-emit-c'
  expect_stdout "# uir failed 2"
}

@test "no warnings from either compiler, on any target" {
  for target in avx512 avx2 neon generic; do
    mlc.sh render --min-work=0 --target=$target "$ROOT/examples/softmax.uir" -o kernel.c
    builds_cleanly kernel.c
  done
  mlc.sh render --threads --min-work=0 --fast-math "$ROOT/examples/matmul.uir" -o kernel.c
  builds_cleanly kernel.c
}

@test "no warnings for comparisons with a known answer, or for a load that cancels" {
  cat >odd.uir <<'END'
%a = buffer 128 dtype=i32 slot=0
%n = buffer 1 dtype=i32 slot=1
%cell = shrink %n 0 shape=[]
%k = load %cell
%zero = mul %k 0
%i = range 16 axis=upcast
%near = add %i %zero
%far = add %near 64
%at = shrink %a %far shape=[]
%x = load %at
%never = cmplt %x %x
%small = cmplt %x 3
%bit = cast %small dtype=i32
%always = cmplt %bit 2
%no = xor %always %never
%also_no = xor %no %no
%power = xor 2 8
%y = where %also_no %x %power
%put = store %at %y
%loop = end %put %i
%a1 = after %a %loop
END
  sed 's/%bit 2/%bit -1/; s/%small = .*/%small = cmplt %k %k/' odd.uir >named.uir
  for target in sse2 generic; do
    for program in odd named; do
      uir-emit-c --target=$target $program.uir -o kernel.c
      builds_cleanly kernel.c
    done
  done
}

@test "zero minus a converted zero is +0.0, with GCC too" {
  cat >zero.uir <<'END'
%n = buffer 1 dtype=i32 slot=0
%y = buffer 2 dtype=f32 slot=1
%cell = shrink %n 0 shape=[]
%k = load %cell
%real = cast %k dtype=f32
%first = sub 0.0 %real
%test = cmplt %k 1
%step = where %test 0.0 1.0
%second = sub 0.0 %step
%both = stack %first %second
%put = store %y %both
%y1 = after %y %put
END
  CC=gcc uir-run -w --native --save 1=y.bin zero.uir
  head -c 8 /dev/zero | cmp - y.bin
}

@test "generic C has no extensions and no dispatch" {
  mlc.sh render --target=generic "$ROOT/examples/matmul.uir" -o kernel.c
  lacks "$(cat kernel.c)" "__attribute__"
  lacks "$(cat kernel.c)" "__builtin"
  gcc -std=c11 -pedantic-errors -c kernel.c
}

@test "a compiler's own flags cannot fuse a multiply and an add" {
  [[ $(uname -m) == x86_64 ]] || skip "the flags are for x86"
  for cc in gcc clang; do
    for option in -O0 --target=avx2; do
      mlc.sh render $option "$ROOT/examples/matmul.uir" -o kernel.c
      lacks "$($cc -O2 -march=haswell -S -o - kernel.c)" vfmadd
    done
    mlc.sh render --target=avx2 --fast-math "$ROOT/examples/matmul.uir" -o kernel.c
    contains "$($cc -std=c11 -O2 -ffp-contract=off -S -o - kernel.c)" vfmadd
  done
}

@test "names that mean something to C or the grader are changed" {
  cat >names.uir <<'END'
%NAN = buffer 4 dtype=f32 slot=0
%kernel = buffer 4 dtype=f32 slot=1
%1 = shrink %NAN 0 shape=[]
%while = load %1
%uir_fmax = max %while nan
%int32_t = mul %uir_fmax %while
%for = stack %uir_fmax %int32_t %int32_t %while
%do = store %kernel %for
%goto = after %kernel %do
END
  uir-emit-c names.uir -o kernel.c
  builds_cleanly kernel.c
  run -1 grep -wE 'for|while|do|goto' kernel.c
}

@test "large scratch is static, and is shared by lifetime" {
  awk 'BEGIN {
    print "%b = buffer 1000000 dtype=f32 slot=0\n%s0 = load %b"
    for (i = 1; i <= 8; i++) printf "%%m%d = recip %%s%d\n%%s%d = stage %%m%d\n", i, i - 1, i, i
    print "%put = store %b %s8\n%b1 = after %b %put"
  }' >stages.uir
  run -0 mlc.sh render -O0 stages.uir
  contains "$output" "float f32s[2000000];"
  lacks "$output" "memset"
}

@test "a buffer that depends on a param cannot be rendered" {
  run -2 --separate-stderr uir-emit-c - <<'END'
%b = buffer 1 dtype=i32 slot=0
%p = param 0 dtype=i32 shape=[1]
%put = store %b %p
%b1 = after %b %put
END
  expect_stdout "# uir failed 2"
  [[ ${stderr-} == "invalid: <stdin>:2"*"no call gives it a value"* ]]
}

@test "-g points a debugger at the .uir, whatever the file is called" {
  name=$'a "b" */ ??/\n\\.uir'
  mkdir -p "${name%/*}"
  cp "$ROOT/examples/matmul.uir" "$name"
  mlc.sh render -g "$name" -o kernel.c
  builds_cleanly kernel.c
  cp "$name" plain.uir
  mlc.sh render -g plain.uir -o kernel.c
  clang -g -c kernel.c
  line=$(grep -n '= reduce' plain.uir | cut -d: -f1)
  objdump --dwarf=decodedline kernel.o | grep -E "^plain.uir +$line "
}

@test "--name must be a name that C allows" {
  run -64 uir-emit-c --name='f(); int g' "$ROOT/examples/matmul.uir"
  run -64 uir-emit-c --name=int "$ROOT/examples/matmul.uir"
  run -64 uir-emit-c --name=tanh "$ROOT/examples/matmul.uir"
  run -64 uir-emit-c --name=expf "$ROOT/examples/matmul.uir"
}

@test "uir-linearize indents by loop and changes no statement" {
  uir-rangeify "$ROOT/examples/matmul.uir" >loops.uir
  uir-linearize loops.uir >indented.uir
  grep -E '^      %[a-zA-Z0-9_]+ = store' indented.uir
  diff <(sed 's/ *#.*//' loops.uir | sort) <(sed 's/ *#.*//; s/^ *//' indented.uir | sort)
}

@test "long programs go through every pass" {
  for sized in statements=100000 stores=20000 kernels=500; do
    awk -v kind="${sized%=*}" -v count="${sized#*=}" -f "$ROOT/bench/programs.awk" >long.uir
    mlc.sh render -w long.uir -o kernel.c
    grep -q 'void kernel' kernel.c
  done
}

@test "long chains of views and of windows, each link with a user of its own" {
  awk -v n=30000 'BEGIN { printf "%%x0 = buffer %d dtype=i32 slot=0\n%%v0 = const 0\n", n + 1
    for (i = 0; i < n; i++) {
      printf "%%x%d = shrink %%x%d 1 shape=[%d]\n%%c%d = shrink %%x%d 0 shape=[]\n", i + 1, i, n - i, i, i
      printf "%%l%d = load %%c%d\n%%v%d = xor %%v%d %%l%d\n", i, i, i + 1, i, i
    }
    printf "%%put = store %%c0 %%v%d\n%%done = after %%x0 %%put\n", n }' >views.uir
  uir-emit-c views.uir -o kernel.c
  grep -q 'void kernel' kernel.c

  # windows COUNT: sums COUNT taps, each cut from what the one before left.
  windows() {
    awk -v n="$1" 'BEGIN { printf "%%a = buffer %d dtype=i32 slot=0\n%%x0 = load %%a\n", n + 4
      print "%y = buffer 4 dtype=i32 slot=1\n%v0 = load %y"
      for (i = 0; i < n; i++) {
        printf "%%x%d = shrink %%x%d 1 shape=[%d]\n", i + 1, i, n + 3 - i
        printf "%%w%d = shrink %%x%d 0 shape=[4]\n%%v%d = add %%v%d %%w%d\n", i, i, i + 1, i, i
      }
      printf "%%put = store %%y %%v%d\n%%done = after %%y %%put\n", n }'
  }
  windows 100 | mlc.sh render -O0 --verify-each - -o kernel.c
  windows 10000 | mlc.sh render -O0 - -o kernel.c
  grep -q 'void kernel' kernel.c
}

@test "an assert on each link of a long chain of reshapes" {
  awk 'BEGIN { print "%a = buffer 2 dtype=i32 slot=0 data=[2 3]\n%x = load %a\n%x0 = mul %x %x"
    print "%want = stack 4 9"
    for (i = 1; i <= 100; i++) printf "%%x%d = reshape %%x%d shape=[2]\n%%ok%d = assert %%x%d %%want\n", i, i - 1, i, i
  }' >reshapes.uir
  uir-rangeify reshapes.uir -o loops.uir
  uir-run loops.uir
  run -1 grep '= reshape' loops.uir
}

@test "tiling gives a load's name to no index arithmetic" {
  uir-rangeify "$ROOT/examples/matmul.uir" | uir-tile --target=avx2 >tiled.uir
  grep -q '= load' tiled.uir
  run -1 grep -E '^%(a|b)(_val)? = (add|mul)' tiled.uir
}

@test "suffixes do not pile up on a name as it goes through the passes" {
  uir-rangeify "$ROOT/examples/matmul.uir" | uir-tile --target=avx2 >tiled.uir
  grep -q '^%sum_acc' tiled.uir
  run -1 grep -E '^%[a-z]+_(acc|val|at|put)_[a-z]' tiled.uir
}
