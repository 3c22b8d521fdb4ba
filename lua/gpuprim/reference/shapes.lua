-- The reference on shapes. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Shapes",
  text = [[
    A shape is a sequence with two to four axes, of which the last runs fastest. `m[y]` is a row, `m[y][x]` an element
    and `#m` the number of rows, inside and outside operators.

    Calls that work element by element keep the shape, and refuse two shapes that differ. All others see the flat
    elements.]],
  {
    "reshape(seq: Sequence, rows: integer, columns: integer): Sequence",
    "reshape(seq: Sequence, a: integer, b: integer, c: integer): Sequence",
    "reshape(seq: Sequence, a: integer, b: integer, c: integer, d: integer): Sequence",
    has_async = false,
    options = "border",
    text = "The same elements with a shape, whose lengths must multiply to their number. Nothing is copied.",
    example = [[
      m = gp.vector("i64", { 1, 2, 3, 4, 5, 6 }):reshape(2, 3)
      #m, m[2], m[2][1] --> 2  i64[3] on cpu {4, 5, 6}  4]],
  },
  {
    "gp.indices(rows: integer, columns: integer): Sequence",
    "gp.indices(a: integer, b: integer, c: integer): Sequence",
    "gp.indices(a: integer, b: integer, c: integer, d: integer): Sequence",
    options = "device",
    text = [[
      The shape whose elements are their own indices, as a zip of `i64`. So an operator gets `y` and `x`. A GPU works
      through it in tiles, in which neighbours along both axes lie close together.]],
    example = [[gp.indices(2, 3):transform(10 * _1 + _2)[2] --> i64[3] on cpu {21, 22, 23}]],
  },
  {
    "shape(seq: Sequence): ...integer",
    has_async = false,
    text = "The length along each axis. A plain sequence has one axis.",
    example = [[gp.indices(2, 3):shape() --> 2  3]],
  },
  {
    "flat(seq: Sequence): Sequence",
    has_async = false,
    text = "The same elements without their shape. Nothing is copied.",
    example = [[#gp.indices(2, 3):flat() --> 6]],
  },
  {
    "transposed(seq: Sequence, a?: integer, b?: integer): Sequence",
    has_async = false,
    text = [[
      A view with the axes `a` and `b` swapped, by default the last two. It can be written by `m[y][x] = value`, but
      cannot be `out`.]],
    example = [[gp.range(6):reshape(2, 3):transposed()[3] --> i64[2] view {3, 6}]],
  },
}
