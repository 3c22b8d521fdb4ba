-- The reference on making, reading, copying and resizing vectors. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Vectors",
  text = [[
    A vector holds elements of one type on one device. It supports `#v`, `v[i]` and `v[i] = x`.
    Reading outside `1..#v` gives nil, and writing there is an error. Lua's arithmetic and bitwise operators work
    element by element, and compute a new vector at once. So do the operations, as in `v:sqrt()` and `v:gt(2)`.

    `v[v:gt(2)]` is a new vector of the elements greater than 2, and `v[{ 3, 1 }]` one of the third and the first.
    The key is a mask, which has a `bool` for each element, or else indices. It may be a sequence or a Lua list.
    Both forms can be assigned to: `v[v:lt(0)] = 0` stores one value, and `v[{ 3, 1 }] = { 30, 10 }` one for each
    chosen element. Where an index repeats, the last value wins. An index outside `v` is a fault, and then nothing is
    stored. In a shape, indices choose rows, and so does a mask with a `bool` for each row.

    A Lua value must fit the type that it is stored in. A float type takes any number, and rounds it. An integer
    type takes whole numbers in its range. `u64` takes the bits of any Lua integer, so its values from 2^63 on
    read as negative. On LuaJIT, an integer beyond 2^53 reads as an `int64_t` or a `uint64_t` instead. `bool` takes
    only booleans.]],
  {
    "gp.vector(type: Type, n: integer, value?: Value|Uninitialized): Sequence",
    "gp.vector(type: Type, elements: any[]): Sequence",
    "gp.vector(elements: any[]): Sequence",
    has_async = true,
    options = "device stream",
    text = [[
      A new vector of `n` copies of `value`, by default zeros, or of the elements of a Lua list. Nested lists give a
      shape.

      Without a type, a list of integers gives `i64`, and one of booleans `bool`. A list that has a float, or is
      empty, gives `f64`. On LuaJIT every whole number is an integer, and a `uint64_t` from 2^63 on gives `u64`.]],
    example = [[
      gp.vector({ 1, 2.5 }) --> f64[2] on cpu {1, 2.5}
      gp.vector({ { 1, 2, 3 }, { 4, 5, 6 } }):shape() --> 2  3
      gp.vector("f32", 3, 0.5) --> f32[3] on cpu {0.5, 0.5, 0.5}
      gp.vector("u8", { 3, 1 }) --> u8[2] on cpu {3, 1}]],
  },
  {
    "gp.uninitialized: Uninitialized",
    text = "Pass it as the value to `vector` or `resize`, and the new elements are allocated but not written.",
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
    "gp.fromnpy(s: string): Sequence",
    has_async = true,
    options = "device stream",
    text = [[
      A new vector or shape from the bytes of a NumPy .npy file, as in `gp.fromnpy(io.open(name, "rb"):read("*a"))`.

      It reads versions 1 to 3 of the format, both byte orders and Fortran order. An array without axes gives a vector
      of one element. It raises for a type that gpuprim lacks, for more than four axes, and for a file that is shorter
      or longer than its header says. An .npz file is a zip archive of .npy files, so unzip it first.]],
    example = [[gp.fromnpy(gp.range(3):tonpy()) --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    "tonpy(seq: Sequence): ...string",
    options = "stream",
    text = [[
      The bytes of a NumPy .npy file with the elements and their shape. Write them to a file that is open in binary
      mode, and `np.load` reads it.]],
    example = [[gp.range(6):reshape(2, 3):tonpy():match("'shape': %b()") --> 'shape': (2, 3)]],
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
    text = "A new vector with the same elements. Use it to store a view's elements.",
    example = [[gp.range(3):clone() --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    "concat(first: Sequence|any[], ...: Sequence|any[]): ...Sequence",
    options = "out max_iterations check float fast stream",
    text = [[
      A new vector with the elements of each argument in turn. Its type is the narrowest that holds them all. A Lua
      list counts as the vector that `gp.vector` makes of it. A shape gives its flat elements, so to stack rows,
      reshape the result.]],
    example = [[gp.concat(gp.range(2), { 7.5 }) --> f64[3] on cpu {1, 2, 7.5}]],
  },
  {
    "copy(src: Sequence|Value[], dst: Sequence|table): any",
    options = "stream",
    text = [[
      Copies `src` to `dst`, and returns `dst`. They must have the same length, but may differ in type and device.
      Either may be a Lua list, if the other is not a zip.]],
    example = [[gp.copy({ 1, 2 }, gp.vector("f32", 2)) --> f32[2] on cpu {1, 2}]],
  },
  {
    ":slice(v: Sequence, i: integer, j?: integer): Sequence",
    text = [[
      Elements `i` to `j` of `v`, by default to the end, without a copy. The slice is writable if `v` is. Negative
      indices count from the end, and `j = i - 1` gives an empty slice. A slice keeps its vector alive, and stays
      valid after `resize`. Using it raises while the vector is too short for it, or once the vector is freed.]],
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
    "to(seq: Sequence, device: Device): ...Sequence",
    options = "stream",
    text = "A copy of the sequence on the named device.",
    example = [[gp.range(3):to("cpu"):device() --> cpu]],
  },
  {
    ":device(v: Sequence): Device",
    text = "The name of the device that the sequence is on.",
    example = [[gp.vector("u8", 2, { device = "cpu" }):device() --> cpu]],
  },
  {
    ":elements(v: Sequence): function",
    text = [[
      An iterator over the indices and the elements, for a generic `for`. On Lua 5.4 and 5.5, `ipairs` and `pairs` take
      a sequence too.]],
    example = [[
      total = 0
      for i, x in gp.range(4, 6):elements() do total = total + i * x end
      total --> 32]],
  },
  {
    ":resize(v: Sequence, n: integer, value?: Value|Uninitialized): Sequence",
    options = "stream",
    text = [[
      Changes a vector's length, and returns the vector. The elements that still fit are kept. New ones are set to
      `value`. Without one they are zero, or left unwritten if the vector was made with `gp.uninitialized`.]],
    example = [[gp.vector("i64", { 1, 2 }):resize(4, 9) --> i64[4] on cpu {1, 2, 9, 9}]],
  },
  {
    ":append(v: Sequence, value: Value|Value[]|Sequence): Sequence",
    options = "stream",
    text = [[
      Adds a value, a Lua list or a sequence at a vector's end, and returns the vector. The capacity grows
      geometrically, so appending takes amortised constant time for each element.]],
    example = [[gp.vector("i64", 0):append(1):append({ 2, 3 }) --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    ":reserve(v: Sequence, n: integer): Sequence",
    options = "stream",
    text = "Makes room for `n` elements in a vector, and returns the vector.",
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
    text = "Reduces a vector's capacity to its length, and returns the vector.",
    example = [[gp.vector("u8", 8):resize(2):shrink_to_fit():capacity() --> 2]],
  },
  {
    ":free(v: Sequence)",
    text = [[
      Releases a vector's memory now, as `local v <close>` does on Lua 5.4 and 5.5. Freeing twice is
      harmless, and any other later use is an error. Freeing a slice or a view leaves its vectors alone.]],
    example = [[
      v = gp.vector("u8", 1e6)
      v:free()
      v --> gpuprim.vector (the vector was freed)]],
  },
}
