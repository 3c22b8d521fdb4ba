-- The reference on the module gpuprim.ffi. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Pointers",
  text = [[
    On LuaJIT, `require("gpuprim.ffi")` shares memory with the FFI. It is a separate module, which opens only
    if the script can load `ffi`.

    If your sandbox passes names on to the real `require`, refuse `gpuprim.ffi` wherever you refuse `ffi`. The module's
    own check cannot see the caller of a coroutine, and does not run again once the module is open.]],
  {
    "gpuprim.ffi.wrap(pointer: any, type: Type, n: integer): Sequence",
    options = "wrap.device owner",
    needs_luajit = true,
    text = [[
      Makes a vector of the `n` elements at an FFI pointer or array, without a copy. The memory must hold that many.
      The vector keeps `pointer` alive, so an array from `ffi.new` needs no other owner. The vector cannot be resized.
      Each byte of a `bool` vector must be 0 or 1.]],
    example = [[
      floats = require("ffi").new("float[3]", 1, 2, 3)
      v = require("gpuprim.ffi").wrap(floats, "f32", 3)
      v:transform(_1 * 10, { out = v })
      floats[2] --> 30]],
  },
  {
    "gpuprim.ffi.pointer(v: Sequence): any",
    needs_luajit = true,
    text = [[
      The address of a vector's first element, as an FFI pointer such as a `float *`. It first waits for the vector's
      queued work. The pointer is valid until the vector is freed, collected or resized. For a vector on a GPU, it
      points into the GPU's memory.]],
    example = [[
      v = gp.vector("i32", { 7, 8 }, { device = "cpu" })
      require("gpuprim.ffi").pointer(v)[1] --> 8]],
  },
}
