-- The reference on scatter, histogram and reduce_segments. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Grouping",
  text = [[
    These send each element to an index, a bin or a segment. For a zip, a named `op` applies to each sequence
    separately.]],
  {
    "scatter(values: Sequence|Operand|Operand[], indices: Sequence, dst: Sequence): Sequence",
    options = "mask op unique assume_associative max_iterations check float fast stream",
    text = [=[
      Sets each `dst[indices[i]]` to `values[i]`, cast to the type of `dst`, and returns `dst`. `values` may also
      be a single value for all the indices. If an index repeats, its last value is stored. An index outside `dst`
      is a fault.]=],
    example = [[
      indices, dst = gp.vector("i64", { 3, 1 }), gp.vector("i64", 3)
      gp.range(8, 9):scatter(indices, dst) --> i64[3] on cpu {9, 0, 8}]],
  },
  {
    "histogram(seq: Sequence, bins: integer, lo: number, hi: number): Sequence",
    options = "out max_iterations check float fast stream",
    text = [[
      Divides [lo, hi) into `bins` bins of equal width, and counts the elements in each, as `i64`. Elements
      outside that range and NaNs are not counted.

      Counting from 0, an element's bin is `floor((x - lo) * bins / (hi - lo))`. This is exact for integer
      elements, if the bounds are whole and within [-2^63, 2^63] or [0, 2^64]. Otherwise an element that is within
      an `f64`'s rounding error of an edge may fall on either side of it, but on the same side on every device.]],
    example = [[gp.range(7):histogram(2, 0, 10) --> i64[2] on cpu {4, 3}]],
  },
  {
    "reduce_segments(seq: Sequence, starts: Sequence, op?: Operator): ...Sequence",
    options = "out init type assume_associative max_iterations check float fast stream",
    text = [[
      Reduces each segment of `seq` by `op`, which is `"add"` by default. Segment k runs from index `starts[k]` to
      just before `starts[k + 1]`, and the last one to the end. `starts` must not decrease, and must lie in
      `1..#seq + 1`. An empty segment gives `init` if there is one, or else a named operator's identity. Without
      either, it is a fault.]],
    example = [[
      starts = gp.vector("i64", { 1, 3, 3 })
      gp.range(5):reduce_segments(starts) --> i64[3] on cpu {3, 0, 12}]],
  },
}
