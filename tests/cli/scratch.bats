#!/usr/bin/env bats
# A value that is too large to store is computed where it is used.
load common

# renders N: the lines on stdin make %y, of N elements, from %v, an N by N outer product.
renders() {
  {
    printf '%s\n' "%X = buffer $1 dtype=f32 slot=0" '%x = load %X' "%column = reshape %x shape=[$1 1]" \
      "%row = reshape %x shape=[1 $1]" "%columns = expand %column shape=[$1 $1]" \
      "%rows = expand %row shape=[$1 $1]" '%v = mul %columns %rows'
    cat
    printf '%s\n' "%Y = buffer $1 dtype=f32 slot=1" '%put = store %Y %y' '%done = after %Y %put'
  } >f.uir
  mlc.sh render f.uir -o f.c
  mlc.sh render -O0 --explain f.uir -o f.c 2>explained
  grep -q 'too large to store' explained
}

# Of these sizes the first passes the limit on scratch, and the second that on one temporary.
sizes=(30000 70000)

@test "a costly value with two users" {
  for n in "${sizes[@]}"; do
    renders "$n" <<<$'%e = exp %v\n%sum = reduce %e op=add\n%top = reduce %e op=max\n%y = fdiv %top %sum'
  done
}

@test "a product of matrices that is reduced twice" {
  for n in "${sizes[@]}"; do
    renders "$n" <<'END'
%thin = pad %column pads=[0 0 0 1]
%wide = permute %thin order=[1 0]
%m = matmul %thin %wide
%sum = reduce %m op=add
%top = reduce %m op=max
%y = fdiv %top %sum
END
  done
}

@test "a stack of large values" {
  for n in "${sizes[@]}"; do
    renders "$n" <<<$'%both = stack %v %rows\n%y = reduce %both op=add pop=2'
  done
}
