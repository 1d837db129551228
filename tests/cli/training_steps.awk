# usage: awk -v steps=N -f training_steps.awk
# Writes out N steps of training a two-layer network, each on its own batch, with no loop.

function layer(name, size, seed,    i) {
  printf "%%%s = buffer %d dtype=f32 slot=%d data=[", name, size, slots++
  for (i = 0; i < size; i++) printf "%.2f ", (i * seed % 41 - 20) / 100
  print "]"
}

BEGIN {
  layer("X", steps * 512, 7)
  layer("Y", steps * 128, 11)
  layer("U0", 1024, 13)
  layer("V0", 256, 17)
  body = "%xv@ = shrink %X XSTART shape=[512];%xf@ = load %xv@;%x@ = reshape %xf@ shape=[16 32];" \
    "%yv@ = shrink %Y YSTART shape=[128];%yf@ = load %yv@;%y@ = reshape %yf@ shape=[16 8];" \
    "%u@ = load %U@;%um@ = reshape %u@ shape=[32 32];%v@ = load %V@;%vm@ = reshape %v@ shape=[32 8];" \
    "%a@ = matmul %x@ %um@;%h@ = relu %a@;%o@ = matmul %h@ %vm@;%e@ = sub %o@ %y@;" \
    "%square@ = mul %e@ %e@;%sum@ = reduce %square@ op=add pop=2;%loss@ = mul %sum@ 0.01;" \
    "%du@ = gradient %loss@ %u@;%un@ = sub %u@ %du@;%us@ = store %U@ %un@;%UNEXT = after %U@ %us@;" \
    "%dv@ = gradient %loss@ %v@;%vn@ = sub %v@ %dv@;%vs@ = store %V@ %vn@;%VNEXT = after %V@ %vs@"
  gsub(";", "\n", body)
  for (step = 0; step < steps; step++) {
    text = body
    gsub("@", step, text)
    gsub("NEXT", step + 1, text)
    sub("XSTART", step * 512, text)
    sub("YSTART", step * 128, text)
    print text
  }
}
