---@type gpuprim.FamilyDescription
return {
  title = "Grouping",
  text = "These send each element to a place, a bin or a segment. A named `op` applies to each part of a zip.",
  {
    "scatter(values: Sequence|Operand|Operand[], indices: Sequence, dst: Sequence): Sequence",
    options = "mask op unique assume_associative max_iterations stream",
    text = [=[
      Sets `dst[indices[i]]` to `values[i]`, cast, and returns `dst`; `values` may be a single element. Of equal
      indices the last wins. An index outside `dst` is a fault.]=],
    example = [[
      indices, dst = gp.vector("i64", { 3, 1 }), gp.vector("i64", 3)
      gp.range(8, 9):scatter(indices, dst) --> i64[3] on cpu {9, 0, 8}]],
  },
  {
    "histogram(seq: Sequence, bins: integer, lo: number, hi: number): Sequence",
    options = "out max_iterations stream",
    text = [[
      The `i64` counts of even bins over [lo, hi). Other elements and NaNs are not counted.

      An element's bin, from 0, is `floor((x - lo) * bins / (hi - lo))`: exactly so for integers with whole
      bounds within [-2^63, 2^63] or [0, 2^64]. Otherwise one within an `f64`'s rounding of an edge may count on
      either side, though on the same on every device.]],
    example = [[gp.range(7):histogram(2, 0, 10) --> i64[2] on cpu {4, 3}]],
  },
  {
    "reduce_segments(seq: Sequence, starts: Sequence, op?: Operator): ...Sequence",
    options = "out init type assume_associative max_iterations stream",
    text = [[
      For each start, the fold by `op`, which is `"add"` by default, from there to before the next start or to the
      end. `starts` must not fall, and lie in `1..#seq + 1`. An empty segment gives `init`, else a named
      operator's identity, and is otherwise a fault.]],
    example = [[
      starts = gp.vector("i64", { 1, 3, 3 })
      gp.range(5):reduce_segments(starts) --> i64[3] on cpu {3, 0, 12}]],
  },
}
