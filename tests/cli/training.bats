# Training: the Fashion-MNIST example, and a file in which every step is written out.
load common

@test "fifty written-out steps, each on its own batch, share their C functions" {
  awk -v steps=50 -f "$BATS_TEST_DIRNAME/training_steps.awk" >50.uir
  mlc.sh render --max-bytes=0 --target=avx2 50.uir -o 50.c
  functions=$(grep -Ec '^[^ #/].*\) \{$' 50.c)
  ((functions > 3 && functions < 50))
  uir-run 50.uir --save 2=u.raw --save 3=v.raw
  uir-run 50.uir --native --save 2=native-u.raw --save 3=native-v.raw
  cmp u.raw native-u.raw
  cmp v.raw native-v.raw
}

@test "one epoch of the example gets most of the test images right" {
  run -0 "$ROOT/examples/fashion-mnist/train.py" --uir-run=uir-run --work=. --epochs=1
  [[ $output =~ ^epoch\ 1:\ loss\ 0\.[0-9]+,\ test\ accuracy\ 8[0-9]\. ]]
}
