# usage: awk -v kind=statements|stores|kernels -v count=N -f programs.awk
# Writes a long program for compile_time.sh. Each starts from a load, so nothing folds away.

function cell(name, memory, offset) { printf "%%%s = shrink %%%s %d shape=[]\n", name, memory, offset }

# A chain of scalar ops, each of which also uses an earlier link.
function statements(    i, ops) {
  split("add mul xor max", ops)
  print "%io = buffer 1 dtype=i32 slot=0"
  cell("cell", "io", 0)
  print "%v0 = load %cell"
  for (i = 1; i <= count; i++) printf "%%v%d = %s %%v%d %%v%d\n", i, ops[i % 4 + 1], i - 1, int(i / 2)
  printf "%%write = store %%cell %%v%d\n%%final = after %%io %%write\n", count
  printf "%%ok = assert %%v%d 0\n", count
}

# Scalar stores in sequence, each to a cell of its own.
function stores(    i) {
  print "%in = buffer 1 dtype=i32 slot=0"
  cell("first", "in", 0)
  printf "%%x = load %%first\n%%m0 = buffer %d dtype=i32 slot=1\n", count
  for (i = 0; i < count; i++) {
    cell("cell" i, "m" i, i)
    printf "%%v%d = add %%x %d\n%%write%d = store %%cell%d %%v%d\n", i, i, i, i, i
    printf "%%m%d = after %%m%d %%write%d\n", i + 1, i, i
  }
}

# Layers of a network, each a product and a relu.
function kernels(    i) {
  print "%io = buffer 4096 dtype=f32 slot=0\n%flat = load %io\n%h0 = reshape %flat shape=[64 64]"
  for (i = 0; i < count; i++) {
    printf "%%product%d = matmul %%h%d %%h0\n%%h%d = relu %%product%d\n", i, i, i + 1, i
  }
  printf "%%result = reshape %%h%d shape=[4096]\n", count
  print "%write = store %io %result\n%final = after %io %write"
}

BEGIN {
  if (kind == "statements") statements()
  else if (kind == "stores") stores()
  else kernels()
}
