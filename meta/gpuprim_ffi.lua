---@meta gpuprim.ffi
-- Written by `make reference` from lua/gpuprim/reference/.

local gpuprim = {}

---@class gpuprim.ffi
gpuprim.ffi = {}

---@class gp.options.wrap
--- The device that the memory is on. The default is the CPU.
---@field device? gp.Device
--- Is kept alive for as long as the memory is in use, such as the object that it belongs to.
---@field owner? any

---@class gp.options.wrap.async: gp.options.wrap
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Makes a vector of the `n` elements at an FFI pointer or array, without a copy. The memory must hold that
--- many. The vector keeps `pointer` alive, so an array from `ffi.new` needs no other owner. The vector cannot
--- be resized. Each byte of a `bool` vector must be 0 or 1.
--- ```lua
--- floats = require("ffi").new("float[3]", 1, 2, 3)
--- v = require("gpuprim.ffi").wrap(floats, "f32", 3)
--- v:transform(_1 * 10, { out = v })
--- floats[2] --> 30
--- ```
---@param pointer any
---@param type gp.Type
---@param n integer
---@param options? gp.options.wrap
---@return gp.Sequence
function gpuprim.ffi.wrap(pointer, type, n, options) end

--- The address of a vector's first element, as an FFI pointer such as a `float *`. It first waits for the
--- vector's queued work. The pointer is valid until the vector is freed, collected or resized. For a vector
--- on a GPU, it points into the GPU's memory.
--- ```lua
--- v = gp.vector("i32", { 7, 8 }, { device = "cpu" })
--- require("gpuprim.ffi").pointer(v)[1] --> 8
--- ```
---@param v gp.Sequence
---@return any
function gpuprim.ffi.pointer(v) end

return gpuprim.ffi
