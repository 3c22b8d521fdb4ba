-- The reference on the means, spreads and quantiles. catalogue.lua explains the format.

local OPTIONS = "reductions.out axis max_iterations check float fast stream"

---@type gpuprim.FamilyDescription
return {
  title = "Statistics",
  text = [[
    These compute in `f64`, whatever the elements' type, and take a `bool` as 0 or 1. The result is NaN if there
    are no elements, or if one is a NaN. For a zip, `mean`, `variance` and `sd` give a result for each of its
    sequences. `median` and `quantile` leave their input as it is, and take much less time than a sort.

    With `axis`, they return a vector or shape with that axis gone. Each line gives the bits that it would give
    alone.]],
  {
    "mean(seq: Sequence): ...number",
    options = OPTIONS,
    text = "The sum of the elements, divided by their number. It is right even if the sum itself would overflow.",
    example = [[
      gp.range(4):mean() --> 2.5
      gp.range(6):reshape(2, 3):mean({ axis = 2 }) --> f64[2] on cpu {2, 5}]],
  },
  {
    "variance(seq: Sequence): ...number",
    options = "sample " .. OPTIONS,
    text = [[
      The mean of the squared deviations from the mean. The mean is found first, in a pass of its own, so a large
      offset in the data costs no accuracy.]],
    example = [[
      gp.range(4):variance() --> 1.25
      gp.vector({ 1, 3 }):variance({ sample = true }) --> 2.0]],
  },
  {
    "sd(seq: Sequence): ...number",
    options = "sample " .. OPTIONS,
    text = [[
      The standard deviation, which is the square root of the variance. It is right even where the variance itself
      is too large or too small for an `f64`.]],
    example = [[gp.vector({ 1, 5 }):sd() --> 2.0]],
  },
  {
    "median(seq: Sequence): number",
    options = OPTIONS,
    text = [[
      The middle element in sorted order. If there are two, it is their mean.]],
    example = [[gp.vector("i64", { 5, 8, 2, 6 }):median() --> 5.5]],
  },
  {
    "quantile(seq: Sequence, q: number): number",
    "quantile(seq: Sequence, q: number[]|Sequence): Sequence",
    options = "out axis max_iterations check float fast stream",
    text = [[
      The value that lies a fraction `q` of the way through the sorted elements: 0 gives the least, 0.5 the median
      and 1 the greatest. Between two elements it is interpolated linearly, as in NumPy.

      A list or sequence of fractions gives a vector, with a value for each. With `axis`, the result has a value for
      each line, and a list of fractions becomes its first axis.]],
    example = [[
      v = gp.vector("i64", { 40, 10, 20, 35 })
      v:quantile(0.25) --> 17.5
      v:quantile({ 0.25, 0.75 }) --> f64[2] on cpu {17.5, 36.25}]],
  },
}
