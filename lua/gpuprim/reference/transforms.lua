-- The reference on the algorithms that work element by element. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Transforms",
  text = "These work element by element, in one pass.",
  {
    "transform(seq: Sequence, op: Operator): ...Sequence",
    options = "out max_iterations check float fast stream",
    text = "Applies `op` to each element, and returns a new vector for each of its results.",
    example = [[gp.range(3):transform(_1 * _1) --> i64[3] on cpu {1, 4, 9}]],
  },
  {
    "cast(seq: Sequence, type: Type): Sequence",
    options = "out max_iterations check float fast stream",
    text = "The elements converted to another type, by the rules of the casts such as `gp.op.u8`.",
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
    options = "max_iterations check float fast stream",
    text = [[
      Sets each `v[i]` to `g(i)`, cast to the type of `v`, and returns `v`. If `g` is a number, this is `fill`.

      A C function, or a Lua function without named parameters, is not compiled. It is called in Lua without
      arguments, once for each element and in order, so it may keep state, as `math.random` does.]],
    example = [[gp.vector("i64", 3):generate(_1 * _1) --> i64[3] on cpu {1, 4, 9}]],
  },
  {
    "generate_n(v: Sequence, n: integer, g: Operator): integer",
    options = "max_iterations check float fast stream",
    text = "Like `generate`, but only for the first `n` elements. Returns `n + 1`.",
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
    options = "out max_iterations check float fast stream",
    text = [[
      A copy in which `x` replaces each element for which `pred` is true. `x` must fit the type. `pred` may also
      be a sequence of `bool`s that says which elements to replace.]],
    example = [[gp.range(4):replace_if(_1:gt(2), 0) --> i64[4] on cpu {1, 2, 0, 0}]],
  },
  {
    "adjacent_difference(seq: Sequence, op?: Operator): ...Sequence",
    options = "out max_iterations check float fast stream",
    text = [[
      The first element, followed by `op(seq[i], seq[i - 1])` for each later one. `op` is `"sub"` by default. For
      a zip, a named operator applies to each sequence separately.]],
    example = [[
      v = gp.vector("i64", { 1, 4, 9 })
      v:adjacent_difference() --> i64[3] on cpu {1, 3, 5}]],
  },
}
