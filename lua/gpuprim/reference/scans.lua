local OPTIONS = "out init type keys reverse assume_associative max_iterations stream"

---@type gpuprim.FamilyDescription
return {
  title = "Scans",
  text = [[
    A scan gives the fold of each prefix, in pairwise order. Its `op` must be
    associative, but need not commute or have an identity.]],
  {
    "inclusive_scan(seq: Sequence, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = 'Element `i` is the fold of elements 1 to `i` by `op`, which is `"add"` by default.',
    example = [[
      gp.range(4):inclusive_scan() --> i64[4] on cpu {1, 3, 6, 10}
      keys = gp.vector("i64", { 7, 7, 8, 8 })
      gp.range(4):inclusive_scan({ keys = keys }) --> i64[4] on cpu {1, 3, 3, 7}]],
  },
  {
    "exclusive_scan(seq: Sequence, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = [[
      Element `i` is the fold of `init` and the elements before `i`. `init` is by default a named operator's
      identity, and is required otherwise.]],
    example = [[gp.range(4):exclusive_scan() --> i64[4] on cpu {0, 1, 3, 6}]],
  },
  {
    "transform_inclusive_scan(seq: Sequence, f: Operator, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = "The `inclusive_scan` of `f` of each element, in one pass.",
    example = [[gp.range(3):transform_inclusive_scan(_1 * _1) --> i64[3] on cpu {1, 5, 14}]],
  },
  {
    "transform_exclusive_scan(seq: Sequence, f: Operator, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = "The `exclusive_scan` of `f` of each element, in one pass.",
    example = [[gp.range(3):transform_exclusive_scan(_1 * _1) --> i64[3] on cpu {0, 1, 5}]],
  },
}
