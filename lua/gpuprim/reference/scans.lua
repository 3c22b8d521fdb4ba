-- The reference on the scans. catalogue.lua explains the format.

local OPTIONS =
  "out init type axis keys scans.starts reverse assume_associative max_iterations check float fast stream"

---@type gpuprim.FamilyDescription
return {
  title = "Scans",
  text = [[
    A scan gives running totals: each result combines all the elements up to that position by `op`, in pairwise
    order. `op` must be associative, but need not be commutative or have an identity. For a zip, a named
    operator applies to each part.

    One of the options `axis`, `keys` and `starts` can make the scan start again: in each line of a shape, or in each
    segment. With `axis` the result keeps the shape.]],
  {
    "inclusive_scan(seq: Sequence, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = [[
      Element `i` of the result combines elements 1 to `i` by `op`, which is `"add"` by default.]],
    example = [[
      gp.range(4):inclusive_scan() --> i64[4] on cpu {1, 3, 6, 10}
      keys = gp.vector("i64", { 7, 7, 8, 8 })
      gp.range(4):inclusive_scan({ keys = keys }) --> i64[4] on cpu {1, 3, 3, 7}
      gp.range(3):inclusive_scan({ starts = { 3 } }) --> i64[3] on cpu {1, 3, 3}]],
  },
  {
    "exclusive_scan(seq: Sequence, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = [[
      Element `i` of the result combines `init` and the elements before `i`. For a named operator, `init` is its
      identity by default. Any other operator requires `init`.]],
    example = [[gp.range(4):exclusive_scan() --> i64[4] on cpu {0, 1, 3, 6}]],
  },
  {
    "transform_inclusive_scan(seq: Sequence, f: Operator, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = "Applies `f` to each element, and gives the `inclusive_scan` of the results, in one pass.",
    example = [[gp.range(3):transform_inclusive_scan(_1 * _1) --> i64[3] on cpu {1, 5, 14}]],
  },
  {
    "transform_exclusive_scan(seq: Sequence, f: Operator, op?: Operator): ...Sequence",
    options = OPTIONS,
    text = "Applies `f` to each element, and gives the `exclusive_scan` of the results, in one pass.",
    example = [[gp.range(3):transform_exclusive_scan(_1 * _1) --> i64[3] on cpu {0, 1, 5}]],
  },
}
