-- The reference on the reductions. catalogue.lua explains the format.

local OPTIONS = "reductions.out axis max_iterations check float fast stream"
local SUM_OPTIONS = "reductions.out axis init type max_iterations check float fast stream"
local FOLD_OPTIONS = "reductions.out axis init type assume_associative max_iterations check float fast stream"

---@type gpuprim.FamilyDescription
return {
  title = "Reductions",
  text = [[
    These wait for their result, and return it as Lua values. A predicate `pred` must return a `bool`. It may also
    be a mask, a sequence with a `bool` for each element. If it is left out, the elements themselves must be `bool`s.
    Elements are compared by `==`. To give an element of a zip, write a list.

    With `axis`, each line of a shape is reduced on its own. The result is then a vector or a shape, without that
    axis, and the call does not wait. An index counts within its line, and is 0 where it would be nil.

    The searches `find`, `find_if`, `any_of`, `all_of`, `none_of`, `equal`, `mismatch` and `is_sorted` stop soon
    after the element that decides them. They read everything if a later element could fault, as it can in an
    operator that loops, indexes a vector or divides integers by a variable. They also read everything along an
    axis, in a recording, and on a GPU with `out` or in `gp.async`.]],
  {
    "reduce(seq: Sequence, op?: Operator): ...any",
    options = FOLD_OPTIONS,
    text = [[
      Combines all the elements by `op`, in pairwise order. `op` must be associative, and is `"add"` by default.
      For a zip, a named operator applies to each part. An empty sequence gives `init` if there is one, or else a
      named operator's identity, or else nil.]],
    example = [[
      gp.range(5):reduce("mul") --> 120
      gp.zip(gp.vector({ 3, 1 }), gp.vector({ 5, 7 })):reduce("min") --> 1  5]],
  },
  {
    "transform_reduce(seq: Sequence, f: Operator, op?: Operator): ...any",
    options = FOLD_OPTIONS,
    text = "Applies `f` to each element, and reduces the results by `op`, in one pass.",
    example = [[gp.range(3):transform_reduce(_1 * _1) --> 14]],
  },
  {
    "sum(seq: Sequence): ...any",
    options = SUM_OPTIONS,
    text = "The sum of the elements. For a zip, one sum for each of its sequences. Integers are added in 64 bits.",
    example = [[
      gp.range(100):sum() --> 5050
      gp.range(6):reshape(2, 3):sum({ axis = 1 }) --> i64[3] on cpu {5, 7, 9}]],
  },
  {
    "inner_product(a: Sequence, b: Sequence): any",
    options = SUM_OPTIONS,
    text = "The sum of `a[i] * b[i]` over all `i`. Integers are multiplied and added in 64 bits.",
    example = [[gp.range(3):inner_product(gp.range(4, 6)) --> 32]],
  },
  {
    "min(seq: Sequence): ...any",
    options = OPTIONS,
    text = [[
      The least element, or nil if the sequence is empty. If any element is NaN, so is the result. A zip's tuples
      are compared lexicographically.]],
    example = [[gp.vector("i64", { 5, 2, 8 }):min() --> 2]],
  },
  {
    "max(seq: Sequence): ...any",
    options = OPTIONS,
    text = "The greatest element, by the rules of `min`.",
    example = [[gp.vector("i64", { 5, 2, 8 }):max() --> 8]],
  },
  {
    "min_element(seq: Sequence): integer, ...any",
    options = OPTIONS,
    text = "The index and the value of the first least element, by the rules of `min`.",
    example = [[gp.vector("i64", { 5, 3, 3 }):min_element() --> 2  3]],
  },
  {
    "max_element(seq: Sequence): integer, ...any",
    options = OPTIONS,
    text = "The index and the value of the first greatest element, by the rules of `min`.",
    example = [[gp.vector("i64", { 5, 8, 8 }):max_element() --> 2  8]],
  },
  {
    "count(seq: Sequence, x: Operand|Operand[]): integer",
    options = OPTIONS,
    text = "How many elements equal `x`.",
    example = [[gp.vector("i64", { 5, 8, 8 }):count(8) --> 2]],
  },
  {
    "count_if(seq: Sequence, pred?: Operator|Sequence): integer",
    options = OPTIONS,
    text = "The number of elements for which `pred` is true.",
    example = [[gp.range(10):count_if(_1:gt(7)) --> 3]],
  },
  {
    "all_of(seq: Sequence, pred?: Operator|Sequence): boolean",
    options = OPTIONS,
    text = "Whether `pred` holds for every element.",
    example = [[gp.range(10):all_of(_1:gt(7)) --> false]],
  },
  {
    "any_of(seq: Sequence, pred?: Operator|Sequence): boolean",
    options = OPTIONS,
    text = "Whether `pred` holds for some element.",
    example = [[gp.range(10):any_of(_1:gt(7)) --> true]],
  },
  {
    "none_of(seq: Sequence, pred?: Operator|Sequence): boolean",
    options = OPTIONS,
    text = "Whether `pred` holds for no element.",
    example = [[gp.range(10):none_of(_1:gt(10)) --> true]],
  },
  {
    "find(seq: Sequence, x: Operand|Operand[]): integer?",
    options = OPTIONS,
    text = "The index of the first element that equals `x`, or nil.",
    example = [[gp.vector("i64", { 5, 8, 8 }):find(8) --> 2]],
  },
  {
    "find_if(seq: Sequence, pred?: Operator|Sequence): integer?",
    options = OPTIONS,
    text = "The index of the first element for which `pred` holds, or nil.",
    example = [[gp.vector("i64", { 5, 8, 8 }):find_if(_1:gt(9)) --> nil]],
  },
  {
    "equal(a: Sequence, b: Sequence): boolean",
    options = OPTIONS,
    text = "Whether two sequences have equal elements. They must have the same length.",
    example = [[gp.vector("i64", { 1, 2, 3 }):equal(gp.range(3)) --> true]],
  },
  {
    "mismatch(a: Sequence, b: Sequence): integer?",
    options = OPTIONS,
    text = "The first index at which two sequences differ, or nil. They must have the same length.",
    example = [[gp.vector("i64", { 1, 2, 4 }):mismatch(gp.range(3)) --> 3]],
  },
  {
    "is_sorted(seq: Sequence, comparison?: Operator): boolean",
    options = "reductions.out axis descending by max_iterations check float fast stream",
    text = "Whether the elements are already in the order that `sort` would give them, with the same arguments.",
    example = [[gp.vector("i64", { 5, 8, 8 }):is_sorted() --> true]],
  },
}
