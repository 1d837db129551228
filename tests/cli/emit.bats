# The C that uir-emit-c writes: its text, and what C compilers make of it.
load common

# builds_cleanly FILE
builds_cleanly() {
  clang -std=c11 -O2 -Wall -Wextra -Werror -c "$1" -o /dev/null
  gcc -std=c11 -O2 -Wall -Wextra -Werror -c "$1" -o /dev/null
}

# has_avx2: whether this CPU runs the tuned code of --target=avx2 --fast-math.
has_avx2() { grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo; }

# agrees_with_interpreter FILE SLOT [OPTION...]
agrees_with_interpreter() {
  uir-run -w "$1" --save "$2=expected.bin"
  uir-run -w "$1" --native --save "$2=found.bin" "${@:3}"
  cmp expected.bin found.bin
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

@test "--fast-math keeps a scaled row equal to its own maximum" {
  cat >f.uir <<'END'
%X = buffer 8192 dtype=f32 slot=0
%Y = buffer 8192 dtype=f32 slot=1
%x = load %X
%huge = expand 3e25 shape=[8192]
%far = sub %x %huge
%scale = expand 0.7 shape=[8192]
%scaled = mul %far %scale
%z = reshape %scaled shape=[32 256]
%best = reduce %z op=max
%row = reshape %best shape=[1 256]
%all = expand %row shape=[32 256]
%below = sub %z %all
%flat = reshape %below shape=[8192]
%put = store %Y %flat
%done = after %Y %put
END
  agrees_with_interpreter f.uir 1 --fast-math
  agrees_with_interpreter f.uir 1 --fast-math -O0
}

@test "--fast-math gives a recipe or a sum one value, in vectors, in plain loops and outside loops" {
  has_avx2 || skip "this CPU does not fuse"
  cat >f.uir <<END
%x = buffer 32 dtype=f32 slot=0 data=[$(LC_ALL=C seq -s ' ' -2 0.13 2.1)]
%y = buffer 160 dtype=f32 slot=1
END
  # copy NAME COUNTER OUTPUT: y[OUTPUT + COUNTER] = sin(exp2(x[COUNTER])).
  copy() {
    printf '%s\n' "%$1_in = shrink %x $2 shape=[]" "%$1_x = load %$1_in" "%$1_e = exp2 %$1_x" \
      "%$1_s = sin %$1_e" "%$1_at = add $2 $3" "%$1_out = shrink $version %$1_at shape=[]" \
      "%$1_put = store %$1_out %$1_s"
  }
  # total NAME COUNTER OUTPUT: y[OUTPUT + COUNTER] += x[COUNTER] * x[k], for each k.
  total() {
    printf '%s\n' "%$1_k = range 32" "%$1_in = shrink %x $2 shape=[]" "%$1_x = load %$1_in" \
      "%$1_by = shrink %x %$1_k shape=[]" "%$1_w = load %$1_by" "%$1_p = mul %$1_x %$1_w" \
      "%$1_at = add $2 $3" "%$1_out = shrink $version %$1_at shape=[]" "%$1_old = load %$1_out" \
      "%$1_new = add %$1_old %$1_p" "%$1_put = store %$1_out %$1_new"
  }
  version=%y
  finish() { printf '%s\n' "%$1_y = after $version $2" && version=%$1_y; }
  {
    echo '%a = range 32 axis=upcast' && copy a %a 0 && echo '%a_end = end %a_put %a' && finish a %a_end
    echo '%b = range 32' && copy b %b 32 && echo '%b_end = end %b_put %b' && finish b %b_end
    for i in {0..31}; do copy "c$i" "$i" 64 && finish "c$i" "%c${i}_put"; done
    for loop in 'd 96 upcast' 'e 128 loop'; do
      read -r n start axis <<<"$loop"
      total "$n" "%$n" "$start" | sed "1a %$n = range 32 axis=$axis"
      printf '%s\n' "%${n}_row = end %${n}_put %$n" "%${n}_end = end %${n}_row %${n}_k"
      finish "$n" "%${n}_end"
    done
  } >>f.uir
  # row FILE N: the Nth 32 elements.
  row() { od --address-radix=n --format=x4 --skip-bytes=$((128 * $2)) --read-bytes=128 "$1"; }
  uir-run -w f.uir --save 1=exact.bin
  for cc in gcc clang; do
    CC=$cc uir-run -w f.uir --native -O0 --fast-math --target=avx2 --save 1=y.bin
    [[ $(row y.bin 0) == "$(row y.bin 1)" && $(row y.bin 0) == "$(row y.bin 2)" ]]
    [[ $(row y.bin 3) == "$(row y.bin 4)" ]]
    [[ $(row y.bin 0) != "$(row exact.bin 0)" && $(row y.bin 3) != "$(row exact.bin 3)" ]]
  done
  mlc.sh render -w -O0 --fast-math --target=avx2 --verify-each f.uir -o kernel.c
  # With 4 lanes, the 32 trips are two rounds of interleaved vectors.
  agrees_with_interpreter f.uir 1 -O0 --target=sse2
}

@test "--fast-math calls no fmaf, and fuses nothing where the CPU cannot" {
  [[ $(uname -m) == x86_64 ]] || skip "the instructions are x86's"
  for cc in gcc clang; do
    for target in avx512 sse2; do
      mlc.sh render --fast-math --min-work=0 --target=$target "$ROOT/examples/layer.uir" -o kernel.c
      $cc -std=c11 -O2 -Wall -Wextra -Werror -S kernel.c
      run -1 grep fmaf kernel.s
      if [[ $target == avx512 ]]; then grep -q 'vfmadd...ps.*zmm' kernel.s; else run -1 grep vfm kernel.s; fi
    done
    $cc -std=c11 -O2 -mfma -S -o - kernel.c | grep -q 'vfmadd...ps'
  done
}

@test "flags that change the arithmetic stop the build, and name the cure" {
  mlc.sh render --target=generic "$ROOT/examples/softmax.uir" -o kernel.c
  refuses() {
    run -1 "${@:2}" -ffreestanding -fsyntax-only kernel.c
    contains "$output" "$1"
  }
  for cc in gcc clang; do
    for flag in -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -freciprocal-math \
      -fno-signed-zeros; do
      refuses "build without -ffast-math" $cc $flag
    done
    $cc -fno-math-errno -fno-trapping-math -Wall -Wextra -Werror -fsyntax-only kernel.c
  done
  refuses "-msse2 -mfpmath=sse" clang --target=i686-linux-gnu -march=i686
  clang --target=i686-linux-gnu -march=i686 -msse2 -mfpmath=sse -ffreestanding -fsyntax-only kernel.c
  refuses "-mfpu=vfpv3" clang --target=armv7a-linux-gnueabihf -mfpu=neon
  clang --target=armv7a-linux-gnueabihf -mfpu=vfpv3 -ffreestanding -Werror -fsyntax-only kernel.c
  refuses "+nomve" clang --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55
  clang --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55+nomve -ffreestanding -fsyntax-only kernel.c

  mlc.sh render "$ROOT/examples/prefix_sum.uir" -o integers.c
  gcc -ffast-math -fsyntax-only integers.c
}

@test "no contents of the buffers make the C undefined" {
  cat >f.uir <<'END'
%A = buffer 16 dtype=i32 slot=0
%B = buffer 16 dtype=i32 slot=1
%M = buffer 16 dtype=bool slot=2
%Y = buffer 16 dtype=i32 slot=3
%copy = alloc 16 dtype=bool
%row = load %A
%masks = load %M
%keep = store %copy %masks
%kept = after %copy %keep
%i = range 16 axis=upcast
%a_at = shrink %A %i shape=[]
%b_at = shrink %B %i shape=[]
%m_at = shrink %M %i shape=[]
%k_at = shrink %kept %i shape=[]
%a = load %a_at
%b = load %b_at
%m = load %m_at
%k = load %k_at
%real = bitcast %a dtype=f32
%table = stack 3 1 2
%a_or_more = max %a 0
%small = mod %a_or_more 4
%b_or_more = max %b 0
%few = mod %b_or_more 3
%minus_few = mul %few -1
%one_to_four = add %small 1
%not_positive = div %one_to_four %minus_few
%positive = mul %not_positive -1
%picked_mask = index %masks %a
END
  cat >main.c <<'END'
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
void kernel(void *, void *, void *, void *);
int main(void) {
  const int32_t odd[] = {0, -1, 1, 3, 16, 32, INT32_MIN, INT32_MAX, 0x7f800000, 0x4f000000, -8388608};
  int32_t *a = malloc(64), *b = malloc(64), *y = malloc(64);
  char *m = malloc(16);
  for (int round = 0; round < 11; round++) {
    for (int i = 0; i < 16; i++) a[i] = odd[i % 11], b[i] = odd[round], m[i] = (char)(i * 37);
    kernel(a, b, m, y);
  }
  free(a), free(b), free(m), free(y);
}
END
  clang -fsanitize=address,undefined -c main.c
  for value in 'div %a %b' 'mod %a %b' 'shl %a %b' 'cast %real dtype=i32' 'index %table %a' \
    'index %row %b' 'index %row %positive' 'where %m %a %b' 'where %k %a %b' 'where %picked_mask %a %b'; do
    cat f.uir - >case.uir <<END
%value = $value
%y_at = shrink %Y %i shape=[]
%put = store %y_at %value
%loop = end %put %i
%done = after %Y %loop
END
    uir-emit-c -w --target=generic case.uir -o kernel.c
    clang -std=c11 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
      kernel.c main.o -o program
    ASAN_OPTIONS=detect_leaks=0 setarch --addr-no-randomize ./program
  done
}

@test "a vector of casts to i32 clamps, as a scalar one does" {
  cat >f.uir <<'END'
%X = buffer 8 dtype=f32 slot=0 data=[nan inf -inf 2147483648.0 -2147483648.0 -3e9 2147483520.0 -1.5]
%Y = buffer 8 dtype=i32 slot=1
%i = range 8 axis=upcast
%from = shrink %X %i shape=[]
%x = load %from
%y = cast %x dtype=i32
%to = shrink %Y %i shape=[]
%put = store %to %y
%loop = end %put %i
%done = after %Y %loop
END
  printf '%s\n' '#include <stdio.h>' '#include <math.h>' 'void kernel(float *, int *);' 'int main(void) {' \
    "int y[8]; kernel((float[]){NAN, INFINITY, -INFINITY, 0x1p31f, -0x1p31f, -3e9f, 2147483520.f, -1.5f}, y);" \
    'for (int i = 0; i < 8; i++) printf("%d ", y[i]); }' >main.c
  for target in avx2 sse2 generic; do
    uir-emit-c -w --target=$target f.uir -o kernel.c
    [[ $target == generic ]] || grep -q 'i32x' kernel.c
    clang -O2 kernel.c main.c -o program
    run -0 ./program
    [[ $output == "0 2147483647 -2147483648 2147483647 -2147483648 -2147483648 2147483520 -1 " ]]
  done
}

@test "a short vector that moves within its buffer needs only memcpy" {
  cat >f.uir <<'END'
%b = buffer 9 dtype=i32 slot=0 data=[1 2 3 4 5 6 7 8 9]
%from = shrink %b 0 shape=[8]
%x = load %from
%to = shrink %b 1 shape=[8]
%put = store %to %x
%done = after %b %put
END
  run -0 uir-emit-c f.uir
  contains "$output" "memcpy(x, b, sizeof x);"
  lacks "$output" memmove
  agrees_with_interpreter f.uir 0 -O0
}

@test "a read of scratch is not put off until its place has gone to another alloc" {
  cat >f.uir <<'END'
%y = buffer 2 dtype=i32 slot=0
%first = alloc 2000 dtype=i32
%second = alloc 2000 dtype=i32
%i = range 2000
%first_at = shrink %first %i shape=[]
%first_put = store %first_at %i
%first_end = end %first_put %i
%first_1 = after %first %first_end
%early_at = shrink %first_1 7 shape=[]
%early = load %early_at
%j = range 2000
%minus = mul %j -1
%second_at = shrink %second %j shape=[]
%second_put = store %second_at %minus
%second_end = end %second_put %j
%second_1 = after %second %second_end
%late_at = shrink %second_1 9 shape=[]
%late = load %late_at
%both = stack %early %late
%put = store %y %both
%done = after %y %put
END
  contains "$(uir-emit-c f.uir)" "i32s[2000];"
  agrees_with_interpreter f.uir 0 -O0
}

@test "--explain says which loops are vector code, and why the others are not" {
  cat >f.uir <<'END'
%x = buffer 16 dtype=f32 slot=0
%keep = buffer 8 dtype=bool slot=1
%i = range 16 axis=upcast
%at = shrink %x %i shape=[]
%fill = store %at 2.0
%filled = end %fill %i
%x1 = after %x %filled
%j = range 6 axis=upcast
%flag = shrink %keep %j shape=[]
%set = store %flag true
%all = end %set %j
%keep1 = after %keep %all
END
  run -0 --separate-stderr mlc.sh render -O0 --explain --target=avx2 f.uir -o kernel.c
  expect_stderr <<'END'
f.uir:3: %i is a function for avx2, with a fallback
f.uir:3: %i is vector code: 2 x 8 lanes; it is unrolled 2 times
f.uir:8: %j is not vector code: its trips are not a multiple of 8 lanes; it is unrolled 6 times
END
}

@test "comments mark the packing, the register tile and the fallback" {
  run -0 mlc.sh render --target=avx2 "$ROOT/examples/matmul.uir"
  contains "$output" "// Pack B into "
  contains "$output" "// Register tile: "
  contains "$output" "// Fallback: "
  run -0 mlc.sh render -O0 "$ROOT/examples/matmul.uir"
  [[ $output != *"// "@(Pack|Register|Fallback)* ]]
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

@test "-g writes a path that is not ASCII without numeric escapes" {
  cp "$ROOT/examples/dot.uir" 'é𝛑.uir'
  mlc.sh render -g 'é𝛑.uir' -o kernel.c
  contains "$(cat kernel.c)" ' "\u00e9\U0001d6d1.uir"'
  for cc in gcc clang; do
    $cc -std=c11 -g -Werror -c kernel.c
    grep -q 'é𝛑.uir' kernel.o
  done
  cp "$ROOT/examples/dot.uir" $'\xff\x01.uir'
  mlc.sh render -g $'\xff\x01.uir' -o kernel.c
  builds_cleanly kernel.c
  run -1 grep '^#line.*\\[0-9x]' kernel.c
}

@test "--name must be a name that C, C++ and the C library leave free" {
  for name in 'f(); int g' '' int tanh expf abs free NULL gamma y1 index read class new xor std \
    typeof nullptr INT32_MAX M_PI isnan offsetof signgam va_start omp_get_thread_num UIR_BEST rsqrt sinpif; do
    run -64 uir-emit-c --name="$name" "$ROOT/examples/dot.uir"
  done
  for name in step GEMM x context; do
    mlc.sh render --name=$name --header=kernel.h --min-work=0 --threads "$ROOT/examples/softmax.uir" -o kernel.c
    gcc -std=gnu2x -D_GNU_SOURCE -Wall -Werror -fsyntax-only -include kernel.h kernel.c
    clang++ -std=c++20 -Werror -fsyntax-only -include kernel.h -xc++ /dev/null
  done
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
