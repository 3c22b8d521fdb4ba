-- The reference on binary searches, merges and set operations. catalogue.lua explains the format.

local OPTIONS = "out descending max_iterations check float fast stream"
local SET_OPTIONS = "compaction.out count descending max_iterations check float fast stream"
local COMPARISON_AND_RESULTS = "comparison?: Operator): Sequence, ...Sequence"

---@type gpuprim.FamilyDescription
return {
  title = "Searching",
  text = [[
    The input must be sorted, as `sort` would leave it. Searches do not check that, but even on unsorted input
    they give the same answer on every device. In a merge or a set operation, unsorted input is a fault.

    If you sorted by a comparison, pass the same one here. It says whether its first element comes before its
    second, and for a zip it gets the left tuple and then the right. Two elements count as equal if neither comes
    before the other. If a comparison contradicts itself, a merge gives its elements in some order or is a fault.

    An integer and a float are compared exactly, as in Lua, here and in `count`, `find`, `equal` and `mismatch`.
    But a Lua float is first rounded to `f32` if the sequence has that type, so 0.1 finds what was stored as 0.1.

    The result of a merge or a set operation has the common type of the inputs. If that is a float that would
    round one of the result's integers, the result is `f64`, or else of the integers' type, and if neither holds
    every element the call raises. It waits for the device to find that out. In `gp.async` and in a recording it
    cannot, so there such an integer is a fault. With `out`, only one that `f64` would round is.

    Set operations treat repeated elements as those of C++ do. They take `out` and `count` as the compactions do.]],
  {
    "lower_bound(sorted: Sequence, needles: Sequence|Value|Value[], comparison?: Operator): any",
    options = OPTIONS,
    text = [[
      For each needle (a value to look for), the index of the first element that does not sort before it, or
      `#sorted + 1` if there is none. A single needle gives a Lua value, and a list or sequence of needles gives a
      vector. If `sorted` is a zip, a list is one needle, with a value for each part.]],
    example = [[
      sorted = gp.vector("i64", { 2, 5, 5, 8 })
      sorted:lower_bound(5) --> 2
      sorted:lower_bound({ 5, 9 }) --> i64[2] on cpu {2, 5}]],
  },
  {
    "upper_bound(sorted: Sequence, needles: Sequence|Value|Value[], comparison?: Operator): any",
    options = OPTIONS,
    text = "Like `lower_bound`, but finds the first element that sorts after the needle.",
    example = [[gp.vector("i64", { 2, 5, 5, 8 }):upper_bound(5) --> 4]],
  },
  {
    "binary_search(sorted: Sequence, needles: Sequence|Value|Value[], comparison?: Operator): any",
    options = OPTIONS,
    text = "Like `lower_bound`, but tells whether any element sorts as equal to the needle.",
    example = [[
      sorted = gp.vector("i64", { 2, 5, 5, 8 })
      sorted:binary_search(gp.range(4, 5)) --> bool[2] on cpu {false, true}]],
  },
  {
    "merge(a: Sequence, b: Sequence, comparison?: Operator): ...Sequence",
    options = OPTIONS,
    text = "The elements of both, in order. Among equal ones, those of `a` come first.",
    example = [[
      gp.range(1, 3):merge(gp.range(2, 3)) --> i64[5] on cpu {1, 2, 2, 3, 3}
      function is_nearer(a, b) return math.abs(a) < math.abs(b) end
      a, b = gp.vector({ 1, -4 }), gp.vector({ -2, 3 })
      a:merge(b, is_nearer) --> i64[4] on cpu {1, -2, 3, -4}]],
  },
  {
    "merge_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2: Sequence, "
      .. COMPARISON_AND_RESULTS,
    options = OPTIONS,
    text = "The merged keys, and the values in the same order.",
    example = [[
      a, b = gp.vector("i64", { 1, 3 }), gp.vector("i64", { 2 })
      keys, values = gp.merge_by_key(a, b, gp.range(2), gp.range(9, 9))
      values --> i64[3] on cpu {1, 9, 2}]],
  },
  {
    "set_union(a: Sequence, b: Sequence, comparison?: Operator): ...Sequence",
    options = SET_OPTIONS,
    text = [[
      The elements that are in `a` or `b`. One that is m times in `a` and n times in `b` appears max(m, n) times.]],
    example = [[gp.range(1, 3):set_union(gp.range(3, 4)) --> i64[4] on cpu {1, 2, 3, 4}]],
  },
  {
    "set_intersection(a: Sequence, b: Sequence, comparison?: Operator): ...Sequence",
    options = SET_OPTIONS,
    text = "The elements that are in both. One that is m times in `a` and n times in `b` appears min(m, n) times.",
    example = [[gp.range(1, 3):set_intersection(gp.range(3, 4)) --> i64[1] on cpu {3}]],
  },
  {
    "set_difference(a: Sequence, b: Sequence, comparison?: Operator): ...Sequence",
    options = SET_OPTIONS,
    text = "What is left of `a` after each element of `b` has removed one element that is equal to it.",
    example = [[gp.range(1, 3):set_difference(gp.range(3, 4)) --> i64[2] on cpu {1, 2}]],
  },
  {
    "set_symmetric_difference(a: Sequence, b: Sequence, comparison?: Operator): ...Sequence",
    options = SET_OPTIONS,
    text = "The merge of `a:set_difference(b)` and `b:set_difference(a)`.",
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      a:set_symmetric_difference(b) --> i64[3] on cpu {1, 2, 4}]],
  },
  {
    "set_union_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2: Sequence, "
      .. COMPARISON_AND_RESULTS,
    options = SET_OPTIONS,
    text = [[
      The `set_union` of the keys, and the value of each. A key that is in both inputs has its value from `values1`.]],
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      keys, values = a:set_union_by_key(b, a * 10, b * 100)
      values --> i64[4] on cpu {10, 20, 30, 400}]],
  },
  {
    "set_intersection_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2?: Sequence, "
      .. COMPARISON_AND_RESULTS,
    options = SET_OPTIONS,
    text = [[
      The `set_intersection` of the keys, and the value of each. The values all come from `values1`, so you may
      leave out `values2`.]],
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      keys, values = a:set_intersection_by_key(b, a * 10)
      values --> i64[1] on cpu {30}]],
  },
  {
    "set_difference_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2?: Sequence, "
      .. COMPARISON_AND_RESULTS,
    options = SET_OPTIONS,
    text = [[
      The `set_difference` of the keys, and the value of each. The values all come from `values1`, so you may
      leave out `values2`.]],
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      keys, values = a:set_difference_by_key(b, a * 10)
      values --> i64[2] on cpu {10, 20}]],
  },
  {
    "set_symmetric_difference_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2: Sequence, "
      .. COMPARISON_AND_RESULTS,
    options = SET_OPTIONS,
    text = [[
      The `set_symmetric_difference` of the keys, and the value of each.]],
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      keys, values = a:set_symmetric_difference_by_key(b, a * 10, b * 100)
      values --> i64[3] on cpu {10, 20, 400}]],
  },
}
