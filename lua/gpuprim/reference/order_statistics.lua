-- The reference on top_k, median and quantile. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "The greatest few, and quantiles",
  text = [[
    These find a few positions of the sorted order, in much less time than a sort takes. They leave their input
    as it is. Where a sort is the faster way, for many short lines or a long list of quantiles, they use one.]],
  {
    "top_k(seq: Sequence, k: integer): ...Sequence, Sequence",
    options = "out by least axis max_iterations check float fast stream",
    text = [[
      The `k` greatest elements, from the greatest down, and their `i64` indices. With `least`, it gives the `k`
      least, from the least up. A zip gives a vector for each of its parts, and then the indices.

      The elements are the first `k` that a stable sort would give. So of equal elements the first wins, a zip is
      compared part by part, and a NaN is chosen only if there are too few numbers. A `k` greater than `#seq` is an
      error. With `axis`, each line gives `k` elements, and the indices count along that line.]],
    example = [[
      v = gp.vector("i64", { 5, 8, 2, 8 })
      v:top_k(3) --> i64[3] on cpu {8, 8, 5}  i64[3] on cpu {2, 4, 1}
      v:top_k(1, { least = true }) --> i64[1] on cpu {2}  i64[1] on cpu {3}]],
  },
  {
    "median(seq: Sequence): number",
    options = "reductions.out axis max_iterations check float fast stream",
    text = [[
      The middle element in sorted order. If there are two, it is their mean. The result is an `f64`, whatever the
      elements' type. It is NaN if `seq` is empty or has a NaN.

      With `axis`, the result is a vector or shape with the median of each line.]],
    example = [[gp.vector("i64", { 5, 8, 2, 6 }):median() --> 5.5]],
  },
  {
    "quantile(seq: Sequence, q: number): number",
    "quantile(seq: Sequence, q: number[]|Sequence): Sequence",
    options = "out axis max_iterations check float fast stream",
    text = [[
      The value that lies a fraction `q` of the way through the sorted elements: 0 gives the least, 0.5 the median
      and 1 the greatest. Between two elements it is interpolated linearly, as in NumPy. The result is an `f64`. It
      is NaN if `seq` is empty or has a NaN.

      A list or sequence of fractions gives a vector, with a value for each. With `axis`, the result has a value for
      each line, and a list of fractions becomes its first axis.]],
    example = [[
      v = gp.vector("i64", { 40, 10, 20, 35 })
      v:quantile(0.25) --> 17.5
      v:quantile({ 0.25, 0.75 }) --> f64[2] on cpu {17.5, 36.25}]],
  },
}
