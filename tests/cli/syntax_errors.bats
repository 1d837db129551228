# What the readers say of text that is not a program.
load common
load diagnostics

@test "five unrelated mistakes give five errors, and their users give none" {
  refuses <<'END'
%x = buffer 4 dtype=f32 slot=0
%v = load %x
%a = ad %v %v
%b = mul %a %a
%c = add %v 1.0
%d = add %c %b
%e = shrink %x 4 shape=[]
%f = max %vv %v
%g = store %x %v
%h = neg %f
---
invalid: f.uir:3:6: `ad` is not an op
    3 | %a = ad %v %v
      |      ^~
  help: did you mean `add`?
  rule: docs/language.md#ops
invalid: f.uir:5:13: add takes operands of one shape, but %v is f32[4] and 1.0 is f32
    5 | %c = add %v 1.0
      |             ^~~
    2 | %v = load %x  <- f32[4]
  help: nothing broadcasts by itself: use `expand 1.0 shape=[4]`
  rule: docs/language.md#elementwise-ops
invalid: f.uir:7:16: cannot prove that a view of 1 stays inside the 4 elements of %x: 4 is not in [0, 3]
    7 | %e = shrink %x 4 shape=[]
      |                ^
  rule: docs/language.md#bounds
invalid: f.uir:8:10: %vv is not defined
    8 | %f = max %vv %v
      |          ^~~
  help: did you mean %v?
  rule: docs/language.md#names
invalid: f.uir:9: no after follows this store, so it would never happen
    9 | %g = store %x %v
  help: name the next version with `after %x %g`
  rule: docs/language.md#versions
END
}

@test "a syntax error brings the checker's errors with it, since the pipe ends there" {
  says 2 uir-parse <<'END'
%a = add 1 true
%b = mull 2 2
---
invalid: f.uir:1:12: add takes operands of one dtype, but 1 is i32 and true is bool
    1 | %a = add 1 true
      |            ^~~~
  help: nothing converts by itself: use `cast true dtype=i32`
  rule: docs/language.md#elementwise-ops
invalid: f.uir:2:6: `mull` is not an op
    2 | %b = mull 2 2
      |      ^~~~
  help: did you mean `mul`?
  rule: docs/language.md#ops
END
}

@test "uir-parse leaves a program with only type errors to uir-check" {
  says 0 uir-parse <<'END'
%a = add 1 true
---
END
}

@test "--max-errors cuts the list short, and says so" {
  refuses --max-errors=1 <<'END'
%a = recip 1
%b = recip 2
%c = recip 3
---
invalid: f.uir:1:12: recip takes f32, but 1 is i32
    1 | %a = recip 1
      |            ^
  help: write 1.0: 1 is an i32
  rule: docs/language.md#elementwise-ops
2 more not shown; --max-errors=0 shows them
END
}

@test "a line that is not a statement" {
  refuses <<'END'
x = const 1
%y = add %x 1
assert %y 2
// done
%z =
---
invalid: f.uir:1:1: a statement has the form `%name = op operand... key=value...`
    1 | x = const 1
      | ^~~~~~~~~~~
  help: a name starts with %, as in `%x`
  rule: docs/language.md#text
invalid: f.uir:3:1: a statement has the form `%name = op operand... key=value...`
    3 | assert %y 2
      | ^~~~~~~~~~~
  help: every statement has a name, even a store or an assert
  rule: docs/language.md#text
invalid: f.uir:4:1: a statement has the form `%name = op operand... key=value...`
    4 | // done
      | ^~~~~~~
  help: a comment starts with #
  rule: docs/language.md#text
invalid: f.uir:5:5: an op is missing after the =
    5 | %z =
      |     ^
  rule: docs/language.md#text
END
}

@test "an unknown name gets the nearest, once" {
  refuses <<'END'
%total = const 1
%a = add %totla 1
%b = add %totla 2
---
invalid: f.uir:2:10: %totla is not defined
    2 | %a = add %totla 1
      |          ^~~~~~
  help: did you mean %total?
  rule: docs/language.md#names
END
}

@test "a name used too early" {
  refuses <<'END'
%a = add %b 1
%b = const 1
%sum = add %sum 1
---
invalid: f.uir:1:10: %b is used before it is defined
    1 | %a = add %b 1
      |          ^~
    2 | %b = const 1  <- defined here
  rule: docs/language.md#names
invalid: f.uir:3:12: %sum is used in its own definition
    3 | %sum = add %sum 1
      |            ^~~~
  help: to carry a value round a loop, keep it in an alloc
  rule: docs/language.md#names
END
}

@test "a name defined twice" {
  refuses <<'END'
%a = const 1
%a = const 2.0
%b = recip %a
---
invalid: f.uir:2:1: %a is defined twice
    2 | %a = const 2.0
      | ^~
    1 | %a = const 1  <- defined here before
  help: a name stands for one value for good: give this one its own
  rule: docs/language.md#names
END
}

@test "an unknown op gets the nearest, or the op that does that job" {
  refuses <<'END'
%a = cmptl 1 2
%b = min 1 2
%c = transpose 1
%d = ADD 1 2
%e = 3
%f = xyzzy
---
invalid: f.uir:1:6: `cmptl` is not an op
    1 | %a = cmptl 1 2
      |      ^~~~~
  help: did you mean `cmplt`?
  rule: docs/language.md#ops
invalid: f.uir:2:6: `min` is not an op
    2 | %b = min 1 2
      |      ^~~
  help: there is no min: compare with `cmplt`, then pick with `where`
  rule: docs/language.md#ops
invalid: f.uir:3:6: `transpose` is not an op
    3 | %c = transpose 1
      |      ^~~~~~~~~
  help: the op is `permute`
  rule: docs/language.md#ops
invalid: f.uir:4:6: `ADD` is not an op
    4 | %d = ADD 1 2
      |      ^~~
  help: did you mean `add`?
  rule: docs/language.md#ops
invalid: f.uir:5:6: `3` is not an op
    5 | %e = 3
      |      ^
  help: write `const 3`
  rule: docs/language.md#ops
invalid: f.uir:6:6: `xyzzy` is not an op
    6 | %f = xyzzy
      |      ^~~~~
  rule: docs/language.md#ops
END
}

@test "an unknown attribute gets the nearest" {
  refuses <<'END'
%a = cast 1 dtpye=f32
%b = add 1 2 dtype=i32
---
invalid: f.uir:1:13: cast has no attribute `dtpye`
    1 | %a = cast 1 dtpye=f32
      |             ^~~~~
  help: did you mean `dtype=`?
  rule: docs/language.md#attributes
invalid: f.uir:2:14: add has no attribute `dtype`
    2 | %b = add 1 2 dtype=i32
      |              ^~~~~
  help: it takes no attributes
  rule: docs/language.md#attributes
END
}

@test "reduce axis= gets the permute that does it" {
  refuses <<'END'
%m = expand 1.0 shape=[2 3]
%s = reduce %m op=add axis=1
---
invalid: f.uir:2:23: reduce has no attribute `axis`
    2 | %s = reduce %m op=add axis=1
      |                       ^~~~
  help: reduce folds the leading axes: bring yours to the front first, as in `permute X order=[1 0]`
  rule: docs/language.md#attributes
END
}

@test "attributes are given once, last, and without spaces" {
  refuses <<'END'
%a = cast 1 dtype=f32 dtype=i32
%b = cast dtype=f32 1
%c = cast 1 dtype = f32
---
invalid: f.uir:1:23: dtype= is given twice
    1 | %a = cast 1 dtype=f32 dtype=i32
      |                       ^~~~~
  rule: docs/language.md#attributes
invalid: f.uir:2:21: operands go before attributes
    2 | %b = cast dtype=f32 1
      |                     ^
  rule: docs/language.md#attributes
invalid: f.uir:3:13: an attribute is `key=value`, with no spaces around the =
    3 | %c = cast 1 dtype = f32
      |             ^~~~~
  rule: docs/language.md#attributes
END
}

@test "literals from other languages" {
  refuses <<'END'
%a = add 1, 2
%b = recip 1.0f
%c = xor True false
%d = add a 1
%e = add 4294967296 1
%f = neg (add 1 2)
---
invalid: f.uir:1:10: `1,` is not a name or a literal
    1 | %a = add 1, 2
      |          ^~
  help: spaces separate things, not commas
  rule: docs/language.md#literals
invalid: f.uir:2:12: `1.0f` is not a name or a literal
    2 | %b = recip 1.0f
      |            ^~~~
  help: did you mean `1.0`?
  rule: docs/language.md#literals
invalid: f.uir:3:10: `True` is not a name or a literal
    3 | %c = xor True false
      |          ^~~~
  help: did you mean `true`?
  rule: docs/language.md#literals
invalid: f.uir:4:10: `a` is not a name or a literal
    4 | %d = add a 1
      |          ^
  help: a name starts with %, as in `%a`
  rule: docs/language.md#literals
invalid: f.uir:5:10: 4294967296 does not fit in an i32
    5 | %e = add 4294967296 1
      |          ^~~~~~~~~~
  help: an i32 is from -2147483648 to 2147483647
  rule: docs/language.md#literals
invalid: f.uir:6:10: expressions do not nest: each op has a statement of its own
    6 | %f = neg (add 1 2)
      |          ^
  help: write `%f_1 = add 1 2`, then `%f = neg %f_1`
  rule: docs/language.md#text
END
}

@test "lists" {
  refuses <<'END'
%a = expand 1 shape=[2,3]
%b = expand 1 shape=[2
%c = expand 1 shape=2
%d = expand 1 shape=[2 0]
%e = expand 1
---
invalid: f.uir:1:22: only digits can stand here, not `2,3`
    1 | %a = expand 1 shape=[2,3]
      |                      ^~~
  help: spaces separate things, not commas
  rule: docs/language.md#literals
invalid: f.uir:2:21: this list has no ] on its line
    2 | %b = expand 1 shape=[2
      |                     ^~
  rule: docs/language.md#attributes
invalid: f.uir:3:21: shape= takes a list, in [ ]
    3 | %c = expand 1 shape=2
      |                     ^
  rule: docs/language.md#attributes
invalid: f.uir:4:24: the shape must hold integers of at least 1, not 0
    4 | %d = expand 1 shape=[2 0]
      |                        ^
  rule: docs/language.md#attributes
invalid: f.uir:5: expand needs shape=[...]
    5 | %e = expand 1
  rule: docs/language.md#attributes
END
}

@test "const" {
  refuses <<'END'
%a = const 1.5 dtype=i32
%b = const 1 2
%c = const 1 dtype=float32
---
invalid: f.uir:1:22: const does not convert a float literal to i32
    1 | %a = const 1.5 dtype=i32
      |                      ^~~
  help: use `cast` for that
  rule: docs/language.md#literals
invalid: f.uir:2:6: const takes exactly one literal
    2 | %b = const 1 2
      |      ^~~~~
  rule: docs/language.md#literals
invalid: f.uir:3:20: the dtypes are bool, i32 and f32, not `float32`
    3 | %c = const 1 dtype=float32
      |                    ^~~~~~~
  help: the only float type is f32
  rule: docs/language.md#attributes
END
}

@test "10-411: brackets and bindings" {
  refuses --dialect=10-411 <<'END'
%a = index [1 2 0
%b = neg 1 ]
%c = 1 2
%d =
%e = neg
  %f
---
invalid: f.uir:1:12: this [ has no ]
    1 | %a = index [1 2 0
      |            ^
  rule: docs/language.md#text
invalid: f.uir:2:12: this ] has no [
    2 | %b = neg 1 ]
      |            ^
  rule: docs/language.md#text
invalid: f.uir:3:8: a statement without an op has exactly one operand
    3 | %c = 1 2
      |        ^
  help: the op comes first, as in `%sum = add %a %b`
  rule: docs/language.md#text
invalid: f.uir:4:1: an op or an operand is missing after the =
    4 | %d =
      | ^~
  rule: docs/language.md#text
invalid: f.uir:6:3: %f is not defined
    6 |   %f
      |   ^~
  rule: docs/language.md#names
END
}

@test "10-411: week 1 says what a later week allows" {
  refuses --dialect=10-411 --week=1 <<'END'
%a = sub 2 1
%b = cast 1.5 dtype=i32
%c = cast 1 dtype=f32
%d = [[1] [2]]
---
invalid: f.uir:1:6: week 1 has no op `sub`
    1 | %a = sub 2 1
      |      ^~~
  help: it arrives with --week=2
  rule: docs/language.md#dialects
invalid: f.uir:2:11: week 1 has no f32 literals
    2 | %b = cast 1.5 dtype=i32
      |           ^~~
  help: they arrive with --week=2
  rule: docs/language.md#dialects
invalid: f.uir:3:19: week 1 has no f32
    3 | %c = cast 1 dtype=f32
      |                   ^~~
  help: it arrives with --week=2
  rule: docs/language.md#dialects
invalid: f.uir:4:7: stack takes only scalars in week 1, but [1] is i32[1]
    4 | %d = [[1] [2]]
      |       ^~~
  help: shapes arrive with --week=2
  rule: docs/language.md#dialects
END
}

@test "classic has the GPU features only from week 8" {
  refuses <<'END'
%a = range 4 axis=warp
%b = cast 1 dtype=i8
%c = mma 1 2 3 lda=4
---
invalid: f.uir:1:19: axis=warp belongs to the course's GPU weeks: it needs --week=8 or later
    1 | %a = range 4 axis=warp
      |                   ^~~~
  rule: docs/language.md#dialects
invalid: f.uir:2:19: the dtype i8 belongs to the course's GPU weeks: it needs --week=8 or later
    2 | %b = cast 1 dtype=i8
      |                   ^~
  rule: docs/language.md#dialects
invalid: f.uir:3:6: the op `mma` belongs to the course's GPU weeks: it needs --week=8 or later
    3 | %c = mma 1 2 3 lda=4
      |      ^~~
  rule: docs/language.md#dialects
END
}

@test "a 10-411 file read as classic gives one error and the flag" {
  refuses <<'END'
%x = param [] slot=0 dtype=i32 addrspace=ALU
%two = 2
%out = mul %x %two
---
invalid: f.uir:1:12: only digits can stand here, not `[]`
    1 | %x = param [] slot=0 dtype=i32 addrspace=ALU
      |            ^~
  note: the file is spelled in the 10-411 dialect: pass --dialect=10-411
  rule: docs/language.md#literals
END
}

@test "a classic file read as 10-411 gives one error and the flag" {
  refuses --dialect=10-411 <<'END'
%m = expand 1 shape=[2 2]
%two = const 2
---
invalid: f.uir:1:15: expand has no attribute `shape`
    1 | %m = expand 1 shape=[2 2]
      |               ^~~~~
  note: the file is spelled in the classic dialect: pass --dialect=classic
  help: in 10-411 the list is an operand, with no key before it
  rule: docs/language.md#attributes
END
}

@test "a classic param is enough to name the flag" {
  refuses --dialect=10-411 --week=1 <<'END'
%x = param 0 dtype=i32
%out = add %x 1
---
invalid: f.uir:1: a param has the form `param SHAPE [LIMITS] slot=K dtype=T addrspace=ALU`
    1 | %x = param 0 dtype=i32
  note: the file is spelled in the classic dialect: pass --dialect=classic
  help: the shape of a scalar is []
  rule: docs/language.md#calls
END
}
