---@type gpuprim.FamilyDescription
return {
  title = "Transforms",
  text = "These work element by element, in one pass.",
  {
    "transform(seq: Sequence, op: Operator): ...Sequence",
    options = "out max_iterations stream",
    text = "`op` of each element, in a new vector for each of its results.",
    example = [[gp.range(3):transform(_1 * _1) --> i64[3] on cpu {1, 4, 9}]],
  },
  {
    "cast(seq: Sequence, type: Type): Sequence",
    options = "out max_iterations stream",
    text = "The elements as another type, by the rules of `gp.op.u8` and its like.",
    example = [[gp.vector("f32", { 1.9, 300 }):cast("u8") --> u8[2] on cpu {1, 255}]],
  },
  {
    "fill(v: Sequence, value: Value|Value[]): Sequence",
    options = "stream",
    text = "Sets each element to `value`, which must fit the type, and returns `v`.",
    example = [[gp.vector("i64", 3):fill(7) --> i64[3] on cpu {7, 7, 7}]],
  },
  {
    "generate(v: Sequence, g: Operator): Sequence",
    options = "max_iterations stream",
    text = [[
      Sets `v[i]` to `g(i)`, cast, and returns `v`; a number is stored as by `fill`. If `g` is a C function or has
      no named parameters, it is instead called in Lua, without arguments, once an element and in order. So it
      may keep state, as `math.random` does.]],
    example = [[gp.vector("i64", 3):generate(_1 * _1) --> i64[3] on cpu {1, 4, 9}]],
  },
  {
    "generate_n(v: Sequence, n: integer, g: Operator): integer",
    options = "max_iterations stream",
    text = "As `generate`, for the first `n` elements. Returns `n + 1`.",
    example = [[
      v = gp.vector("i64", 3)
      v:generate_n(2, _1 * _1), v --> 3  i64[3] on cpu {1, 4, 0}]],
  },
  {
    "swap_ranges(a: Sequence, b: Sequence): integer",
    options = "stream",
    text = [[
      Swaps `a` with the first `#a` elements of `b`, casting if their types differ, and returns `#a + 1`. Partial
      overlap is an error.]],
    example = [[
      a, b = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 7, 8, 9 })
      a:swap_ranges(b), b --> 3  i64[3] on cpu {1, 2, 9}]],
  },
  {
    "replace_if(seq: Sequence, pred: Operator|Sequence, x: Value|Value[]): ...Sequence",
    options = "out max_iterations stream",
    text = "A copy with `x`, which must fit the type, wherever `pred` holds. `pred` may be a sequence of `bool`s.",
    example = [[gp.range(4):replace_if(_1:gt(2), 0) --> i64[4] on cpu {1, 2, 0, 0}]],
  },
  {
    "adjacent_difference(seq: Sequence, op?: Operator): ...Sequence",
    options = "out max_iterations stream",
    text = [[
      The first element, and then `op(seq[i], seq[i - 1])`. `op` is `"sub"` by default, and a named one applies
      to each part of a zip.]],
    example = [[
      v = gp.vector("i64", { 1, 4, 9 })
      v:adjacent_difference() --> i64[3] on cpu {1, 3, 5}]],
  },
}
