"""Every bug that --bug=NAME can plant. Search for a name to find its switch."""

# name, the week that brings it, dialect, the command that shows it best, and the mistake
TABLE = """
div-floors               1 classic run         div rounds down, as Python's // does
max-drops-nan            1 classic run         max of floats loses a NaN on its right
zeros-merge              1 classic run         the constants 0.0 and -0.0 become one node
negative-index           1 classic run         an index below 0 counts from the end
lazy-where               1 classic run         where skips the other arm, and any error in it
global-call-cache        1 classic run         a call's result is kept whatever its arguments become
no-memo                  1 classic run         a node is computed again for each use
recursion-limit          1 classic run         a long chain overflows Python's stack
float-times-zero         1 classic simplify    x * 0.0 becomes 0.0
float-plus-zero          1 classic simplify    x + 0.0 becomes x
double-then-halve        1 classic simplify    (x * 2) / 2 becomes x, though the product can wrap
floats-reassociate       1 classic simplify    (x + c) + d becomes x + (c + d) for floats too
fold-raises              1 classic simplify    a constant that fails to fold is reported as invalid
mod-zero-is-zero         1 10-411  run         x mod 0 is 0, not x
limits-unchecked         1 10-411  run         an argument need not be within its param's limits
dead-binding-accepted    1 10-411  run         a binding need not feed the assert
node-budget              1 10-411  run         exactly 100 nodes are within the budget
cmplt-touching-limits    1 10-411  simplify    x < y is true if x's top is y's bottom
bounds-off-by-one        2 classic run         a view may end one past its memory
view-of-view             2 classic run         a view of a view forgets the first offset
two-stores-one-version   2 classic run         a version may take two stores
load-after-overwrite     2 classic render      a load may run after the store into its version
c-int-min-div            2 classic render      div is a bare /, which traps on INT_MIN / -1
c-signed-overflow        2 classic render      add is a bare +, which is undefined if it overflows
c-short-floats           2 classic render      a float literal is printed with six digits
c-alloc-zeroed-once      2 classic render      an alloc is a static array that no call clears
slots-in-file-order      2 classic render      the kernel takes its buffers in the order of the file
c-div-truncates          2 10-411  render      div and mod still round toward zero
c-cast-unclamped         2 10-411  render      a cast to i32 is C's, without the clamp
pinned-load-sinks        3 classic run         a load follows its deepest user into a loop
load-sinks-one-level     3 classic run         an accumulator's load enters only the outermost loop
product-interval         3 classic run         mul's interval is low times low to high times high
cycle-accepted           3 classic run         a program with no order to run in is not refused
c-loop-until-equal       3 classic render      a loop tests with !=, so a negative count runs on
listed-store-hoisted     3 10-411  run         a store that ignores the counter leaves its loop
sum-from-zero            4 classic run         a sum starts from 0.0, which loses a -0.0
expand-grows-any-axis    4 classic run         expand may change an axis whose size is not 1
c-max-from-zero          4 classic render      reduce op=max starts from 0
permute-inverted         5 classic run         permute reads its elements by the inverse order
pads-swapped             5 classic run         pad puts the zeros for after an axis before it
c-pad-reads-first        5 classic render      pad reads its operand even where the mask is false
window-in-loop           5 10-411  run         a window may still depend on a counter
floor-of-large           6 classic run         floor of a float from 2^23 up, or of NaN, is 0.0
gradient-overwrites      6 classic run         a node with two users keeps only the last share
gradient-tie             6 10-411  run         both sides of a tie in max get the whole gradient
c-libm                   6 classic render      exp2, log2, sqrt and sin are the C library's
upcast-any-count         7 classic run         an upcast count need not be from 1 to 32
slice-ignores-width      7 classic run         the slice rule takes a vector for one element
private-alloc-carries    7 10-411  run         a thread finds what the last left in its own alloc
digits-may-touch         8 10-411  run         a coefficient may equal what the smaller digits reach
cuda-no-barriers         8 10-411  render-cuda phases have no __syncthreads() between them
cuda-barrier-only-after  8 10-411  render-cuda a phase can overwrite what a thread has yet to load
cuda-shared-not-zeroed   8 classic render-cuda shared memory is not cleared
i8-saturates             9 10-411  run         a cast to i8 clamps, instead of keeping the low byte
mma-one-stride           9 10-411  run         mma steps through B by A's row stride
tile-alignment           9 10-411  run         a tile of i8 need only be aligned to 8
cuda-mma-overwrites      9 10-411  render-cuda mma starts its sums from zero, not from C
shards-need-not-fit     10 10-411  run         the last device's shard may pass the end of a buffer
cuda-output-not-sent    10 10-411  render-cuda a buffer that is only written is not copied in
cuda-replicates-inputs  10 10-411  render-cuda each device gets all of a buffer that it only reads
"""
ROWS = (line.split(maxsplit=4) for line in TABLE.strip().splitlines())
BUGS = {name: (int(week), *rest) for name, week, *rest in ROWS}
