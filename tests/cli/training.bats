# Training: the Fashion-MNIST example, and a file in which every step is written out.
load common

written_out() { awk -v steps="$1" -f "$BATS_TEST_DIRNAME/training_steps.awk" >"$1.uir"; }
functions_in() { mlc.sh render --max-bytes=0 "$1" | grep -Ec '^[^ #/].*\) \{$'; }

@test "fifty written-out steps share the C functions of five" {
  written_out 5
  written_out 50
  few=$(functions_in 5.uir)
  ((few > 3 && $(functions_in 50.uir) == few))
  uir-run 50.uir --save 2=u.raw --save 3=v.raw
  uir-run 50.uir --native --save 2=native-u.raw --save 3=native-v.raw
  cmp u.raw native-u.raw
  cmp v.raw native-v.raw
}

@test "one epoch of the example gets most of the test images right" {
  run -0 "$ROOT/examples/fashion-mnist/train.py" --uir-run=uir-run --work=. --epochs=1
  [[ $output =~ ^epoch\ 1:\ loss\ 0\.[0-9]+,\ test\ accuracy\ 8[0-9]\. ]]
}
