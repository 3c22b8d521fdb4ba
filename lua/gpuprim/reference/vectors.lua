---@type gpuprim.FamilyDescription
return {
  title = "Vectors",
  text = [[
    A vector holds elements of one type on one device. It has `#v`, `v[i]`, `v[i] = x`, `ipairs` and `pairs`; a
    read outside `1..#v` is nil, and a write there an error. Lua's arithmetic and bitwise operators work element
    by element, at once, into a new vector.

    A Lua value must fit the type that it is stored in. Any number fits a float type, rounded. An integer type
    takes whole numbers in its range, and `u64` any Lua integer by its bits, which is also how it reads. `bool`
    takes only booleans.]],
  {
    "gp.vector(type: Type, n: integer, value?: Value|Uninitialized): Sequence",
    "gp.vector(type: Type, elements: Value[]): Sequence",
    has_async = true,
    options = "device stream",
    text = "A new vector of `n` copies of `value`, by default zeros, or of the elements of a Lua list.",
    example = [[
      gp.vector("f32", 3, 0.5) --> f32[3] on cpu {0.5, 0.5, 0.5}
      gp.vector("u8", { 3, 1 }) --> u8[2] on cpu {3, 1}]],
  },
  {
    "gp.uninitialized: Uninitialized",
    text = "As the value for `vector` or `resize`, it has the new elements allocated and not written.",
    example = [[#gp.vector("f64", 1e3, gp.uninitialized) --> 1000]],
  },
  {
    "gp.frombytes(type: Type, bytes: string): Sequence",
    has_async = true,
    options = "device stream",
    text = "A new vector from a string in native byte order. As a `bool`, any byte but 0 is true.",
    example = [[gp.frombytes("u8", "Lua") --> u8[3] on cpu {76, 117, 97}]],
  },
  {
    "tobytes(seq: Sequence): ...string",
    options = "stream",
    text = "The elements as a string, in native byte order.",
    example = [[gp.vector("u8", { 76, 117, 97 }):tobytes() --> Lua]],
  },
  {
    "totable(seq: Sequence): ...any[]",
    options = "stream",
    text = "The elements in a new Lua list.",
    example = [[table.concat(gp.range(3):totable(), "-") --> 1-2-3]],
  },
  {
    "clone(seq: Sequence): ...Sequence",
    options = "stream",
    text = "A new vector with the same elements. This is how a view is stored.",
    example = [[gp.range(3):clone() --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    "to(seq: Sequence, device: Device): ...Sequence",
    options = "stream",
    text = "A copy on the device of that name.",
    example = [[gp.range(3):to("cpu"):device() --> cpu]],
  },
  {
    "copy(src: Sequence|Value[], dst: Sequence|table): any",
    options = "stream",
    text = [[
      Copies between sequences of one length, across types and devices, and returns `dst`. Either may be a Lua
      list if the other is not a zip.]],
    example = [[gp.copy({ 1, 2 }, gp.vector("f32", 2)) --> f32[2] on cpu {1, 2}]],
  },
  {
    ":slice(v: Sequence, i: integer, j?: integer): Sequence",
    text = [[
      A window on elements `i` to `j`, by default to the end, which is writable if `v` is. Negative indices count
      from the end, and `j = i - 1` is empty. It keeps its vector alive and follows it through `resize`, but
      raises while it does not fit and once the vector is freed.]],
    example = [[
      v = gp.vector("i64", { 1, 2, 3, 4 })
      v:slice(-2):fill(0)
      v --> i64[4] on cpu {1, 2, 0, 0}]],
  },
  {
    ":type(v: Sequence): ...Type",
    text = "The type of the elements.",
    example = [[gp.zip(gp.vector("u8", 2), gp.range(2)):type() --> u8  i64]],
  },
  {
    ":device(v: Sequence): Device",
    text = "The name of the device that it is on.",
    example = [[gp.vector("u8", 2, { device = "cpu" }):device() --> cpu]],
  },
  {
    ":resize(v: Sequence, n: integer, value?: Value|Uninitialized): Sequence",
    options = "stream",
    text = [[
      Changes a vector's length, keeps its front, and returns it. New elements get `value`: by default zero, or
      nothing if the vector was made uninitialized.]],
    example = [[gp.vector("i64", { 1, 2 }):resize(4, 9) --> i64[4] on cpu {1, 2, 9, 9}]],
  },
  {
    ":append(v: Sequence, value: Value|Value[]|Sequence): Sequence",
    options = "stream",
    text = "Adds a value, a Lua list or a sequence at a vector's end, and returns it. Growth is amortised.",
    example = [[gp.vector("i64", 0):append(1):append({ 2, 3 }) --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    ":reserve(v: Sequence, n: integer): Sequence",
    options = "stream",
    text = "Makes room for `n` elements in a vector, and returns it.",
    example = [[gp.vector("u8", 2):reserve(100):capacity() --> 100]],
  },
  {
    ":capacity(v: Sequence): integer",
    text = "How many elements a vector has room for.",
    example = [[gp.vector("u8", 8):resize(2):capacity() --> 8]],
  },
  {
    ":shrink_to_fit(v: Sequence): Sequence",
    options = "stream",
    text = "Gives up a vector's room beyond its length, and returns it.",
    example = [[gp.vector("u8", 8):resize(2):shrink_to_fit():capacity() --> 2]],
  },
  {
    ":free(v: Sequence)",
    text = [[
      Releases a vector now, as `local v <close>` does at the end of its block. Twice is harmless, and later use
      is an error. On a slice or view it ends only that.]],
    example = [[
      v = gp.vector("u8", 1e6)
      v:free()
      v --> gpuprim.vector (the vector was freed)]],
  },
}
