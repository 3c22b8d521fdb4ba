-- The reference on the sorts, top_k and shuffle. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Sorting",
  text = [[
    A sort puts the least element first, or with `descending` the greatest. It is stable: equal elements keep their
    order. NaNs come last in both directions, and count as equal to each other. -0 counts as equal to +0. A zip is
    sorted by its first part, then by its second, and so on.

    For another order, give a comparison, as for `table.sort`. It says whether its first element must come before its
    second. For a zip it gets the parts of one element and then those of the other, and with `by` it gets two keys.
    If it contradicts itself, the elements end in some order, and none is lost. Where `by` can express the order, that
    is faster.

    With `axis`, each row or column of a shape is sorted on its own, and the result has the same shape. With `starts`,
    each segment is.]],
  {
    "sort(v: Sequence, comparison?: Operator): Sequence",
    options = "descending by axis sorts.starts max_iterations check float fast stream",
    text = "Sorts in place, stably, and returns `v`.",
    example = [[
      gp.vector("i64", { 5, 8, 2 }):sort() --> i64[3] on cpu {2, 5, 8}
      v = gp.vector("i64", { 5, 8, 2, 1 })
      v:sort(function(a, b) return a > b end) --> i64[4] on cpu {8, 5, 2, 1}
      v:sort({ starts = { 1, 3 } }) --> i64[4] on cpu {5, 8, 1, 2}]],
  },
  {
    "sort_by_key(keys: Sequence, values: Sequence, comparison?: Operator): Sequence, Sequence",
    options = "descending by axis sorts.starts max_iterations check float fast stream",
    text = "Sorts both in place by the keys, and returns them.",
    example = [[
      keys, values = gp.vector("i64", { 8, 5 }), gp.vector("i64", { 1, 2 })
      keys:sort_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {2, 1}]],
  },
  {
    "sorted(seq: Sequence, comparison?: Operator): ...Sequence",
    options = "out descending by axis sorts.starts max_iterations check float fast stream",
    text = "The sorted elements, in a new vector.",
    example = [[
      gp.range(-2, 1):sorted({ by = "abs" }) --> i64[4] on cpu {0, -1, 1, -2}
      m = gp.vector("i64", { 5, 8, 2, 9, 1, 4 }):reshape(2, 3)
      m:sorted({ axis = 2 })[2] --> i64[3] on cpu {1, 4, 9}]],
  },
  {
    "argsort(seq: Sequence, comparison?: Operator): Sequence",
    options = "out descending by axis sorts.starts max_iterations check float fast stream",
    text = [[
      The `i64` indices that put the elements in order, so that `seq:gather(seq:argsort())` is sorted. That holds with
      `starts` too. With `axis`, they are indices within each line.]],
    example = [[gp.vector("i64", { 5, 8, 2 }):argsort() --> i64[3] on cpu {3, 1, 2}]],
  },
  {
    "top_k(seq: Sequence, k: integer): ...Sequence, Sequence",
    options = "out by least axis max_iterations check float fast stream",
    text = [[
      The `k` greatest elements, from the greatest down, and their `i64` indices. With `least`, it gives the `k`
      least, from the least up. A zip gives a vector for each of its parts, and then the indices.
      Unless `k` is a large share of `#seq`, this takes much less time than a sort.

      The elements are the first `k` that a stable sort would give. So of equal elements the first wins, a zip is
      compared part by part, and a NaN is chosen only if there are too few numbers. A `k` greater than `#seq` is an
      error. With `axis`, each line gives `k` elements, and the indices count along that line.]],
    example = [[
      v = gp.vector("i64", { 5, 8, 2, 8 })
      v:top_k(3) --> i64[3] on cpu {8, 8, 5}  i64[3] on cpu {2, 4, 1}
      v:top_k(1, { least = true }) --> i64[1] on cpu {2}  i64[1] on cpu {3}]],
  },
  {
    "shuffle(v: Sequence, seed: integer): Sequence",
    options = "max_iterations check float fast stream",
    text = "Permutes in place, and returns `v`. The order depends only on the seed and `#v`.",
    example = [[gp.range(5):clone():shuffle(1) --> i64[5] on cpu {3, 5, 1, 4, 2}]],
  },
}
