# What the checker says of versions, loops, order and threads.
load common
load diagnostics

@test "two stores into one version show both" {
  refuses <<'END'
%y = buffer 2 dtype=i32 slot=0
%a = shrink %y 0 shape=[]
%b = shrink %y 1 shape=[]
%first = store %a 1
%second = store %b 2
%y1 = after %y %first
%y2 = after %y1 %second
---
invalid: f.uir:5: this is a second store into the version %y
    5 | %second = store %b 2
    4 | %first = store %a 1  <- the first
  help: a version takes one store: write this one into `after %y %first`
  rule: docs/language.md#versions
END
}

@test "a store that no after follows" {
  refuses <<'END'
%y = buffer 1 dtype=i32 slot=0
%at = shrink %y 0 shape=[]
%put = store %at 1
---
invalid: f.uir:3: no after follows this store, so it would never happen
    3 | %put = store %at 1
  help: name the next version with `after %y %put`
  rule: docs/language.md#versions
END
}

@test "an after on the wrong memory, and no error for its store" {
  refuses <<'END'
%x = alloc 1 dtype=i32
%y = alloc 1 dtype=i32
%at = shrink %y 0 shape=[]
%put = store %at 1
%y1 = after %x %put
---
invalid: f.uir:5:13: %put writes %y, not %x
    5 | %y1 = after %x %put
      |             ^~
    4 | %put = store %at 1  <- the store
  help: an after names the version that its effect writes
  rule: docs/language.md#versions
END
}

@test "a range that is never closed" {
  refuses <<'END'
%y = buffer 4 dtype=i32 slot=0
%i = range 4
%at = shrink %y %i shape=[]
%put = store %at 1
%y1 = after %y %put
---
invalid: f.uir:2: the range %i is never closed
    2 | %i = range 4
    4 | %put = store %at 1  <- this is inside it
  help: close it with `end EFFECT... %i`, and put that in an `after`
  rule: docs/language.md#loops
END
}

@test "an end on the wrong range, and no error for the right one" {
  refuses <<'END'
%y = buffer 4 dtype=i32 slot=0
%i = range 4
%j = range 4
%at = shrink %y %i shape=[]
%put = store %at 1
%loop = end %put %j
%y1 = after %y %loop
---
invalid: f.uir:6:18: none of the effects depends on the counter %j
    6 | %loop = end %put %j
      |                  ^~
  help: a loop holds what uses its counter, in an offset or in a value
  rule: docs/language.md#loops
END
}

@test "a misspelled end leaves its range and its store alone" {
  refuses <<'END'
%y = buffer 4 dtype=i32 slot=0
%i = range 4
%at = shrink %y %i shape=[]
%put = store %at 1
%loop = edn %put %i
%y1 = after %y %loop
---
invalid: f.uir:5:9: `edn` is not an op
    5 | %loop = edn %put %i
      |         ^~~
  help: did you mean `end`?
  rule: docs/language.md#ops
END
}

@test "a range closed twice" {
  refuses <<'END'
%x = alloc 4 dtype=i32
%y = alloc 4 dtype=i32
%i = range 4
%a = shrink %x %i shape=[]
%b = shrink %y %i shape=[]
%put_a = store %a 1
%put_b = store %b 1
%end_a = end %put_a %i
%end_b = end %put_b %i
%x1 = after %x %end_a
%y1 = after %y %end_b
---
invalid: f.uir:9:21: the range %i is closed twice
    9 | %end_b = end %put_b %i
      |                     ^~
    8 | %end_a = end %put_a %i  <- the first end
  help: list all the effects in one end, or give this loop its own range
  rule: docs/language.md#loops
END
}

@test "an after on memory that its loop does not write" {
  refuses <<'END'
%acc = buffer 1 dtype=i32 slot=1
%cell = shrink %acc 0 shape=[]
%old = load %cell
%i = range 4
%new = add %old %i
%put = store %cell %new
%loop = end %put %i
%acc1 = after %acc %loop
%z = alloc 1 dtype=i32
%z1 = after %z %loop
---
invalid: f.uir:10:16: %loop lists no store into %z
   10 | %z1 = after %z %loop
      |                ^~~~~
    7 | %loop = end %put %i  <- the loop
  help: an end lists the last store into each memory that its loop changes
  rule: docs/language.md#versions
END
}

@test "an ordering cycle, step by step" {
  refuses <<'END'
%x = buffer 2 dtype=i32 slot=0
%zeros = stack 0 0
%clear = store %x %zeros
%x1 = after %x %clear
%new = load %x1
%k = reduce %new op=add
%zero = mul %k 0
%old_at = shrink %x %zero shape=[]
%old = load %old_at
---
invalid: f.uir:9: no order works: %old would have to run before itself
    9 | %old = load %old_at  <- must come before %clear, which overwrites %x
    3 | %clear = store %x %zeros  <- must come before %x1, which uses it
    4 | %x1 = after %x %clear  <- must come before %new, which uses it
    5 | %new = load %x1  <- must come before %k, which uses it
    6 | %k = reduce %new op=add  <- must come before %zero, which uses it
    7 | %zero = mul %k 0  <- must come before %old_at, which uses it
    8 | %old_at = shrink %x %zero shape=[]  <- must come before %old, which uses it
  help: load from the newer version, or copy the old one to an alloc first
  rule: docs/language.md#order
END
}

@test "an ordering cycle through a loop" {
  refuses <<'END'
%x = buffer 2 dtype=i32 slot=0
%y = buffer 2 dtype=i32 slot=1
%zeros = stack 0 0
%clear = store %x %zeros
%x1 = after %x %clear
%i = range 2
%old_at = shrink %x %i shape=[]
%old = load %old_at
%new_at = shrink %x1 %i shape=[]
%new = load %new_at
%sum = add %old %new
%y_at = shrink %y %i shape=[]
%put = store %y_at %sum
%loop = end %put %i
%y1 = after %y %loop
---
invalid: f.uir:8: no order works: %old would have to run before itself
    8 | %old = load %old_at  <- must come before %clear, which overwrites %x
    4 | %clear = store %x %zeros  <- must come before %x1, which uses it
    5 | %x1 = after %x %clear  <- must come before %new_at, which uses it
    9 | %new_at = shrink %x1 %i shape=[]  <- is in one loop with %old
  help: load from the newer version, or copy the old one to an alloc first
  rule: docs/language.md#order
END
}

@test "threads: every trip writes one cell" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%at = shrink %y 0 shape=[]
%put = store %at %t
%loop = end %put %t
%y1 = after %y %loop
---
invalid: f.uir:4: this store into %y may race with other trips of %t: its offset uses %t nowhere
    4 | %put = store %at %t
    3 | %at = shrink %y 0 shape=[]  <- the view
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "threads: a slice that spills into the next" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%k = range 3
%row = mul %t 2
%offset = add %row %k
%at = shrink %y %offset shape=[]
%put = store %at 1
%inner = end %put %k
%loop = end %inner %t
%y1 = after %y %loop
---
invalid: f.uir:7: this store into %y may race with other trips of %t: with stride 2, the rest of its offset must be in [0, 1], not [0, 2]
    7 | %put = store %at 1
    6 | %at = shrink %y %offset shape=[]  <- the view
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "threads: a vector wider than its stride" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%pair = stack 1 2
%at = shrink %y %t shape=[2]
%put = store %at %pair
%loop = end %put %t
%y1 = after %y %loop
---
invalid: f.uir:5: this store into %y may race with other trips of %t: it is 2 elements wide, but its stride is 1
    5 | %put = store %at %pair
    4 | %at = shrink %y %t shape=[2]  <- the view
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "threads: a stride that is not a constant" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%stride = add 2 2
%offset = mul %t %stride
%at = shrink %y %offset shape=[]
%put = store %at 1
%loop = end %put %t
%y1 = after %y %loop
---
invalid: f.uir:6: this store into %y may race with other trips of %t: its offset is not %t times a positive constant, plus other terms
    6 | %put = store %at 1
    5 | %at = shrink %y %offset shape=[]  <- the view
    4 | %offset = mul %t %stride  <- the term with the counter
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "threads: two strides" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%twice = mul %t 2
%from = shrink %y %twice shape=[]
%v = load %from
%at = shrink %y %t shape=[]
%put = store %at %v
%loop = end %put %t
%y1 = after %y %loop
---
invalid: f.uir:7: this store into %y may race with other trips of %t: its stride is 1, and another's is 2
    7 | %put = store %at %v
    6 | %at = shrink %y %t shape=[]  <- the view
    5 | %v = load %from  <- stride 2
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "threads: one inside another" {
  refuses <<'END'
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%u = range 4 axis=thread
%at = shrink %y %t shape=[]
%put = store %at %u
%inner = end %put %u
%loop = end %inner %t
%y1 = after %y %loop
---
invalid: f.uir:3: the thread loop %u is inside another
    3 | %u = range 4 axis=thread
    2 | %t = range 4 axis=thread  <- the outer thread loop
  help: make one of the two a plain loop
  rule: docs/language.md#threads
END
}

@test "an unrelated type error does not hide a race" {
  refuses <<'END'
%oops = recip 1
%y = buffer 64 dtype=i32 slot=0
%t = range 4 axis=thread
%at = shrink %y 0 shape=[]
%put = store %at %t
%loop = end %put %t
%y1 = after %y %loop
---
invalid: f.uir:1:15: recip takes f32, but 1 is i32
    1 | %oops = recip 1
      |               ^
  help: write 1.0: 1 is an i32
  rule: docs/language.md#elementwise-ops
invalid: f.uir:5: this store into %y may race with other trips of %t: its offset uses %t nowhere
    5 | %put = store %at %t
    4 | %at = shrink %y 0 shape=[]  <- the view
  help: each trip keeps to `counter * stride + rest`, with rest from 0 to stride - 1
  rule: docs/language.md#threads
END
}

@test "10-411: an effect listed in two unrelated loops" {
  refuses --dialect=10-411 <<'END'
%a = alloc 1 dtype=i32
%put_a = store %a [1]
%x = alloc 1 dtype=i32
%y = alloc 1 dtype=i32
%i = range 2
%put_x = store %x [%i]
%end_i = end %put_a %put_x %i
%j = range 2
%put_y = store %y [%j]
%end_j = end %put_a %put_y %j
%x1 = after %x %end_i
%y1 = after %y %end_j
---
invalid: f.uir:2: this would have to be inside both %j and %i, but neither loop holds the other
    2 | %put_a = store %a [1]
    8 | %j = range 2  <- one loop
    5 | %i = range 2  <- the other
  help: in 10-411, an effect runs inside every end that lists it, and its users follow it
  rule: docs/language.md#placement
END
}

@test "10-411: two afters on one version" {
  refuses --dialect=10-411 <<'END'
%x = alloc 1 dtype=i32
%i = range 2
%put = store %x [%i]
%y = alloc 1 dtype=i32
%j = range 2
%put_y = store %y [%j]
%end_i = end %put %i
%end_j = end %put_y %end_i %j
%x1 = after %x %end_i
%x2 = after %x %end_j
---
invalid: f.uir:10: in 10-411, only one after outside loops can build on %x
   10 | %x2 = after %x %end_j
    9 | %x1 = after %x %end_i  <- the first
  rule: docs/language.md#versions
END
}
