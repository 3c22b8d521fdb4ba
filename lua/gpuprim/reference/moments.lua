-- The reference on mean, variance and sd. catalogue.lua explains the format.

local OPTIONS = "reductions.out axis max_iterations check float fast stream"

---@type gpuprim.FamilyDescription
return {
  title = "Statistics",
  text = [[
    These compute in `f64`, whatever the elements' type, and take a `bool` as 0 or 1. The result is NaN if there
    are no elements, or if one is a NaN. A zip gives a result for each of its sequences.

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
}
