-- The reference on the random generators. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Generators",
  text = [[
    A generator is an operator that turns an index into a random number. `v:generate(g)` fills a vector with those
    numbers, and `g(7)` is the seventh. Each argument may be a composition, such as `gp.op.at(seeds, 1)`.

    Give each generator its own seed, for example from `gp.random.split`. Generators that share a seed use the same
    random bits, so they are correlated.]],
  {
    "gp.random.uniform(seed: Operand, lo?: Operand, hi?: Operand): Composition",
    options = "generators.type",
    text = "A generator of floats in [lo, hi), by default [0, 1). The bounds are first rounded to the type.",
    example = [[gp.random.uniform(42)(1) --> 0.98771864175797]],
  },
  {
    "gp.random.normal(seed: Operand, mean?: Operand, sd?: Operand): Composition",
    options = "generators.type",
    text = "A generator of Gaussian floats, by default with mean 0 and standard deviation 1.",
    example = [[("%.2f"):format(gp.random.normal(42, 100, 15)(1)) --> 98.90]],
  },
  {
    "gp.random.integer(seed: Operand, lo: Operand, hi: Operand): Composition",
    text = "A generator of `i64` from `lo` to `hi`, both included.",
    example = [[
      die = gp.random.integer(42, 1, 6)
      gp.vector("u8", 5):generate(die) --> u8[5] on cpu {2, 4, 5, 6, 2}]],
  },
  {
    "gp.random.split(seed: Operand, k: Operand): Operand",
    text = [[
      Derives a new seed from `seed`, a different one for each `k`. Their random numbers are independent of each other,
      and of those from `seed` itself. A new seed can be split again.

      The result is an integer if both arguments are, and otherwise a composition. Inside a Lua function, `k` may
      come from the data.]],
    example = [[
      x = gp.random.uniform(gp.random.split(42, 1))
      y = gp.random.uniform(gp.random.split(42, 2))
      ("%.3f %.3f"):format(x(1), y(1)) --> 0.889 0.588]],
  },
}
