local OPTIONS = "reductions.out max_iterations stream"
local SUM_OPTIONS = "reductions.out init type max_iterations stream"
local FOLD_OPTIONS = "reductions.out init type assume_associative max_iterations stream"

---@type gpuprim.FamilyDescription
return {
  title = "Reductions",
  text = [[
    These wait for their result, and return it as Lua values. A `pred` must give `bool`s; without one, the
    sequence must hold them. Elements are equal by `==`, and an element of a zip is written as a list.]],
  {
    "reduce(seq: Sequence, op?: Operator): ...any",
    options = FOLD_OPTIONS,
    text = [[
      The fold of all elements in pairwise order, by an associative `op`, which is `"add"` by default. Of no
      elements it is `init`, else a named operator's identity, else nil.]],
    example = [[gp.range(5):reduce("mul") --> 120]],
  },
  {
    "transform_reduce(seq: Sequence, f: Operator, op?: Operator): ...any",
    options = FOLD_OPTIONS,
    text = "The `reduce` of `f` of each element, in one pass.",
    example = [[gp.range(3):transform_reduce(_1 * _1) --> 14]],
  },
  {
    "sum(seq: Sequence): ...any",
    options = SUM_OPTIONS,
    text = "The sum of each part. Integers are added in 64 bits.",
    example = [[gp.range(100):sum() --> 5050]],
  },
  {
    "inner_product(a: Sequence, b: Sequence): any",
    options = SUM_OPTIONS,
    text = "The sum of the products. Integers are multiplied and added in 64 bits.",
    example = [[gp.range(3):inner_product(gp.range(4, 6)) --> 32]],
  },
  {
    "min(seq: Sequence): ...any",
    options = OPTIONS,
    text = "The least element, or nil if there is none. A NaN wins, and zips compare lexicographically.",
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
    "count_if(seq: Sequence, pred?: Operator): integer",
    options = OPTIONS,
    text = "For how many elements `pred` holds.",
    example = [[gp.range(10):count_if(_1:gt(7)) --> 3]],
  },
  {
    "all_of(seq: Sequence, pred?: Operator): boolean",
    options = OPTIONS,
    text = "Whether `pred` holds for every element.",
    example = [[gp.range(10):all_of(_1:gt(7)) --> false]],
  },
  {
    "any_of(seq: Sequence, pred?: Operator): boolean",
    options = OPTIONS,
    text = "Whether `pred` holds for some element.",
    example = [[gp.range(10):any_of(_1:gt(7)) --> true]],
  },
  {
    "none_of(seq: Sequence, pred?: Operator): boolean",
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
    "find_if(seq: Sequence, pred?: Operator): integer?",
    options = OPTIONS,
    text = "The index of the first element for which `pred` holds, or nil.",
    example = [[gp.vector("i64", { 5, 8, 8 }):find_if(_1:gt(9)) --> nil]],
  },
  {
    "equal(a: Sequence, b: Sequence): boolean",
    options = OPTIONS,
    text = "Whether two sequences of one length have equal elements.",
    example = [[gp.vector("i64", { 1, 2, 3 }):equal(gp.range(3)) --> true]],
  },
  {
    "mismatch(a: Sequence, b: Sequence): integer?",
    options = OPTIONS,
    text = "The first index at which two sequences of one length differ, or nil.",
    example = [[gp.vector("i64", { 1, 2, 4 }):mismatch(gp.range(3)) --> 3]],
  },
  {
    "is_sorted(seq: Sequence): boolean",
    options = "reductions.out descending by max_iterations stream",
    text = "Whether a sort would move nothing.",
    example = [[gp.vector("i64", { 5, 8, 8 }):is_sorted() --> true]],
  },
}
