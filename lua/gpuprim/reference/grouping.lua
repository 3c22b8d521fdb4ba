-- The reference on scatter, bincount, histogram and reduce_segments. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Grouping",
  text = [[
    These send each element to an index, a bin or a segment. For a zip, a named `op` applies to each sequence
    separately.]],
  {
    "scatter(values: Sequence|Operand|Operand[], indices: Sequence|integer[], dst: Sequence): Sequence",
    options = "mask op unique assume_associative max_iterations check float fast stream",
    text = [=[
      Sets each `dst[indices[i]]` to `values[i]`, cast to the type of `dst`, and returns `dst`. `values` may also
      be a Lua list, or a single value for all the indices. For a zip, a list is such a single value. If an index
      repeats, its last value is stored. An index outside `dst` is a fault.]=],
    example = [[
      dst = gp.vector("i64", 3)
      gp.range(8, 9):scatter({ 3, 1 }, dst) --> i64[3] on cpu {9, 0, 8}]],
  },
  {
    "bincount(indices: Sequence|integer[], n: integer): Sequence",
    options = "out weights max_iterations check float fast stream",
    text = [[
      Counts how often each of the integers 1 to `n` occurs, as `i64`. With `weights`, it gives the sum of the
      weights in each group instead. An index outside `1..n` is a fault.]],
    example = [[
      gp.bincount({ 3, 1, 3 }, 3) --> i64[3] on cpu {1, 0, 2}
      gp.bincount({ 3, 1, 3 }, 3, { weights = { 0.5, 2, 4 } }) --> f64[3] on cpu {2, 0, 4.5}]],
  },
  {
    "histogram(seq: Sequence, bins: integer|Sequence|number[]): Sequence, Sequence",
    "histogram(seq: Sequence, bins: integer, lo: number, hi: number): Sequence",
    options = "out weights max_iterations check float fast stream",
    text = [[
      Counts the elements in each bin, as `i64`, and returns the counts and the edges. Bin k holds the elements from
      `edges[k]` to just below `edges[k + 1]`, and the last bin also holds its upper edge. NaNs, and elements outside
      the edges, are not counted. `out` takes the counts.

      If `bins` is a number, that many bins of equal width reach from the least finite element to the greatest, and
      the edges are `f64`. A range that is too narrow for distinct edges is widened, by 0.5 on either side for a single
      value. Otherwise `bins` is the edges themselves. If they fall, or one is a NaN, that is a fault.

      With `lo` and `hi`, the bins divide [lo, hi), which leaves `hi` out, and only the counts are returned.
      Counting from 0, an element's bin is then `floor((x - lo) * bins / (hi - lo))`. This is exact for integer
      elements, if the bounds are whole and within [-2^63, 2^63] or [0, 2^64]. Otherwise an element that is within
      an `f64`'s rounding error of an edge may fall on either side of it, but on the same side on every device.]],
    example = [[
      counts, edges = gp.range(7):histogram(2)
      counts --> i64[2] on cpu {3, 4}
      edges --> f64[3] on cpu {1, 4, 7}
      (gp.range(7):histogram({ 0, 2, 10 })) --> i64[2] on cpu {1, 6}
      gp.range(7):histogram(2, 0, 10) --> i64[2] on cpu {4, 3}]],
  },
  {
    "reduce_segments(seq: Sequence, starts: Sequence|integer[], op?: Operator): ...Sequence",
    options = "out init type assume_associative max_iterations check float fast stream",
    text = [[
      Reduces each segment of `seq` by `op`, which is `"add"` by default. Segment k runs from index `starts[k]` to
      just before `starts[k + 1]`, and the last one to the end. `starts` must not decrease, and must lie in
      `1..#seq + 1`. An empty segment gives `init` if there is one, or else a named operator's identity. Without
      either, it is a fault.]],
    example = [[
      gp.range(5):reduce_segments({ 1, 3, 3 }) --> i64[3] on cpu {3, 0, 12}]],
  },
}
