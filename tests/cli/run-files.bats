# Buffers from and to files: --load, --save, and url= in the program.
# shellcheck disable=SC2154  # Bats sets stderr.
load common

numpy() { /usr/bin/python3 -c "import numpy as np; $1"; }
digest_of() { sha256sum "$1" | cut -d ' ' -f 1; }

three_buffers() {
  printf '%%%s = buffer 6 dtype=%s slot=%s\n' f f32 0 i i32 3 b bool 10 >f.uir
}

# from_url URL DIGEST: a program that holds if its buffer is the bytes "abcd".
from_url() {
  printf '%s\n' "%m = buffer 1 dtype=i32 slot=0 url=$1 sha256=$2" '%all = load %m' \
    '%x = index %all 0' '%ok = assert %x 1684234849'
}

@test "raw files go in and out, even when an assert fails" {
  three_buffers
  echo '%no = assert 1 2' >>f.uir
  printf '\1\0\0\1\1\0' >in.raw
  run -1 uir-run f.uir --load 010=in.raw --save 10=out.raw --save 3=zeros.raw
  cmp in.raw out.raw
  head -c 24 /dev/zero | cmp - zeros.raw
}

@test "a saved .npy has the bytes that NumPy would write, whatever layout was loaded" {
  three_buffers
  numpy '
grid = np.arange(6).reshape(2, 3)
np.save("f.npy", np.asfortranarray(grid, ">f4"))
np.lib.format.write_array(open("i.npy", "wb"), -grid.astype("i4"), version=(2, 0))
np.save("b.npy", grid > 3)
for name, array in {"f": grid.astype("f4"), "i": -grid.astype("i4"), "b": grid > 3}.items():
    np.save(name + "-flat.npy", array.ravel())'
  uir-run f.uir --load 0=f.npy --load 3=i.npy --load 10=b.npy \
    --save 0=f-out.npy --save 3=i-out.npy --save 10=b-out.npy
  for name in f i b; do cmp "$name-flat.npy" "$name-out.npy"; done
}

@test "a float64 is rounded as a literal is" {
  three_buffers
  values='0.1 16777217.0 -1e39 1e-45 nan 1.00000005960464477539062500001'
  uir-run -w - --save 0=want.raw <<<"%f = buffer 6 dtype=f32 slot=0 data=[$values]"
  numpy "x = np.array('$values'.split(), float); np.save('little.npy', x); np.save('big.npy', x.astype('>f8'))"
  for order in little big; do
    uir-run -w f.uir --load 0=$order.npy --save 0=out.raw
    cmp out.raw want.raw
  done
}

@test "integers of any width are taken if they fit" {
  three_buffers
  numpy '
np.save("default.npy", [0, -1, 2**31 - 1, -2**31, 4, 5])
for code in "i1", ">i2", "u1", ">u8": np.save(code + ".npy", np.array([0, 1, 2, 3, 4, -5 if "i" in code else 251], code))
for value in 2**31, -2**31 - 1, 2**64 - 1: np.save(f"{value}.npy", np.full(6, value))'
  for case in 'default:0 -1 2147483647 -2147483648 4 5' 'i1:4 -5' '>i2:4 -5' 'u1:4 251' '>u8:4 251'; do
    run -0 uir-run -w f.uir --load "3=${case%:*}.npy" --print
    contains "$output" "${case#*:}]"
  done
  for value in 2147483648 -2147483649 18446744073709551615; do
    run -2 uir-run f.uir --load "3=$value.npy"
    contains "$output" "holds $value, which does not fit in an i32"
  done
}

@test "a .npz is not taken for raw bytes" {
  three_buffers
  run -64 uir-run f.uir --save 0=out.npz
  run -64 uir-run f.uir --save 0=OUT.NPZ
  [[ ! -e out.npz && ! -e OUT.NPZ ]]
  uir-run f.uir --save 0=OUT.NPY
  numpy 'assert np.load("OUT.NPY").shape == (6,)'
  numpy 'np.savez("in.npz", np.zeros(6, "f4"))'
  echo "%m = buffer $(stat -c %s in.npz) dtype=bool slot=0" >f.uir
  run -2 uir-run f.uir --load 0=in.npz
  contains "$output" 'in.npz is an archive of arrays'
}

@test "a buffer's file may be larger than a program's" {
  echo '%m = buffer 268435457 dtype=f32 slot=0' >f.uir
  truncate --size=$((2 ** 30 + 4)) large.raw
  uir-run -w f.uir --load 0=large.raw
}

@test "a wrong dtype or size is refused by name" {
  three_buffers
  numpy 'np.save("whole.npy", np.arange(6)); np.save("long.npy", np.zeros(7, "f4"))'
  run -2 --separate-stderr uir-run -w f.uir --load 0=whole.npy --save 0=out.raw
  expect_stderr <<'END'
invalid: f.uir:1: whole.npy holds int64, but f32[6] needs float32 or float64
    1 | %f = buffer 6 dtype=f32 slot=0
  rule: docs/language.md#data-files
END
  [[ ! -e out.raw ]]
  run -2 uir-run f.uir --load 0=long.npy
  contains "$output" 'long.npy holds 7 elements, but f32[6] needs 6'
  printf abc >short.raw
  run -2 uir-run f.uir --load 3=short.raw
  contains "$output" 'short.raw has 3 bytes, but i32[6] takes 24'
  run -2 uir-run f.uir --load 3=missing.raw
  contains "$output" 'missing.raw'
}

@test "a slot that is not there is bad usage" {
  three_buffers
  run -64 uir-run f.uir --save 1=out.raw
  contains "$output" 'no buffer has slot 1; the program has slots 0 3 10'
  for value in out.raw 0 0= =x; do
    run -64 uir-run f.uir --save "$value"
    contains "$output" '--save takes SLOT=FILE'
  done
}

@test "url= starts from the program's folder, also through a pipe" {
  mkdir -p model/data
  printf abcd >model/data/w.bin
  from_url data/w.bin "$(digest_of model/data/w.bin)" >model/f.uir
  uir-run model/f.uir
  uir-parse model/f.uir | uir-check | uir-run
}

@test "url= stays inside the program's folder" {
  mkdir model
  printf abcd >w.bin
  ln -s ../w.bin model/link.bin
  for case in '../w.bin:may not step out' "$PWD/w.bin:or a relative path" 'link.bin:leads out of'; do
    from_url "${case%:*}" "$(digest_of w.bin)" >model/f.uir
    run -2 uir-run model/f.uir
    contains "$output" "${case#*:}"
  done
}

@test "a data file must exist, be a file, and match" {
  printf abcd >w.bin
  printf abce >changed.bin
  mkfifo pipe.bin
  for case in 'none.bin:is not in' 'pipe.bin:not a regular file' "changed.bin:$(digest_of changed.bin)"; do
    from_url "${case%:*}" "$(digest_of w.bin)" >f.uir
    run -2 uir-check f.uir
    contains "$output" "${case#*:}"
  done
}
