local OPTIONS = "out descending max_iterations stream"
local SET_OPTIONS = "compaction.out count descending max_iterations stream"

---@type gpuprim.FamilyDescription
return {
  title = "Searching",
  text = [[
    These take input in the order of a sort. Searches do not check that, but give the same answer on every device
    if it is wrong. In a merge or a set operation, unsorted input is a fault.

    Set operations count repeats as those of C++ do, and deliver their result as a compaction does.]],
  {
    "lower_bound(sorted: Sequence, needles: Sequence|Value|Value[]): any",
    options = OPTIONS,
    text = [[
      For each needle, the first index whose element does not precede it, or else `#sorted + 1`. A single needle
      gives a Lua value, and a sequence of them a vector.]],
    example = [[gp.vector("i64", { 2, 5, 5, 8 }):lower_bound(5) --> 2]],
  },
  {
    "upper_bound(sorted: Sequence, needles: Sequence|Value|Value[]): any",
    options = OPTIONS,
    text = "As `lower_bound`, for the first element that follows the needle.",
    example = [[gp.vector("i64", { 2, 5, 5, 8 }):upper_bound(5) --> 4]],
  },
  {
    "binary_search(sorted: Sequence, needles: Sequence|Value|Value[]): any",
    options = OPTIONS,
    text = "As `lower_bound`, but tells whether an element ties with the needle.",
    example = [[
      sorted = gp.vector("i64", { 2, 5, 5, 8 })
      sorted:binary_search(gp.range(4, 5)) --> bool[2] on cpu {false, true}]],
  },
  {
    "merge(a: Sequence, b: Sequence): ...Sequence",
    options = OPTIONS,
    text = "All elements in order, in their common type. Of equal ones, those of `a` come first.",
    example = [[gp.range(1, 3):merge(gp.range(2, 3)) --> i64[5] on cpu {1, 2, 2, 3, 3}]],
  },
  {
    "merge_by_key(keys1: Sequence, keys2: Sequence, values1: Sequence, values2: Sequence): Sequence, ...Sequence",
    options = OPTIONS,
    text = "The merged keys, and the values in the same order.",
    example = [[
      a, b = gp.vector("i64", { 1, 3 }), gp.vector("i64", { 2 })
      keys, values = gp.merge_by_key(a, b, gp.range(2), gp.range(9, 9))
      values --> i64[3] on cpu {1, 9, 2}]],
  },
  {
    "set_union(a: Sequence, b: Sequence): ...Sequence",
    options = SET_OPTIONS,
    text = "The elements of either, each as often as in the one that has more of it.",
    example = [[gp.range(1, 3):set_union(gp.range(3, 4)) --> i64[4] on cpu {1, 2, 3, 4}]],
  },
  {
    "set_intersection(a: Sequence, b: Sequence): ...Sequence",
    options = SET_OPTIONS,
    text = "The elements of both, each as often as in the one that has fewer of it.",
    example = [[gp.range(1, 3):set_intersection(gp.range(3, 4)) --> i64[1] on cpu {3}]],
  },
  {
    "set_difference(a: Sequence, b: Sequence): ...Sequence",
    options = SET_OPTIONS,
    text = "What is left of `a` once each element of `b` has removed one equal.",
    example = [[gp.range(1, 3):set_difference(gp.range(3, 4)) --> i64[2] on cpu {1, 2}]],
  },
  {
    "set_symmetric_difference(a: Sequence, b: Sequence): ...Sequence",
    options = SET_OPTIONS,
    text = "The two differences, merged.",
    example = [[
      a, b = gp.range(1, 3), gp.range(3, 4)
      a:set_symmetric_difference(b) --> i64[3] on cpu {1, 2, 4}]],
  },
}
