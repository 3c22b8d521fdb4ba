---@type gpuprim.FamilyDescription
return {
  title = "Views",
  text = [[
    A view holds no data. It is computed inside whichever kernel reads it, from what its vectors hold at that
    time.]],
  {
    "gp.range(n: integer): Sequence",
    "gp.range(first: number, last: number, step?: number): Sequence",
    options = "device",
    text = [[
      1 to `n`, or `first + k * step` as far as `last`. The type is `i64`, or `f64` if `first` or `step` is a
      float.]],
    example = [[gp.range(0, 1, 0.25) --> f64[5] view {0, 0.25, 0.5, 0.75, 1}]],
  },
  {
    "gp.constant(value: Operand, n: integer): Sequence",
    options = "device",
    text = "`n` times a Lua value, or a typed one.",
    example = [[gp.constant(gp.op.u8(7), 3) --> u8[3] view {7, 7, 7}]],
  },
  {
    "map(seq: Sequence, op: Operator): Sequence",
    has_async = false,
    text = "`op` of each element. A Lua function's upvalues are read now, and vectors' elements at each use.",
    example = [[gp.range(3):map(_1 * _1) --> i64[3] view {1, 4, 9}]],
  },
  {
    "gather(seq: Sequence, indices: Sequence): Sequence",
    has_async = false,
    text = "`seq[indices[i]]` for each `i`. An index outside `seq` is a fault.",
    example = [[
      prices = gp.vector("i64", { 10, 20, 30 })
      prices:gather(gp.vector("i64", { 3, 1 })) --> i64[2] view on cpu {30, 10}]],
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
      Tuples from sequences of one length, whose parts become an operator's arguments. Zips within it are
      flattened. It is writable if all its parts are.]],
    example = [[
      a, b = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 30, 40 })
      gp.zip(a, b):transform(_1 + _2) --> i64[2] on cpu {31, 42}]],
  },
  {
    "gp.discard: Sequence",
    text = "As a part of `out`, it drops that result.",
    example = [[
      odd = gp.vector("i64", 3)
      out = gp.zip(gp.discard, odd)
      gp.range(3):transform(gp.tuple(_1 // 2, _1 % 2), { out = out })
      odd --> i64[3] on cpu {1, 0, 1}]],
  },
}
