-- The reference on the sorts and shuffle. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Sorting",
  text = [[
    Sorts are stable, whether ascending or descending. NaNs come last in both directions, and count as equal to
    each other. -0 counts as equal to +0. A zip sorts lexicographically.]],
  {
    "sort(v: Sequence): Sequence",
    options = "descending by max_iterations check float fast stream",
    text = "Sorts in place, stably, and returns `v`.",
    example = [[gp.vector("i64", { 5, 8, 2 }):sort() --> i64[3] on cpu {2, 5, 8}]],
  },
  {
    "sort_by_key(keys: Sequence, values: Sequence): Sequence, Sequence",
    options = "descending by max_iterations check float fast stream",
    text = "Sorts both in place by the keys, and returns them.",
    example = [[
      keys, values = gp.vector("i64", { 8, 5 }), gp.vector("i64", { 1, 2 })
      keys:sort_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {2, 1}]],
  },
  {
    "sorted(seq: Sequence): ...Sequence",
    options = "out descending by max_iterations check float fast stream",
    text = "The sorted elements, in a new vector.",
    example = [[gp.range(-2, 1):sorted({ by = "abs" }) --> i64[4] on cpu {0, -1, 1, -2}]],
  },
  {
    "argsort(seq: Sequence): Sequence",
    options = "out descending by max_iterations check float fast stream",
    text = "The `i64` indices that put the elements in order, so that `seq:gather(seq:argsort())` is sorted.",
    example = [[gp.vector("i64", { 5, 8, 2 }):argsort() --> i64[3] on cpu {3, 1, 2}]],
  },
  {
    "shuffle(v: Sequence, seed: integer): Sequence",
    options = "max_iterations check float fast stream",
    text = "Permutes in place, and returns `v`. The order depends only on the seed and `#v`.",
    example = [[gp.range(5):clone():shuffle(1) --> i64[5] on cpu {3, 5, 1, 4, 2}]],
  },
}
