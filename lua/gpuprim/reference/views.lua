-- The reference on views: ranges, constants, maps, gathers and zips. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Views",
  text = [[
    A view holds no data. Its elements are computed inside the kernel that reads them, from what the view's
    vectors hold at that time.]],
  {
    "gp.range(n: integer): Sequence",
    "gp.range(first: number, last: number, step?: number): Sequence",
    options = "device",
    text = [[
      The numbers 1 to `n`, or those `first + k * step`, for k = 0, 1, ..., that do not pass `last`. The type is
      `i64`, or `f64` if `first` or `step` is a float. Rounding counts: `gp.range(0, 0.3, 0.1)` ends at 0.2,
      because `3 * 0.1 > 0.3`.]],
    example = [[gp.range(0, 1, 0.25) --> f64[5] view {0, 0.25, 0.5, 0.75, 1}]],
  },
  {
    "gp.linspace(first: number, last: number, n: integer): Sequence",
    options = "device",
    text = [[
      `n` evenly spaced numbers of type `f64`, from exactly `first` to exactly `last`. If `n` is 1, that one is
      `first`.]],
    example = [[gp.linspace(0, 0.3, 4) --> f64[4] view {0, 0.1, 0.2, 0.3}]],
  },
  {
    "gp.constant(value: Operand, n: integer): Sequence",
    options = "device",
    text = "`n` copies of a Lua value, or of a typed constant such as `gp.op.u8(7)`.",
    example = [[gp.constant(gp.op.u8(7), 3) --> u8[3] view {7, 7, 7}]],
  },
  {
    "map(seq: Sequence, op: Operator): Sequence",
    has_async = false,
    text = [[
      A view of `op` applied to each element. A Lua function's upvalues are read now, but the elements of vectors
      are read each time that the view is used.]],
    example = [[gp.range(3):map(_1 * _1) --> i64[3] view {1, 4, 9}]],
  },
  {
    "gather(seq: Sequence, indices: Sequence|integer[]): Sequence",
    has_async = false,
    text = [=[
      A view of `seq[indices[i]]` for each `i`. An index outside `seq` is a fault. `seq[indices]` computes the same
      elements at once, unless `seq` has a shape: `gather` counts its flat elements, and not its rows.]=],
    example = [[
      prices = gp.vector("i64", { 10, 20, 30 })
      prices:gather({ 3, 1 }) --> i64[2] view on cpu {30, 10}]],
  },
  {
    "reversed(seq: Sequence): Sequence",
    has_async = false,
    text = "The elements from last to first. It is writable if `seq` is.",
    example = [[gp.range(3):reversed() --> i64[3] view {3, 2, 1}]],
  },
  {
    "strided(seq: Sequence, step: integer): Sequence",
    has_async = false,
    text = "Elements 1, `1 + step` and so on. It is writable if `seq` is.",
    example = [[gp.range(7):strided(3) --> i64[3] view {1, 4, 7}]],
  },
  {
    "zip(seq: Sequence, ...: Sequence): Sequence",
    has_async = false,
    text = [[
      Joins sequences of the same length into a sequence of tuples. An operator gets one argument from each of
      these sequences, which are called the zip's parts. A zip inside a zip is flattened. A zip is writable if all
      its parts are.]],
    example = [[
      a, b = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 30, 40 })
      gp.zip(a, b):transform(_1 + _2) --> i64[2] on cpu {31, 42}]],
  },
  {
    "gp.discard: Sequence",
    text = "Put it in the zip that is given as `out`, and the result in that position is not stored.",
    example = [[
      odd = gp.vector("i64", 3)
      out = gp.zip(gp.discard, odd)
      gp.range(3):transform(gp.tuple(_1:idiv(2), _1 % 2), { out = out })
      odd --> i64[3] on cpu {1, 0, 1}]],
  },
}
