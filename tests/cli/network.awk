# usage: awk -v seed=N -f network.awk
# Prints a small random network: dense layers of awkward sizes, with activations and softmaxes.
function below(n) { state = (state * 16807) % 2147483647; return state % n }
function size() { return below(3) ? 8 * (1 + below(32)) : 1 + below(250) }
function input(name, count, shape) {
  printf "%%%s_in = buffer %d dtype=f32 slot=%d\n", name, count, slots++
  printf "%%%s_flat = load %%%s_in\n%%%s = reshape %%%s_flat shape=[%s]\n", name, name, name, name, shape
}
function softmax(x, y) {
  printf "%%%s_e = exp %%%s\n%%%s_t = permute %%%s_e order=[1 0]\n", y, x, y, y
  printf "%%%s_s = reduce %%%s_t op=add pop=1\n", y, y
  printf "%%%s_row = reshape %%%s_s shape=[1 %d]\n", y, y, rows
  printf "%%%s_all = expand %%%s_row shape=[%d %d]\n", y, y, width, rows
  printf "%%%s_q = fdiv %%%s_t %%%s_all\n%%%s = permute %%%s_q order=[1 0]\n", y, y, y, y, y
}
function layer(n,   next_width, kind) {
  next_width = size()
  if (below(2)) {
    input("w" n, width * next_width, width " " next_width)
  } else {
    input("t" n, width * next_width, next_width " " width)
    printf "%%w%d = permute %%t%d order=[1 0]\n", n, n
  }
  width = next_width
  printf "%%z%d = matmul %%h%d %%w%d\n", n, n - 1, n
  kind = below(5)
  if (kind == 0) softmax("z" n, "h" n)
  else printf "%%h%d = %s %%z%d\n", n, kind == 1 ? "exp" : "relu", n
}
BEGIN {
  state = 1 + seed * 7919
  rows = 1 + below(64); width = size(); layers = 1 + below(6)
  input("h0", rows * width, rows " " width)
  for (n = 1; n <= layers; ++n) layer(n)
  printf "%%y = reshape %%h%d shape=[%d]\n", layers, rows * width
  printf "%%Y = buffer %d dtype=f32 slot=%d\n", rows * width, slots
  print "%put = store %Y %y\n%done = after %Y %put"
}
