# What the typing rules say, and the spellings that they offer for habits from NumPy.
load common
load diagnostics

@test "a scalar beside a vector" {
  refuses <<'END'
%v = stack 1.0 2.0
%w = mul %v 2.0
---
invalid: f.uir:2:13: mul takes operands of one shape, but %v is f32[2] and 2.0 is f32
    2 | %w = mul %v 2.0
      |             ^~~
    1 | %v = stack 1.0 2.0  <- f32[2]
  help: nothing broadcasts by itself: use `expand 2.0 shape=[2]`
  rule: docs/language.md#elementwise-ops
END
}

@test "a row beside a matrix" {
  refuses <<'END'
%m = expand 1.0 shape=[2 3]
%row = stack 1.0 2.0 3.0
%s = add %m %row
---
invalid: f.uir:3:13: add takes operands of one shape, but %m is f32[2 3] and %row is f32[3]
    3 | %s = add %m %row
      |             ^~~~
    1 | %m = expand 1.0 shape=[2 3]  <- f32[2 3]
    2 | %row = stack 1.0 2.0 3.0  <- f32[3]
  help: nothing broadcasts by itself: use `reshape %row shape=[1 3]`, then `expand` to shape=[2 3]
  rule: docs/language.md#elementwise-ops
END
}

@test "1 for 1.0" {
  refuses <<'END'
%x = const 2.0
%a = add %x 1
%b = sqrt 2
%c = buffer 2 dtype=f32 slot=0 data=[0.5 1]
---
invalid: f.uir:2:13: add takes operands of one dtype, but %x is f32 and 1 is i32
    2 | %a = add %x 1
      |             ^
    1 | %x = const 2.0  <- f32
  help: write 1.0: 1 is an i32
  rule: docs/language.md#elementwise-ops
invalid: f.uir:3:11: sqrt takes f32, but 2 is i32
    3 | %b = sqrt 2
      |           ^
  help: write 2.0: 2 is an i32
  rule: docs/language.md#elementwise-ops
invalid: f.uir:4:42: the buffer holds f32, but element 1 of its data, 1, is i32
    4 | %c = buffer 2 dtype=f32 slot=0 data=[0.5 1]
      |                                          ^
  help: write 1.0: 1 is an i32
  rule: docs/language.md#buffers
END
}

@test "mixed dtypes" {
  refuses <<'END'
%n = const 2
%x = const 2.0
%a = mul %n %x
%b = where %n %x %x
---
invalid: f.uir:3:13: mul takes operands of one dtype, but %n is i32 and %x is f32
    3 | %a = mul %n %x
      |             ^~
    1 | %n = const 2  <- i32
    2 | %x = const 2.0  <- f32
  help: nothing converts by itself: use `cast %n dtype=f32`
  rule: docs/language.md#elementwise-ops
invalid: f.uir:4:12: where takes a bool selector, but %n is i32
    4 | %b = where %n %x %x
      |            ^~
    1 | %n = const 2  <- i32
  help: test for nonzero with `cast %n dtype=bool`
  rule: docs/language.md#elementwise-ops
END
}

@test "div on floats" {
  refuses <<'END'
%a = div 1.0 2.0
%b = fdiv 1 2
%c = cmpeq 1.0 2.0
---
invalid: f.uir:1:10: div takes i32, but 1.0 is f32
    1 | %a = div 1.0 2.0
      |          ^~~
  help: divide floats with `fdiv`
  rule: docs/language.md#elementwise-ops
invalid: f.uir:2:11: fdiv takes f32, but 1 is i32
    2 | %b = fdiv 1 2
      |           ^
  help: divide integers with `div`
  rule: docs/language.md#elementwise-ops
invalid: f.uir:3:12: cmpeq takes i32 or bool, but 1.0 is f32
    3 | %c = cmpeq 1.0 2.0
      |            ^~~
  help: compare floats with `cmplt`, both ways
  rule: docs/language.md#elementwise-ops
END
}

@test "a tensor op inside a loop" {
  refuses <<'END'
%i = range 4
%v = stack %i %i
%a = add %v %v
%b = reduce %v op=add
---
invalid: f.uir:3:10: arithmetic on tensors cannot be inside a loop, but %v depends on the counter %i
    3 | %a = add %v %v
      |          ^~
    1 | %i = range 4  <- the loop
  help: tensor ops make their own loops: use one outside yours, and `index` its result inside
  rule: docs/language.md#loops
invalid: f.uir:4:13: reduce cannot be inside a loop, but %v depends on the counter %i
    4 | %b = reduce %v op=add
      |             ^~
    1 | %i = range 4  <- the loop
  help: tensor ops make their own loops: use one outside yours, and `index` its result inside
  rule: docs/language.md#loops
END
}

@test "the wrong number of operands" {
  refuses <<'END'
%a = add 1 2 3
%b = where true 1
%c = stack
---
invalid: f.uir:1:14: add takes 2 operands, not 3
    1 | %a = add 1 2 3
      |              ^
  rule: docs/language.md#ops
invalid: f.uir:2: where takes 3 operands, not 2
    2 | %b = where true 1
  rule: docs/language.md#ops
invalid: f.uir:3: stack takes one or more values, but has 0 operands
    3 | %c = stack
  rule: docs/language.md#ops
END
}

@test "a missing or bad attribute" {
  refuses <<'END'
%a = cast 1
%b = bitcast 1 dtype=bool
%v = stack 1 2
%c = reduce %v op=sum
%d = reduce %v op=add pop=2
---
invalid: f.uir:1: cast needs dtype=, as in dtype=i32
    1 | %a = cast 1
  rule: docs/language.md#attributes
invalid: f.uir:2:22: bitcast gives i32 or f32, not bool
    2 | %b = bitcast 1 dtype=bool
      |                      ^~~~
  rule: docs/language.md#elementwise-ops
invalid: f.uir:4:19: reduce folds with add, mul or max, not `sum`
    4 | %c = reduce %v op=sum
      |                   ^~~
  help: did you mean op=add?
  rule: docs/language.md#reduce
invalid: f.uir:5:27: pop= counts the leading axes to fold, so for %v, which is i32[2], it is from 1 to 1
    5 | %d = reduce %v op=add pop=2
      |                           ^
  rule: docs/language.md#reduce
END
}

@test "memory and effects are not values" {
  refuses <<'END'
%b = alloc 1 dtype=i32
%v = stack 1
%put = store %b %v
%b1 = after %b %put
%x = neg %b
%y = neg %put
%z = load %v
---
invalid: f.uir:5:10: neg takes a value here, but %b is memory of i32[1]
    5 | %x = neg %b
      |          ^~
    1 | %b = alloc 1 dtype=i32  <- memory of i32[1]
  help: read the memory first, with `load %b`
  rule: docs/language.md#memory
invalid: f.uir:6:10: neg takes a value here, but %put is a store
    6 | %y = neg %put
      |          ^~~~
    3 | %put = store %b %v  <- a store
  help: to see what it wrote, load from an `after`
  rule: docs/language.md#memory
invalid: f.uir:7:11: load takes memory, but %v is i32[1]
    7 | %z = load %v
      |           ^~
    2 | %v = stack 1  <- i32[1]
  rule: docs/language.md#memory
END
}

@test "a store takes exactly its memory's type" {
  refuses <<'END'
%b = alloc 4 dtype=i32
%put = store %b 1
%m = expand 1 shape=[2 2]
%put2 = store %b %m
---
invalid: f.uir:2:17: store takes a value of exactly its memory's type, but %b is memory of i32[4] and 1 is i32
    2 | %put = store %b 1
      |                 ^
    1 | %b = alloc 4 dtype=i32  <- memory of i32[4]
  help: to write one element, store into `shrink %b OFFSET shape=[]`
  rule: docs/language.md#memory
invalid: f.uir:4:18: store takes a value of exactly its memory's type, but %b is memory of i32[4] and %m is i32[2 2]
    4 | %put2 = store %b %m
      |                  ^~
    1 | %b = alloc 4 dtype=i32  <- memory of i32[4]
    3 | %m = expand 1 shape=[2 2]  <- i32[2 2]
  help: memory is flat: store `reshape %m shape=[4]`
  rule: docs/language.md#memory
END
}

@test "movement ops show both shapes" {
  refuses <<'END'
%m = expand 1 shape=[2 3]
%a = reshape %m shape=[5]
%b = expand %m shape=[4 3]
%c = permute %m order=[1 2]
%d = pad %m pads=[1 1]
%e = shrink %m 0 shape=[1 1]
%f = index %m 0 0 0
---
invalid: f.uir:2:23: cannot reshape %m, which is i32[2 3], to [5]: that has 5 elements, not 6
    2 | %a = reshape %m shape=[5]
      |                       ^~~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  rule: docs/language.md#movement-ops
invalid: f.uir:3:22: cannot expand %m, which is i32[2 3], to [4 3]: axis 0 has size 2, and only size 1 can grow
    3 | %b = expand %m shape=[4 3]
      |                      ^~~~~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  rule: docs/language.md#movement-ops
invalid: f.uir:4:23: cannot permute %m, which is i32[2 3], by [1 2]: the order must hold each of [0 1] once
    4 | %c = permute %m order=[1 2]
      |                       ^~~~~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  rule: docs/language.md#movement-ops
invalid: f.uir:5:18: cannot pad %m, which is i32[2 3], by [1 1]: it takes 4 numbers, before and after for each axis
    5 | %d = pad %m pads=[1 1]
      |                  ^~~~~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  rule: docs/language.md#movement-ops
invalid: f.uir:6:13: shrink takes one offset for each axis, but %m is i32[2 3]
    6 | %e = shrink %m 0 shape=[1 1]
      |             ^~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  help: give 2 offsets, not 1
  rule: docs/language.md#movement-ops
invalid: f.uir:7:12: index takes a value of rank 3 or more here, but %m is i32[2 3]
    7 | %f = index %m 0 0 0
      |            ^~
    1 | %m = expand 1 shape=[2 3]  <- i32[2 3]
  help: each index picks along one axis
  rule: docs/language.md#stack-and-index
END
}

@test "matmul shows both shapes" {
  refuses <<'END'
%a = expand 1.0 shape=[2 3]
%b = expand 1.0 shape=[2 4]
%c = matmul %a %b
---
invalid: f.uir:3:16: matmul takes shapes [M K] and [K N], but %a is f32[2 3] and %b is f32[2 4]
    3 | %c = matmul %a %b
      |                ^~
    1 | %a = expand 1.0 shape=[2 3]  <- f32[2 3]
    2 | %b = expand 1.0 shape=[2 4]  <- f32[2 4]
  rule: docs/language.md#sugar
END
}

@test "buffers" {
  refuses <<'END'
%a = buffer 2 dtype=i32 slot=0 data=[1]
%b = buffer 2 dtype=i32 slot=00
%c = alloc 0 dtype=i32
%d = buffer 2 dtype=i32 slot=1 url=d.bin
---
invalid: f.uir:1:37: the buffer has 2 elements, but its data has 1
    1 | %a = buffer 2 dtype=i32 slot=0 data=[1]
      |                                     ^~~
  rule: docs/language.md#buffers
invalid: f.uir:2:30: slot 0 is taken by %a
    2 | %b = buffer 2 dtype=i32 slot=00
      |                              ^~
    1 | %a = buffer 2 dtype=i32 slot=0 data=[1]  <- the first buffer in this slot
  rule: docs/language.md#buffers
invalid: f.uir:3:12: the size of an alloc is an integer literal of at least 1
    3 | %c = alloc 0 dtype=i32
      |            ^
  rule: docs/language.md#buffers
invalid: f.uir:4: url= and sha256= come as a pair
    4 | %d = buffer 2 dtype=i32 slot=1 url=d.bin
  rule: docs/language.md#data-files
END
}

@test "a call's arguments" {
  refuses <<'END'
%x = param 1 dtype=i32
%a = call %x 1
%b = call %x 1 2.0
---
invalid: f.uir:2: the body %x takes i32 in slot 1, but the call has 1 argument
    2 | %a = call %x 1
    1 | %x = param 1 dtype=i32  <- the param
  rule: docs/language.md#calls
invalid: f.uir:3:16: the body %x takes i32 in slot 1, but 2.0 is f32
    3 | %b = call %x 1 2.0
      |                ^~~
    1 | %x = param 1 dtype=i32  <- the param
  rule: docs/language.md#calls
END
}

@test "a body with memory, or with one slot of two types" {
  refuses <<'END'
%m = alloc 1 dtype=i32
%v = load %m
%a = call %v
%p = param 0 dtype=i32
%q = param 0 dtype=bool
%b = where %q %p %p
---
invalid: f.uir:3:11: a call's body cannot use memory, but %v depends on %m
    3 | %a = call %v
      |           ^~
    1 | %m = alloc 1 dtype=i32  <- the memory
  help: load the value outside, and pass it as an argument
  rule: docs/language.md#calls
invalid: f.uir:6: this expression uses slot 0 both as i32 and as bool
    6 | %b = where %q %p %p
    4 | %p = param 0 dtype=i32  <- i32
    5 | %q = param 0 dtype=bool  <- bool
  help: give one of the params another slot
  rule: docs/language.md#calls
END
}

@test "loops" {
  refuses <<'END'
%i = range 4
%j = range %i
%k = range 64 axis=upcast
%l = range 4 axis=simd
%ok = assert %i 0
---
invalid: f.uir:2:12: a trip count cannot be inside a loop, but %i is a counter
    2 | %j = range %i
      |            ^~
    1 | %i = range 4  <- the loop
  help: run to the largest count, and mask the work with `where`
  rule: docs/language.md#loops
invalid: f.uir:3:12: an upcast range's trip count is a constant from 1 to 32
    3 | %k = range 64 axis=upcast
      |            ^~
  help: nest two ranges for a wider row
  rule: docs/language.md#loops
invalid: f.uir:4:19: the axes are loop, upcast and thread, not `simd`
    4 | %l = range 4 axis=simd
      |                   ^~~~
  rule: docs/language.md#loops
invalid: f.uir:5:14: assert cannot be inside a loop, but %i is a counter
    5 | %ok = assert %i 0
      |              ^~
    1 | %i = range 4  <- the loop
  help: store the values in the loop, and assert on a load after it
  rule: docs/language.md#loops
END
}

@test "bounds: one past the end, with the counters that made it" {
  refuses <<'END'
%x = buffer 12 dtype=f32 slot=0
%i = range 3
%j = range 5
%row = mul %i 4
%offset = add %row %j
%at = shrink %x %offset shape=[]
---
invalid: f.uir:6:17: cannot prove that a view of 1 stays inside the 12 elements of %x: %offset must be in [0, 11], but may be anywhere in [0, 12]
    6 | %at = shrink %x %offset shape=[]
      |                 ^~~~~~~
    5 | %offset = add %row %j  <- [0, 12]
    4 | %row = mul %i 4  <- [0, 8]
    2 | %i = range 3  <- [0, 2]
    3 | %j = range 5  <- [0, 4]
  rule: docs/language.md#bounds
END
}

@test "bounds: lost at a load" {
  refuses <<'END'
%x = buffer 8 dtype=i32 slot=0
%first = shrink %x 0 shape=[]
%k = load %first
%next = add %k 1
%at = shrink %x %next shape=[]
---
invalid: f.uir:5:17: cannot prove that a view of 1 stays inside the 8 elements of %x: %next must be in [0, 7], but may be any i32
    5 | %at = shrink %x %next shape=[]
      |                 ^~~~~
    4 | %next = add %k 1  <- any i32
    3 | %k = load %first  <- any i32: nothing is known of what memory holds
  help: bound it: write `%at_max = max %next 0`, then `%at_mod = mod %at_max 8`, and use %at_mod in place of %next
  rule: docs/language.md#bounds
END
}

@test "bounds: lost to overflow" {
  refuses <<'END'
%x = buffer 8 dtype=i32 slot=0
%i = range 100000
%square = mul %i %i
%wrapped = mod %square 8
%at = shrink %x %wrapped shape=[]
---
invalid: f.uir:5:17: cannot prove that a view of 1 stays inside the 8 elements of %x: %wrapped must be in [0, 7], but may be anywhere in [-7, 7]
    5 | %at = shrink %x %wrapped shape=[]
      |                 ^~~~~~~~
    4 | %wrapped = mod %square 8  <- [-7, 7]
    3 | %square = mul %i %i  <- any i32: it may overflow
    2 | %i = range 100000  <- [0, 99999]
  rule: docs/language.md#bounds
END
}

@test "bounds: a long chain shows both of its ends" {
  refuses <<'END'
%x = alloc 8 dtype=i32
%k0 = param 0 dtype=i32
%k1 = add %k0 1
%k2 = add %k1 1
%k3 = add %k2 1
%k4 = add %k3 1
%k5 = add %k4 1
%k6 = add %k5 1
%k7 = add %k6 1
%k8 = add %k7 1
%k9 = add %k8 1
%k10 = add %k9 1
%k11 = add %k10 1
%at = shrink %x %k11 shape=[]
---
invalid: f.uir:14:17: cannot prove that a view of 1 stays inside the 8 elements of %x: %k11 must be in [0, 7], but may be any i32
   14 | %at = shrink %x %k11 shape=[]
      |                 ^~~~
   13 | %k11 = add %k10 1  <- any i32
   12 | %k10 = add %k9 1  <- any i32
   11 | %k9 = add %k8 1  <- any i32
   10 | %k8 = add %k7 1  <- any i32
  ... 4 more steps ...
    5 | %k3 = add %k2 1  <- any i32
    4 | %k2 = add %k1 1  <- any i32
    3 | %k1 = add %k0 1  <- any i32
    2 | %k0 = param 0 dtype=i32  <- any i32: nothing is known of a param
  help: bound it: write `%at_max = max %k11 0`, then `%at_mod = mod %at_max 8`, and use %at_mod in place of %k11
  rule: docs/language.md#bounds
END
}

@test "bounds: a failed proof does not hide a later error" {
  refuses <<'END'
%x = buffer 4 dtype=f32 slot=0
%at = shrink %x 4 shape=[]
%v = load %at
%w = add %v 1
---
invalid: f.uir:2:17: cannot prove that a view of 1 stays inside the 4 elements of %x: 4 is not in [0, 3]
    2 | %at = shrink %x 4 shape=[]
      |                 ^
  rule: docs/language.md#bounds
invalid: f.uir:4:13: add takes operands of one dtype, but %v is f32 and 1 is i32
    4 | %w = add %v 1
      |             ^
    3 | %v = load %at  <- f32
  help: write 1.0: 1 is an i32
  rule: docs/language.md#elementwise-ops
END
}

@test "gradient: what it cannot flow through" {
  refuses <<'END'
%x = stack 1.0 2.0
%product = reduce %x op=mul
%a = gradient %product %x
%k = add 0 1
%pick = index %x %k
%b = gradient %pick %x
%p = param 0 dtype=f32
%called = call %p %product
%c = gradient %called %x
---
invalid: f.uir:3: a gradient cannot flow through a product reduce
    3 | %a = gradient %product %x
    2 | %product = reduce %x op=mul  <- %product depends on %x through this
  rule: docs/language.md#gradients
invalid: f.uir:6: a gradient cannot flow through a computed index
    6 | %b = gradient %pick %x
    5 | %pick = index %x %k  <- %pick depends on %x through this
  help: select with a mask and `where` instead
  rule: docs/language.md#gradients
invalid: f.uir:9: a gradient cannot flow through a call
    9 | %c = gradient %called %x
    8 | %called = call %p %product  <- %called depends on %x through this
  help: write the body's ops out
  rule: docs/language.md#gradients
END
}

@test "gradient: its operands" {
  refuses <<'END'
%x = stack 1.0 2.0
%a = gradient %x %x
%y = mul 2.0 2.0
%b = gradient %y 2.0
---
invalid: f.uir:2:15: gradient takes an f32 scalar as the loss, but %x is f32[2]
    2 | %a = gradient %x %x
      |               ^~
    1 | %x = stack 1.0 2.0  <- f32[2]
  help: sum it first, with `reduce`
  rule: docs/language.md#gradients
invalid: f.uir:4:18: the variable cannot be a constant, since equal constants are all one node
    4 | %b = gradient %y 2.0
      |                  ^~~
  help: load it from a buffer, or wrap it in `stage`
  rule: docs/language.md#gradients
END
}

@test "10-411: an index or an argument needs a proof" {
  refuses --dialect=10-411 <<'END'
%k = param [] [0 3] slot=0 dtype=i32 addrspace=ALU
%a = index [10 20 30] %k
%b = call %k 4
---
invalid: f.uir:2:23: cannot prove that the index stays inside axis 0 of [10 20 30]: %k must be in [0, 2], but may be anywhere in [0, 3]
    2 | %a = index [10 20 30] %k
      |                       ^~
    1 | %k = param [] [0 3] slot=0 dtype=i32 addrspace=ALU  <- [0, 3]
  rule: docs/language.md#bounds
invalid: f.uir:3:14: cannot prove that the argument keeps to the limits of %k: 4 is not in [0, 3]
    3 | %b = call %k 4
      |              ^
  rule: docs/language.md#bounds
END
}

@test "10-411: params" {
  refuses --dialect=10-411 <<'END'
%a = param [] [3 0] slot=0 dtype=i32 addrspace=ALU
%b = param [] [0.0 1.0] slot=0 dtype=f32 addrspace=ALU
%c = param [] slot=0 dtype=i32
---
invalid: f.uir:1:15: a param's low limit is above its high limit
    1 | %a = param [] [3 0] slot=0 dtype=i32 addrspace=ALU
      |               ^~~~~
  rule: docs/language.md#calls
invalid: f.uir:2:15: an f32 param cannot have limits
    2 | %b = param [] [0.0 1.0] slot=0 dtype=f32 addrspace=ALU
      |               ^~~~~~~~~
  rule: docs/language.md#calls
invalid: f.uir:3: param needs addrspace=, as in addrspace=ALU
    3 | %c = param [] slot=0 dtype=i32
  rule: docs/language.md#attributes
END
}

@test "10-411: where only literals will do" {
  refuses --dialect=10-411 <<'END'
%n = add 1 1
%a = expand 0 [%n]
%b = assert 2 %n
%c = neg []
%d = reshape 0
---
invalid: f.uir:2:16: this list can hold only literals, and %n is not one
    2 | %a = expand 0 [%n]
      |                ^~
  rule: docs/language.md#attributes
invalid: f.uir:3:15: in 10-411, assert compares with a literal or a list of literals
    3 | %b = assert 2 %n
      |               ^~
  help: the computed value goes first
  rule: docs/language.md#asserts
invalid: f.uir:4:10: an empty list is not a value
    4 | %c = neg []
      |          ^~
  rule: docs/language.md#stack-and-index
invalid: f.uir:5: reshape needs a list, its shape, as its last operand
    5 | %d = reshape 0
  rule: docs/language.md#attributes
END
}
