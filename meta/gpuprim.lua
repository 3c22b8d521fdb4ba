---@meta gpuprim
-- Written by `make reference` from lua/gpuprim/reference/.

---@class gpuprim
local gp = {}

---@class gp.op
gp.op = {}

---@class gp.random
gp.random = {}

---@class gp.atomic
gp.atomic = {}

--- A vector, a slice or a view, which may be a zip and may have a shape.
---@class gp.Sequence: userdata
---@field [integer] any
---@field [gp.Sequence|table] any
---@operator len: integer
---@operator add(gp.Sequence|gp.Value): gp.Sequence
---@operator sub(gp.Sequence|gp.Value): gp.Sequence
---@operator mul(gp.Sequence|gp.Value): gp.Sequence
---@operator div(gp.Sequence|gp.Value): gp.Sequence
---@operator idiv(gp.Sequence|gp.Value): gp.Sequence
---@operator mod(gp.Sequence|gp.Value): gp.Sequence
---@operator pow(gp.Sequence|gp.Value): gp.Sequence
---@operator band(gp.Sequence|gp.Value): gp.Sequence
---@operator bor(gp.Sequence|gp.Value): gp.Sequence
---@operator bxor(gp.Sequence|gp.Value): gp.Sequence
---@operator shl(gp.Sequence|gp.Value): gp.Sequence
---@operator shr(gp.Sequence|gp.Value): gp.Sequence
---@operator unm: gp.Sequence
---@operator bnot: gp.Sequence
local Sequence = {}

--- One of `bool i8 u8 i16 u16 i32 u32 i64 u64 f32 f64`, as a string.
---@alias gp.Type "bool"|"i8"|"u8"|"i16"|"u16"|"i32"|"u32"|"i64"|"u64"|"f32"|"f64"

--- A Lua number or boolean.
---@alias gp.Value number|boolean

--- An expression of placeholders, such as `_1 * 2`.
---@class gp.Composition: userdata
---@overload fun(...: gp.Operand): ...: any
---@operator add(gp.Operand): gp.Composition
---@operator sub(gp.Operand): gp.Composition
---@operator mul(gp.Operand): gp.Composition
---@operator div(gp.Operand): gp.Composition
---@operator idiv(gp.Operand): gp.Composition
---@operator mod(gp.Operand): gp.Composition
---@operator pow(gp.Operand): gp.Composition
---@operator band(gp.Operand): gp.Composition
---@operator bor(gp.Operand): gp.Composition
---@operator bxor(gp.Operand): gp.Composition
---@operator shl(gp.Operand): gp.Composition
---@operator shr(gp.Operand): gp.Composition
---@operator unm: gp.Composition
---@operator bnot: gp.Composition
local Composition = {}

--- A Lua value or a composition.
---@alias gp.Operand gp.Value|gp.Composition

--- An operation's name, a composition, a plain Lua function, or a number as a constant.
---@alias gp.Operator gp.Name|gp.Composition|function|number

--- A device's name.
---@alias gp.Device "cpu"|"cuda"|"cuda:0"|string

--- A list of devices' names, which may have the field `problem`.
---@alias gp.Devices { [integer]: gp.Device, problem: string? }

--- A queue of work, from `gp.stream`.
---@class gp.Stream: userdata

--- Queued work and its results, from `gp.async`.
---@class gp.Future: userdata
local Future = {}

--- Work to replay, from `gp.record`.
---@class gp.Recording: userdata
local Recording = {}

--- The table `gp.async`.
---@class gp.Async
local Async = {}

--- The value `gp.uninitialized`.
---@class gp.Uninitialized: userdata

--- What `describe` returns. NaNs are left out of the last four fields, which are nil if there are no numbers.
---@class gp.Summary
--- The type of the elements.
---@field type gp.Type
--- How many elements there are.
---@field count integer
--- The lengths of the axes, if there are several.
---@field shape integer[]?
--- How many of them are NaN.
---@field nans integer
--- The least.
---@field min number?
--- The greatest.
---@field max number?
--- The mean.
---@field mean number?
--- The standard deviation, as of a whole population.
---@field sd number?

--- The defaults of options, which `gp.configure` takes and returns.
---@class gp.Settings
--- The default of the option `check`. At first it is false, unless `GPUPRIM_CHECK` is 1.
---@field check boolean?
--- The default of the option `float`. At first it is `"f64"`.
---@field float ("f32"|"f64")?
--- The default of the option `fast`. At first it is false.
---@field fast boolean?

--- What `gp.stats` returns.
---@class gp.Stats
--- Memory of vectors, including temporary ones, and of futures' downloads. A host's buffers do not count.
---@field bytes_in_use integer
--- Free GPU and pinned memory in the pools, which the whole process shares, and up to 16 MiB of small blocks
--- that the state keeps.
---@field bytes_pooled integer
--- GPU memory that streams and recordings keep for their scans and reductions.
---@field bytes_scratch integer
--- Kernel launches and other passes over data, such as fills and copies.
---@field launches integer
--- Kernels and CPU programs that were compiled.
---@field compiles integer
--- Kernels that were read from the disk cache.
---@field cache_loads integer
--- Copies between the host and a GPU.
---@field transfers integer

---@alias gp.Input gp.Sequence|gp.Operand

---@alias gp.Name
---| "add"
---| "plus"
---| "sub"
---| "minus"
---| "mul"
---| "multiplies"
---| "div"
---| "divides"
---| "idiv"
---| "mod"
---| "pow"
---| "neg"
---| "negate"
---| "abs"
---| "sign"
---| "square"
---| "fma"
---| "min"
---| "minimum"
---| "max"
---| "maximum"
---| "clamp"
---| "identity"
---| "where"
---| "eq"
---| "ne"
---| "lt"
---| "le"
---| "gt"
---| "ge"
---| "isnan"
---| "isinf"
---| "isfinite"
---| "land"
---| "lor"
---| "lnot"
---| "band"
---| "bor"
---| "bxor"
---| "bnot"
---| "shl"
---| "shr"
---| "popcount"
---| "floor"
---| "ceil"
---| "round"
---| "trunc"
---| "sqrt"
---| "rsqrt"
---| "hypot"
---| "exp"
---| "exp2"
---| "expm1"
---| "log"
---| "log2"
---| "log10"
---| "log1p"
---| "sin"
---| "cos"
---| "tan"
---| "asin"
---| "acos"
---| "atan"
---| "atan2"
---| "sinh"
---| "cosh"
---| "tanh"
---| "erf"
---| "bool"
---| "u8"
---| "i8"
---| "i16"
---| "u16"
---| "i32"
---| "u32"
---| "i64"
---| "u64"
---| "f32"
---| "f64"

---@class gp.options.vector
--- The device to use instead of the default one.
---@field device? gp.Device
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.vector.async: gp.options.vector
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- A new vector of `n` copies of `value`, by default zeros, or of the elements of a Lua list. Nested lists
--- give a shape.
---
--- Without a type, a list of integers gives `i64`, and one of booleans `bool`. A list that has a float, or is
--- empty, gives `f64`. On LuaJIT every whole number is an integer, and a `uint64_t` from 2^63 on gives `u64`.
--- ```lua
--- gp.vector({ 1, 2.5 }) --> f64[2] on cpu {1, 2.5}
--- gp.vector({ { 1, 2, 3 }, { 4, 5, 6 } }):shape() --> 2  3
--- gp.vector("f32", 3, 0.5) --> f32[3] on cpu {0.5, 0.5, 0.5}
--- gp.vector("u8", { 3, 1 }) --> u8[2] on cpu {3, 1}
--- ```
---@param type gp.Type
---@param n integer
---@param value? gp.Value|gp.Uninitialized|gp.options.vector
---@param options? gp.options.vector
---@return gp.Sequence
function gp.vector(type, n, value, options) end

--- Queues `gp.vector`, and returns a future for its results.
---@param type gp.Type
---@param n integer
---@param value? gp.Value|gp.Uninitialized|gp.options.vector.async
---@param options? gp.options.vector.async
---@return gp.Future
function Async.vector(type, n, value, options) end

--- A new vector of `n` copies of `value`, by default zeros, or of the elements of a Lua list. Nested lists
--- give a shape.
---
--- Without a type, a list of integers gives `i64`, and one of booleans `bool`. A list that has a float, or is
--- empty, gives `f64`. On LuaJIT every whole number is an integer, and a `uint64_t` from 2^63 on gives `u64`.
--- ```lua
--- gp.vector({ 1, 2.5 }) --> f64[2] on cpu {1, 2.5}
--- gp.vector({ { 1, 2, 3 }, { 4, 5, 6 } }):shape() --> 2  3
--- gp.vector("f32", 3, 0.5) --> f32[3] on cpu {0.5, 0.5, 0.5}
--- gp.vector("u8", { 3, 1 }) --> u8[2] on cpu {3, 1}
--- ```
---@param type gp.Type
---@param elements any[]
---@param options? gp.options.vector
---@return gp.Sequence
function gp.vector(type, elements, options) end

--- Queues `gp.vector`, and returns a future for its results.
---@param type gp.Type
---@param elements any[]
---@param options? gp.options.vector.async
---@return gp.Future
function Async.vector(type, elements, options) end

--- A new vector of `n` copies of `value`, by default zeros, or of the elements of a Lua list. Nested lists
--- give a shape.
---
--- Without a type, a list of integers gives `i64`, and one of booleans `bool`. A list that has a float, or is
--- empty, gives `f64`. On LuaJIT every whole number is an integer, and a `uint64_t` from 2^63 on gives `u64`.
--- ```lua
--- gp.vector({ 1, 2.5 }) --> f64[2] on cpu {1, 2.5}
--- gp.vector({ { 1, 2, 3 }, { 4, 5, 6 } }):shape() --> 2  3
--- gp.vector("f32", 3, 0.5) --> f32[3] on cpu {0.5, 0.5, 0.5}
--- gp.vector("u8", { 3, 1 }) --> u8[2] on cpu {3, 1}
--- ```
---@param elements any[]
---@param options? gp.options.vector
---@return gp.Sequence
function gp.vector(elements, options) end

--- Queues `gp.vector`, and returns a future for its results.
---@param elements any[]
---@param options? gp.options.vector.async
---@return gp.Future
function Async.vector(elements, options) end

--- Pass it as the value to `vector` or `resize`, and the new elements are allocated but not written.
--- ```lua
--- #gp.vector("f64", 1e3, gp.uninitialized) --> 1000
--- ```
---@type gp.Uninitialized
gp.uninitialized = nil

--- A new vector from a string in native byte order. As a `bool`, any byte but 0 is true.
--- ```lua
--- gp.frombytes("u8", "Lua") --> u8[3] on cpu {76, 117, 97}
--- ```
---@param type gp.Type
---@param bytes string
---@param options? gp.options.vector
---@return gp.Sequence
function gp.frombytes(type, bytes, options) end

--- Queues `gp.frombytes`, and returns a future for its results.
---@param type gp.Type
---@param bytes string
---@param options? gp.options.vector.async
---@return gp.Future
function Async.frombytes(type, bytes, options) end

---@class gp.options.tobytes
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.tobytes.async: gp.options.tobytes
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The elements as a string, in native byte order.
--- ```lua
--- gp.vector("u8", { 76, 117, 97 }):tobytes() --> Lua
--- ```
---@param seq gp.Sequence
---@param options? gp.options.tobytes
---@return string ...
function gp.tobytes(seq, options) end

--- Queues `gp.tobytes`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.tobytes(seq, options) end

Sequence.tobytes = gp.tobytes

--- A new vector or shape from the bytes of a NumPy .npy file, as in `gp.fromnpy(io.open(name,
--- "rb"):read("*a"))`.
---
--- It reads versions 1 to 3 of the format, both byte orders and Fortran order. An array without axes gives a
--- vector of one element. It raises for a type that gpuprim lacks, for more than four axes, and for a file
--- that is shorter or longer than its header says. An .npz file is a zip archive of .npy files, so unzip it
--- first.
--- ```lua
--- gp.fromnpy(gp.range(3):tonpy()) --> i64[3] on cpu {1, 2, 3}
--- ```
---@param s string
---@param options? gp.options.vector
---@return gp.Sequence
function gp.fromnpy(s, options) end

--- Queues `gp.fromnpy`, and returns a future for its results.
---@param s string
---@param options? gp.options.vector.async
---@return gp.Future
function Async.fromnpy(s, options) end

--- The bytes of a NumPy .npy file with the elements and their shape. Write them to a file that is open in
--- binary mode, and `np.load` reads it.
--- ```lua
--- gp.range(6):reshape(2, 3):tonpy():match("'shape': %b()") --> 'shape': (2, 3)
--- ```
---@param seq gp.Sequence
---@param options? gp.options.tobytes
---@return string ...
function gp.tonpy(seq, options) end

--- Queues `gp.tonpy`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.tonpy(seq, options) end

Sequence.tonpy = gp.tonpy

--- The elements in a new Lua list.
--- ```lua
--- table.concat(gp.range(3):totable(), "-") --> 1-2-3
--- ```
---@param seq gp.Sequence
---@param options? gp.options.tobytes
---@return any[] ...
function gp.totable(seq, options) end

--- Queues `gp.totable`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.totable(seq, options) end

Sequence.totable = gp.totable

--- A new vector with the same elements. Use it to store a view's elements.
--- ```lua
--- gp.range(3):clone() --> i64[3] on cpu {1, 2, 3}
--- ```
---@param seq gp.Sequence
---@param options? gp.options.tobytes
---@return gp.Sequence ...
function gp.clone(seq, options) end

--- Queues `gp.clone`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.clone(seq, options) end

Sequence.clone = gp.clone

---@class gp.options.concat
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.concat.async: gp.options.concat
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- A new vector with the elements of each argument in turn. Its type is the narrowest that holds them all. A
--- Lua list counts as the vector that `gp.vector` makes of it. A shape gives its flat elements, so to stack
--- rows, reshape the result.
--- ```lua
--- gp.concat(gp.range(2), { 7.5 }) --> f64[3] on cpu {1, 2, 7.5}
--- ```
---@param first gp.Sequence|any[]
---@param ... gp.Sequence|any[]|gp.options.concat
---@return gp.Sequence ...
function gp.concat(first, ...) end

--- Queues `gp.concat`, and returns a future for its results.
---@param first gp.Sequence|any[]
---@param ... gp.Sequence|any[]|gp.options.concat.async
---@return gp.Future
function Async.concat(first, ...) end

Sequence.concat = gp.concat

--- Copies `src` to `dst`, and returns `dst`. They must have the same length, but may differ in type and
--- device. Either may be a Lua list, if the other is not a zip.
--- ```lua
--- gp.copy({ 1, 2 }, gp.vector("f32", 2)) --> f32[2] on cpu {1, 2}
--- ```
---@param src gp.Sequence|gp.Value[]
---@param dst gp.Sequence|table
---@param options? gp.options.tobytes
---@return any
function gp.copy(src, dst, options) end

--- Queues `gp.copy`, and returns a future for its results.
---@param src gp.Sequence|gp.Value[]
---@param dst gp.Sequence|table
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.copy(src, dst, options) end

Sequence.copy = gp.copy

--- Elements `i` to `j` of `v`, by default to the end, without a copy. The slice is writable if `v` is.
--- Negative indices count from the end, and `j = i - 1` gives an empty slice. A slice keeps its vector alive,
--- and stays valid after `resize`. Using it raises while the vector is too short for it, or once the vector
--- is freed.
--- ```lua
--- v = gp.vector("i64", { 1, 2, 3, 4 })
--- v:slice(-2):fill(0)
--- v --> i64[4] on cpu {1, 2, 0, 0}
--- ```
---@param v gp.Sequence
---@param i integer
---@param j? integer
---@return gp.Sequence
function Sequence.slice(v, i, j) end

--- The type of the elements.
--- ```lua
--- gp.zip(gp.vector("u8", 2), gp.range(2)):type() --> u8  i64
--- ```
---@param v gp.Sequence
---@return gp.Type ...
function Sequence.type(v) end

--- A copy of the sequence on the named device.
--- ```lua
--- gp.range(3):to("cpu"):device() --> cpu
--- ```
---@param seq gp.Sequence
---@param device gp.Device
---@param options? gp.options.tobytes
---@return gp.Sequence ...
function gp.to(seq, device, options) end

--- Queues `gp.to`, and returns a future for its results.
---@param seq gp.Sequence
---@param device gp.Device
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.to(seq, device, options) end

Sequence.to = gp.to

--- The name of the device that the sequence is on.
--- ```lua
--- gp.vector("u8", 2, { device = "cpu" }):device() --> cpu
--- ```
---@param v gp.Sequence
---@return gp.Device
function Sequence.device(v) end

--- An iterator over the indices and the elements, for a generic `for`. On Lua 5.4 and 5.5, `ipairs` and
--- `pairs` take a sequence too.
--- ```lua
--- total = 0
--- for i, x in gp.range(4, 6):elements() do total = total + i * x end
--- total --> 32
--- ```
---@param v gp.Sequence
---@return function
function Sequence.elements(v) end

--- Changes a vector's length, and returns the vector. The elements that still fit are kept. New ones are set
--- to `value`. Without one they are zero, or left unwritten if the vector was made with `gp.uninitialized`.
--- ```lua
--- gp.vector("i64", { 1, 2 }):resize(4, 9) --> i64[4] on cpu {1, 2, 9, 9}
--- ```
---@param v gp.Sequence
---@param n integer
---@param value? gp.Value|gp.Uninitialized|gp.options.tobytes
---@param options? gp.options.tobytes
---@return gp.Sequence
function Sequence.resize(v, n, value, options) end

--- Adds a value, a Lua list or a sequence at a vector's end, and returns the vector. The capacity grows
--- geometrically, so appending takes amortised constant time for each element.
--- ```lua
--- gp.vector("i64", 0):append(1):append({ 2, 3 }) --> i64[3] on cpu {1, 2, 3}
--- ```
---@param v gp.Sequence
---@param value gp.Value|gp.Value[]|gp.Sequence
---@param options? gp.options.tobytes
---@return gp.Sequence
function Sequence.append(v, value, options) end

--- Makes room for `n` elements in a vector, and returns the vector.
--- ```lua
--- gp.vector("u8", 2):reserve(100):capacity() --> 100
--- ```
---@param v gp.Sequence
---@param n integer
---@param options? gp.options.tobytes
---@return gp.Sequence
function Sequence.reserve(v, n, options) end

--- How many elements a vector has room for.
--- ```lua
--- gp.vector("u8", 8):resize(2):capacity() --> 8
--- ```
---@param v gp.Sequence
---@return integer
function Sequence.capacity(v) end

--- Reduces a vector's capacity to its length, and returns the vector.
--- ```lua
--- gp.vector("u8", 8):resize(2):shrink_to_fit():capacity() --> 2
--- ```
---@param v gp.Sequence
---@param options? gp.options.tobytes
---@return gp.Sequence
function Sequence.shrink_to_fit(v, options) end

--- Releases a vector's memory now, as `local v <close>` does on Lua 5.4 and 5.5. Freeing twice is harmless,
--- and any other later use is an error. Freeing a slice or a view leaves its vectors alone.
--- ```lua
--- v = gp.vector("u8", 1e6)
--- v:free()
--- v --> gpuprim.vector (the vector was freed)
--- ```
---@param v gp.Sequence
function Sequence.free(v) end

---@class gp.options.range
--- The device to use instead of the default one.
---@field device? gp.Device

---@class gp.options.range.async: gp.options.range
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The numbers 1 to `n`, or those `first + k * step`, for k = 0, 1, ..., that do not pass `last`. The type is
--- `i64`, or `f64` if `first` or `step` is a float. Rounding counts: `gp.range(0, 0.3, 0.1)` ends at 0.2,
--- because `3 * 0.1 > 0.3`.
--- ```lua
--- gp.range(0, 1, 0.25) --> f64[5] view {0, 0.25, 0.5, 0.75, 1}
--- ```
---@param n integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.range(n, options) end

--- The numbers 1 to `n`, or those `first + k * step`, for k = 0, 1, ..., that do not pass `last`. The type is
--- `i64`, or `f64` if `first` or `step` is a float. Rounding counts: `gp.range(0, 0.3, 0.1)` ends at 0.2,
--- because `3 * 0.1 > 0.3`.
--- ```lua
--- gp.range(0, 1, 0.25) --> f64[5] view {0, 0.25, 0.5, 0.75, 1}
--- ```
---@param first number
---@param last number
---@param step? number|gp.options.range
---@param options? gp.options.range
---@return gp.Sequence
function gp.range(first, last, step, options) end

--- `n` evenly spaced numbers of type `f64`, from exactly `first` to exactly `last`. If `n` is 1, that one is
--- `first`.
--- ```lua
--- gp.linspace(0, 0.3, 4) --> f64[4] view {0, 0.1, 0.2, 0.3}
--- ```
---@param first number
---@param last number
---@param n integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.linspace(first, last, n, options) end

--- `n` copies of a Lua value, or of a typed constant such as `gp.op.u8(7)`.
--- ```lua
--- gp.constant(gp.op.u8(7), 3) --> u8[3] view {7, 7, 7}
--- ```
---@param value gp.Operand
---@param n integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.constant(value, n, options) end

--- A view of `op` applied to each element. A Lua function's upvalues are read now, but the elements of
--- vectors are read each time that the view is used.
--- ```lua
--- gp.range(3):map(_1 * _1) --> i64[3] view {1, 4, 9}
--- ```
---@param seq gp.Sequence
---@param op gp.Operator
---@return gp.Sequence
function gp.map(seq, op) end

Sequence.map = gp.map

--- A view of `seq[indices[i]]` for each `i`. An index outside `seq` is a fault. `seq[indices]` computes the
--- same elements at once, unless `seq` has a shape: `gather` counts its flat elements, and not its rows.
--- ```lua
--- prices = gp.vector("i64", { 10, 20, 30 })
--- prices:gather({ 3, 1 }) --> i64[2] view on cpu {30, 10}
--- ```
---@param seq gp.Sequence
---@param indices gp.Sequence|integer[]
---@return gp.Sequence
function gp.gather(seq, indices) end

Sequence.gather = gp.gather

--- The elements from last to first. It is writable if `seq` is.
--- ```lua
--- gp.range(3):reversed() --> i64[3] view {3, 2, 1}
--- ```
---@param seq gp.Sequence
---@return gp.Sequence
function gp.reversed(seq) end

Sequence.reversed = gp.reversed

--- Elements 1, `1 + step` and so on. It is writable if `seq` is.
--- ```lua
--- gp.range(7):strided(3) --> i64[3] view {1, 4, 7}
--- ```
---@param seq gp.Sequence
---@param step integer
---@return gp.Sequence
function gp.strided(seq, step) end

Sequence.strided = gp.strided

--- Joins sequences of the same length into a sequence of tuples. An operator gets one argument from each of
--- these sequences, which are called the zip's parts. A zip inside a zip is flattened. A zip is writable if
--- all its parts are.
--- ```lua
--- a, b = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 30, 40 })
--- gp.zip(a, b):transform(_1 + _2) --> i64[2] on cpu {31, 42}
--- ```
---@param seq gp.Sequence
---@param ... gp.Sequence
---@return gp.Sequence
function gp.zip(seq, ...) end

Sequence.zip = gp.zip

--- Put it in the zip that is given as `out`, and the result in that position is not stored.
--- ```lua
--- odd = gp.vector("i64", 3)
--- out = gp.zip(gp.discard, odd)
--- gp.range(3):transform(gp.tuple(_1:idiv(2), _1 % 2), { out = out })
--- odd --> i64[3] on cpu {1, 0, 1}
--- ```
---@type gp.Sequence
gp.discard = nil

---@class gp.options.reshape
--- What an operator reads outside the shape: the nearest element, the one at the other side, or this number.
--- Without it such a read is a fault. A write outside always is.
---@field border? "clamp"|"wrap"|gp.Value

---@class gp.options.reshape.async: gp.options.reshape
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The same elements with a shape, whose lengths must multiply to their number. Nothing is copied.
--- ```lua
--- m = gp.vector("i64", { 1, 2, 3, 4, 5, 6 }):reshape(2, 3)
--- #m, m[2], m[2][1] --> 2  i64[3] on cpu {4, 5, 6}  4
--- ```
---@param seq gp.Sequence
---@param rows integer
---@param columns integer
---@param options? gp.options.reshape
---@return gp.Sequence
function gp.reshape(seq, rows, columns, options) end

--- The same elements with a shape, whose lengths must multiply to their number. Nothing is copied.
--- ```lua
--- m = gp.vector("i64", { 1, 2, 3, 4, 5, 6 }):reshape(2, 3)
--- #m, m[2], m[2][1] --> 2  i64[3] on cpu {4, 5, 6}  4
--- ```
---@param seq gp.Sequence
---@param a integer
---@param b integer
---@param c integer
---@param options? gp.options.reshape
---@return gp.Sequence
function gp.reshape(seq, a, b, c, options) end

--- The same elements with a shape, whose lengths must multiply to their number. Nothing is copied.
--- ```lua
--- m = gp.vector("i64", { 1, 2, 3, 4, 5, 6 }):reshape(2, 3)
--- #m, m[2], m[2][1] --> 2  i64[3] on cpu {4, 5, 6}  4
--- ```
---@param seq gp.Sequence
---@param a integer
---@param b integer
---@param c integer
---@param d integer
---@param options? gp.options.reshape
---@return gp.Sequence
function gp.reshape(seq, a, b, c, d, options) end

Sequence.reshape = gp.reshape

--- The shape whose elements are their own indices, as a zip of `i64`. So an operator gets `y` and `x`. A GPU
--- works through it in tiles, in which neighbours along both axes lie close together.
--- ```lua
--- gp.indices(2, 3):transform(10 * _1 + _2)[2] --> i64[3] on cpu {21, 22, 23}
--- ```
---@param rows integer
---@param columns integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.indices(rows, columns, options) end

--- The shape whose elements are their own indices, as a zip of `i64`. So an operator gets `y` and `x`. A GPU
--- works through it in tiles, in which neighbours along both axes lie close together.
--- ```lua
--- gp.indices(2, 3):transform(10 * _1 + _2)[2] --> i64[3] on cpu {21, 22, 23}
--- ```
---@param a integer
---@param b integer
---@param c integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.indices(a, b, c, options) end

--- The shape whose elements are their own indices, as a zip of `i64`. So an operator gets `y` and `x`. A GPU
--- works through it in tiles, in which neighbours along both axes lie close together.
--- ```lua
--- gp.indices(2, 3):transform(10 * _1 + _2)[2] --> i64[3] on cpu {21, 22, 23}
--- ```
---@param a integer
---@param b integer
---@param c integer
---@param d integer
---@param options? gp.options.range
---@return gp.Sequence
function gp.indices(a, b, c, d, options) end

--- The length along each axis. A plain sequence has one axis.
--- ```lua
--- gp.indices(2, 3):shape() --> 2  3
--- ```
---@param seq gp.Sequence
---@return integer ...
function gp.shape(seq) end

Sequence.shape = gp.shape

--- The same elements without their shape. Nothing is copied.
--- ```lua
--- #gp.indices(2, 3):flat() --> 6
--- ```
---@param seq gp.Sequence
---@return gp.Sequence
function gp.flat(seq) end

Sequence.flat = gp.flat

--- A view with the axes `a` and `b` swapped, by default the last two. It can be written by `m[y][x] = value`,
--- but cannot be `out`.
--- ```lua
--- gp.range(6):reshape(2, 3):transposed()[3] --> i64[2] view {3, 6}
--- ```
---@param seq gp.Sequence
---@param a? integer
---@param b? integer
---@return gp.Sequence
function gp.transposed(seq, a, b) end

Sequence.transposed = gp.transposed

--- Applies `op` to each element, and returns a new vector for each of its results.
--- ```lua
--- gp.range(3):transform(_1 * _1) --> i64[3] on cpu {1, 4, 9}
--- ```
---@param seq gp.Sequence
---@param op gp.Operator
---@param options? gp.options.concat
---@return gp.Sequence ...
function gp.transform(seq, op, options) end

--- Queues `gp.transform`, and returns a future for its results.
---@param seq gp.Sequence
---@param op gp.Operator
---@param options? gp.options.concat.async
---@return gp.Future
function Async.transform(seq, op, options) end

Sequence.transform = gp.transform

--- The elements converted to another type, by the rules of the casts such as `gp.op.u8`.
--- ```lua
--- gp.vector("f32", { 1.9, 300 }):cast("u8") --> u8[2] on cpu {1, 255}
--- ```
---@param seq gp.Sequence
---@param type gp.Type
---@param options? gp.options.concat
---@return gp.Sequence
function gp.cast(seq, type, options) end

--- Queues `gp.cast`, and returns a future for its results.
---@param seq gp.Sequence
---@param type gp.Type
---@param options? gp.options.concat.async
---@return gp.Future
function Async.cast(seq, type, options) end

Sequence.cast = gp.cast

--- Sets each element to `value`, which must fit the type, and returns `v`.
--- ```lua
--- gp.vector("i64", 3):fill(7) --> i64[3] on cpu {7, 7, 7}
--- ```
---@param v gp.Sequence
---@param value gp.Value|gp.Value[]
---@param options? gp.options.tobytes
---@return gp.Sequence
function gp.fill(v, value, options) end

--- Queues `gp.fill`, and returns a future for its results.
---@param v gp.Sequence
---@param value gp.Value|gp.Value[]
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.fill(v, value, options) end

Sequence.fill = gp.fill

---@class gp.options.generate
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.generate.async: gp.options.generate
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Sets each `v[i]` to `g(i)`, cast to the type of `v`, and returns `v`. If `g` is a number, this is `fill`.
---
--- A C function, or a Lua function without named parameters, is not compiled. It is called in Lua without
--- arguments, once for each element and in order, so it may keep state, as `math.random` does.
--- ```lua
--- gp.vector("i64", 3):generate(_1 * _1) --> i64[3] on cpu {1, 4, 9}
--- ```
---@param v gp.Sequence
---@param g gp.Operator
---@param options? gp.options.generate
---@return gp.Sequence
function gp.generate(v, g, options) end

--- Queues `gp.generate`, and returns a future for its results.
---@param v gp.Sequence
---@param g gp.Operator
---@param options? gp.options.generate.async
---@return gp.Future
function Async.generate(v, g, options) end

Sequence.generate = gp.generate

--- Like `generate`, but only for the first `n` elements. Returns `n + 1`.
--- ```lua
--- v = gp.vector("i64", 3)
--- v:generate_n(2, _1 * _1), v --> 3  i64[3] on cpu {1, 4, 0}
--- ```
---@param v gp.Sequence
---@param n integer
---@param g gp.Operator
---@param options? gp.options.generate
---@return integer
function gp.generate_n(v, n, g, options) end

--- Queues `gp.generate_n`, and returns a future for its results.
---@param v gp.Sequence
---@param n integer
---@param g gp.Operator
---@param options? gp.options.generate.async
---@return gp.Future
function Async.generate_n(v, n, g, options) end

Sequence.generate_n = gp.generate_n

--- Swaps `a` with the first `#a` elements of `b`, casting if their types differ, and returns `#a + 1`.
--- Partial overlap is an error.
--- ```lua
--- a, b = gp.vector("i64", { 1, 2 }), gp.vector("i64", { 7, 8, 9 })
--- a:swap_ranges(b), b --> 3  i64[3] on cpu {1, 2, 9}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.tobytes
---@return integer
function gp.swap_ranges(a, b, options) end

--- Queues `gp.swap_ranges`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.swap_ranges(a, b, options) end

Sequence.swap_ranges = gp.swap_ranges

--- A copy in which `x` replaces each element for which `pred` is true. `x` must fit the type. `pred` may also
--- be a sequence of `bool`s that says which elements to replace.
--- ```lua
--- gp.range(4):replace_if(_1:gt(2), 0) --> i64[4] on cpu {1, 2, 0, 0}
--- ```
---@param seq gp.Sequence
---@param pred gp.Operator|gp.Sequence
---@param x gp.Value|gp.Value[]
---@param options? gp.options.concat
---@return gp.Sequence ...
function gp.replace_if(seq, pred, x, options) end

--- Queues `gp.replace_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred gp.Operator|gp.Sequence
---@param x gp.Value|gp.Value[]
---@param options? gp.options.concat.async
---@return gp.Future
function Async.replace_if(seq, pred, x, options) end

Sequence.replace_if = gp.replace_if

--- The first element, followed by `op(seq[i], seq[i - 1])` for each later one. `op` is `"sub"` by default.
--- For a zip, a named operator applies to each sequence separately.
--- ```lua
--- v = gp.vector("i64", { 1, 4, 9 })
--- v:adjacent_difference() --> i64[3] on cpu {1, 3, 5}
--- ```
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.concat
---@param options? gp.options.concat
---@return gp.Sequence ...
function gp.adjacent_difference(seq, op, options) end

--- Queues `gp.adjacent_difference`, and returns a future for its results.
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.concat.async
---@param options? gp.options.concat.async
---@return gp.Future
function Async.adjacent_difference(seq, op, options) end

Sequence.adjacent_difference = gp.adjacent_difference

--- Calls `fn` with the parts of each element, for what it writes. A number `n` stands for `gp.range(n)`.
---
--- `v[i] = x` stores as a cast would, and an element sees its own writes in order. If two elements touch one
--- place and one of them writes it, that is a race: the place's value is unspecified, and `check` names both
--- elements.
--- ```lua
--- v = gp.vector("i64", 3)
--- gp.for_each(3, function(i) v[4 - i] = i * i end)
--- v --> i64[3] on cpu {9, 4, 1}
--- ```
---@param seq gp.Sequence|integer
---@param fn function
---@param options? gp.options.generate
function gp.for_each(seq, fn, options) end

--- Queues `gp.for_each`, and returns a future for its results.
---@param seq gp.Sequence|integer
---@param fn function
---@param options? gp.options.generate.async
---@return gp.Future
function Async.for_each(seq, fn, options) end

Sequence.for_each = gp.for_each

--- Adds `x` to `v[i]`. The floats that one call adds to a place are summed first, and rounded once.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.add(v, 1, i) end)
--- v[1] --> 12
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.add(v, i, x) end

--- Sets `v[i]` to the lesser of itself and `x`.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.min(v, 1, i) end)
--- v[1] --> 1
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.min(v, i, x) end

--- Sets `v[i]` to the greater of itself and `x`.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.max(v, 1, i) end)
--- v[1] --> 6
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.max(v, i, x) end

--- Sets `v[i]` to its bitwise and with `x`.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.band(v, 1, i) end)
--- v[1] --> 0
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.band(v, i, x) end

--- Sets `v[i]` to its bitwise or with `x`.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.bor(v, 1, i) end)
--- v[1] --> 7
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.bor(v, i, x) end

--- Sets `v[i]` to its bitwise exclusive or with `x`.
--- ```lua
--- v = gp.vector("i64", { 6 })
--- gp.for_each(3, function(i) gp.atomic.bxor(v, 1, i) end)
--- v[1] --> 6
--- ```
---@param v gp.Sequence
---@param i integer
---@param x gp.Value
---@return gp.Value?
function gp.atomic.bxor(v, i, x) end

---@class gp.options.inclusive_scan
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- The initial value, which comes before the first element. It is a Lua value, or a composition without
--- placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.
---@field init? gp.Operand|gp.Operand[]
--- The type in which the elements are combined. For tuples, give a list.
---@field type? gp.Type|gp.Type[]
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- A sequence or zip of the same length. The scan restarts, from `init` if there is one, wherever
--- neighbouring keys differ.
---@field keys? gp.Sequence
--- The index at which each segment starts, as for `reduce_segments`. The scan restarts there, from `init` if
--- there is one. Elements before the first start are a segment too.
---@field starts? gp.Sequence|integer[]
--- Scans from the last element to the first.
---@field reverse? boolean
--- Skips the tests of whether the operator is associative.
---@field assume_associative? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.inclusive_scan.async: gp.options.inclusive_scan
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Element `i` of the result combines elements 1 to `i` by `op`, which is `"add"` by default.
--- ```lua
--- gp.range(4):inclusive_scan() --> i64[4] on cpu {1, 3, 6, 10}
--- keys = gp.vector("i64", { 7, 7, 8, 8 })
--- gp.range(4):inclusive_scan({ keys = keys }) --> i64[4] on cpu {1, 3, 3, 7}
--- gp.range(3):inclusive_scan({ starts = { 3 } }) --> i64[3] on cpu {1, 3, 3}
--- ```
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.inclusive_scan
---@param options? gp.options.inclusive_scan
---@return gp.Sequence ...
function gp.inclusive_scan(seq, op, options) end

--- Queues `gp.inclusive_scan`, and returns a future for its results.
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.inclusive_scan.async
---@param options? gp.options.inclusive_scan.async
---@return gp.Future
function Async.inclusive_scan(seq, op, options) end

Sequence.inclusive_scan = gp.inclusive_scan

--- Element `i` of the result combines `init` and the elements before `i`. For a named operator, `init` is its
--- identity by default. Any other operator requires `init`.
--- ```lua
--- gp.range(4):exclusive_scan() --> i64[4] on cpu {0, 1, 3, 6}
--- ```
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.inclusive_scan
---@param options? gp.options.inclusive_scan
---@return gp.Sequence ...
function gp.exclusive_scan(seq, op, options) end

--- Queues `gp.exclusive_scan`, and returns a future for its results.
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.inclusive_scan.async
---@param options? gp.options.inclusive_scan.async
---@return gp.Future
function Async.exclusive_scan(seq, op, options) end

Sequence.exclusive_scan = gp.exclusive_scan

--- Applies `f` to each element, and gives the `inclusive_scan` of the results, in one pass.
--- ```lua
--- gp.range(3):transform_inclusive_scan(_1 * _1) --> i64[3] on cpu {1, 5, 14}
--- ```
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.inclusive_scan
---@param options? gp.options.inclusive_scan
---@return gp.Sequence ...
function gp.transform_inclusive_scan(seq, f, op, options) end

--- Queues `gp.transform_inclusive_scan`, and returns a future for its results.
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.inclusive_scan.async
---@param options? gp.options.inclusive_scan.async
---@return gp.Future
function Async.transform_inclusive_scan(seq, f, op, options) end

Sequence.transform_inclusive_scan = gp.transform_inclusive_scan

--- Applies `f` to each element, and gives the `exclusive_scan` of the results, in one pass.
--- ```lua
--- gp.range(3):transform_exclusive_scan(_1 * _1) --> i64[3] on cpu {0, 1, 5}
--- ```
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.inclusive_scan
---@param options? gp.options.inclusive_scan
---@return gp.Sequence ...
function gp.transform_exclusive_scan(seq, f, op, options) end

--- Queues `gp.transform_exclusive_scan`, and returns a future for its results.
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.inclusive_scan.async
---@param options? gp.options.inclusive_scan.async
---@return gp.Future
function Async.transform_exclusive_scan(seq, f, op, options) end

Sequence.transform_exclusive_scan = gp.transform_exclusive_scan

---@class gp.options.reduce
--- Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
--- then does not wait. An index that would be nil is stored as 0.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- The initial value, which comes before the first element. It is a Lua value, or a composition without
--- placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.
---@field init? gp.Operand|gp.Operand[]
--- The type in which the elements are combined. For tuples, give a list.
---@field type? gp.Type|gp.Type[]
--- Skips the tests of whether the operator is associative.
---@field assume_associative? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.reduce.async: gp.options.reduce
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Combines all the elements by `op`, in pairwise order. `op` must be associative, and is `"add"` by default.
--- For a zip, a named operator applies to each part. An empty sequence gives `init` if there is one, or else
--- a named operator's identity, or else nil.
--- ```lua
--- gp.range(5):reduce("mul") --> 120
--- gp.zip(gp.vector({ 3, 1 }), gp.vector({ 5, 7 })):reduce("min") --> 1  5
--- ```
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.reduce
---@param options? gp.options.reduce
---@return any ...
function gp.reduce(seq, op, options) end

--- Queues `gp.reduce`, and returns a future for its results.
---@param seq gp.Sequence
---@param op? gp.Operator|gp.options.reduce.async
---@param options? gp.options.reduce.async
---@return gp.Future
function Async.reduce(seq, op, options) end

Sequence.reduce = gp.reduce

--- Applies `f` to each element, and reduces the results by `op`, in one pass.
--- ```lua
--- gp.range(3):transform_reduce(_1 * _1) --> 14
--- ```
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.reduce
---@param options? gp.options.reduce
---@return any ...
function gp.transform_reduce(seq, f, op, options) end

--- Queues `gp.transform_reduce`, and returns a future for its results.
---@param seq gp.Sequence
---@param f gp.Operator
---@param op? gp.Operator|gp.options.reduce.async
---@param options? gp.options.reduce.async
---@return gp.Future
function Async.transform_reduce(seq, f, op, options) end

Sequence.transform_reduce = gp.transform_reduce

---@class gp.options.sum
--- Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
--- then does not wait. An index that would be nil is stored as 0.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- The initial value, which comes before the first element. It is a Lua value, or a composition without
--- placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.
---@field init? gp.Operand|gp.Operand[]
--- The type in which the elements are combined. For tuples, give a list.
---@field type? gp.Type|gp.Type[]
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.sum.async: gp.options.sum
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The sum of the elements. For a zip, one sum for each of its sequences. Integers are added in 64 bits.
--- ```lua
--- gp.range(100):sum() --> 5050
--- gp.range(6):reshape(2, 3):sum({ axis = 1 }) --> i64[3] on cpu {5, 7, 9}
--- ```
---@param seq gp.Sequence
---@param options? gp.options.sum
---@return any ...
function gp.sum(seq, options) end

--- Queues `gp.sum`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.sum.async
---@return gp.Future
function Async.sum(seq, options) end

Sequence.sum = gp.sum

--- The sum of `a[i] * b[i]` over all `i`. Integers are multiplied and added in 64 bits.
--- ```lua
--- gp.range(3):inner_product(gp.range(4, 6)) --> 32
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.sum
---@return any
function gp.inner_product(a, b, options) end

--- Queues `gp.inner_product`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.sum.async
---@return gp.Future
function Async.inner_product(a, b, options) end

Sequence.inner_product = gp.inner_product

---@class gp.options.min
--- Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
--- then does not wait. An index that would be nil is stored as 0.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.min.async: gp.options.min
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The least element, or nil if the sequence is empty. If any element is NaN, so is the result. A zip's
--- tuples are compared lexicographically.
--- ```lua
--- gp.vector("i64", { 5, 2, 8 }):min() --> 2
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return any ...
function gp.min(seq, options) end

--- Queues `gp.min`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.min(seq, options) end

Sequence.min = gp.min

--- The greatest element, by the rules of `min`.
--- ```lua
--- gp.vector("i64", { 5, 2, 8 }):max() --> 8
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return any ...
function gp.max(seq, options) end

--- Queues `gp.max`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.max(seq, options) end

Sequence.max = gp.max

--- The index and the value of the first least element, by the rules of `min`.
--- ```lua
--- gp.vector("i64", { 5, 3, 3 }):min_element() --> 2  3
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return integer
---@return any ...
function gp.min_element(seq, options) end

--- Queues `gp.min_element`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.min_element(seq, options) end

Sequence.min_element = gp.min_element

--- The index and the value of the first greatest element, by the rules of `min`.
--- ```lua
--- gp.vector("i64", { 5, 8, 8 }):max_element() --> 2  8
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return integer
---@return any ...
function gp.max_element(seq, options) end

--- Queues `gp.max_element`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.max_element(seq, options) end

Sequence.max_element = gp.max_element

--- How many elements equal `x`.
--- ```lua
--- gp.vector("i64", { 5, 8, 8 }):count(8) --> 2
--- ```
---@param seq gp.Sequence
---@param x gp.Operand|gp.Operand[]
---@param options? gp.options.min
---@return integer
function gp.count(seq, x, options) end

--- Queues `gp.count`, and returns a future for its results.
---@param seq gp.Sequence
---@param x gp.Operand|gp.Operand[]
---@param options? gp.options.min.async
---@return gp.Future
function Async.count(seq, x, options) end

Sequence.count = gp.count

--- The number of elements for which `pred` is true.
--- ```lua
--- gp.range(10):count_if(_1:gt(7)) --> 3
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min
---@param options? gp.options.min
---@return integer
function gp.count_if(seq, pred, options) end

--- Queues `gp.count_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min.async
---@param options? gp.options.min.async
---@return gp.Future
function Async.count_if(seq, pred, options) end

Sequence.count_if = gp.count_if

--- Whether `pred` holds for every element.
--- ```lua
--- gp.range(10):all_of(_1:gt(7)) --> false
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min
---@param options? gp.options.min
---@return boolean
function gp.all_of(seq, pred, options) end

--- Queues `gp.all_of`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min.async
---@param options? gp.options.min.async
---@return gp.Future
function Async.all_of(seq, pred, options) end

Sequence.all_of = gp.all_of

--- Whether `pred` holds for some element.
--- ```lua
--- gp.range(10):any_of(_1:gt(7)) --> true
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min
---@param options? gp.options.min
---@return boolean
function gp.any_of(seq, pred, options) end

--- Queues `gp.any_of`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min.async
---@param options? gp.options.min.async
---@return gp.Future
function Async.any_of(seq, pred, options) end

Sequence.any_of = gp.any_of

--- Whether `pred` holds for no element.
--- ```lua
--- gp.range(10):none_of(_1:gt(10)) --> true
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min
---@param options? gp.options.min
---@return boolean
function gp.none_of(seq, pred, options) end

--- Queues `gp.none_of`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min.async
---@param options? gp.options.min.async
---@return gp.Future
function Async.none_of(seq, pred, options) end

Sequence.none_of = gp.none_of

--- The index of the first element that equals `x`, or nil.
--- ```lua
--- gp.vector("i64", { 5, 8, 8 }):find(8) --> 2
--- ```
---@param seq gp.Sequence
---@param x gp.Operand|gp.Operand[]
---@param options? gp.options.min
---@return integer?
function gp.find(seq, x, options) end

--- Queues `gp.find`, and returns a future for its results.
---@param seq gp.Sequence
---@param x gp.Operand|gp.Operand[]
---@param options? gp.options.min.async
---@return gp.Future
function Async.find(seq, x, options) end

Sequence.find = gp.find

--- The index of the first element for which `pred` holds, or nil.
--- ```lua
--- gp.vector("i64", { 5, 8, 8 }):find_if(_1:gt(9)) --> nil
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min
---@param options? gp.options.min
---@return integer?
function gp.find_if(seq, pred, options) end

--- Queues `gp.find_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.min.async
---@param options? gp.options.min.async
---@return gp.Future
function Async.find_if(seq, pred, options) end

Sequence.find_if = gp.find_if

--- Whether two sequences have equal elements. They must have the same length.
--- ```lua
--- gp.vector("i64", { 1, 2, 3 }):equal(gp.range(3)) --> true
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.min
---@return boolean
function gp.equal(a, b, options) end

--- Queues `gp.equal`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.equal(a, b, options) end

Sequence.equal = gp.equal

--- The first index at which two sequences differ, or nil. They must have the same length.
--- ```lua
--- gp.vector("i64", { 1, 2, 4 }):mismatch(gp.range(3)) --> 3
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.min
---@return integer?
function gp.mismatch(a, b, options) end

--- Queues `gp.mismatch`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.mismatch(a, b, options) end

Sequence.mismatch = gp.mismatch

---@class gp.options.is_sorted
--- Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
--- then does not wait. An index that would be nil is stored as 0.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- The order is from greatest to least.
---@field descending? boolean
--- Computes the key that each element is ordered by. The key may be a tuple.
---@field by? gp.Operator
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.is_sorted.async: gp.options.is_sorted
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Whether the elements are already in the order that `sort` would give them, with the same arguments.
--- ```lua
--- gp.vector("i64", { 5, 8, 8 }):is_sorted() --> true
--- ```
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.is_sorted
---@param options? gp.options.is_sorted
---@return boolean
function gp.is_sorted(seq, comparison, options) end

--- Queues `gp.is_sorted`, and returns a future for its results.
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.is_sorted.async
---@param options? gp.options.is_sorted.async
---@return gp.Future
function Async.is_sorted(seq, comparison, options) end

Sequence.is_sorted = gp.is_sorted

---@class gp.options.copy_if
--- Stores the result at the start of this sequence, and returns that part as a slice. If the result does not
--- fit, that is a fault.
---@field out? gp.Sequence
--- Stores the result's length in this sequence of one integer. If `out` is given too, the call neither waits
--- nor allocates a result, and returns the whole of `out`.
---@field count? gp.Sequence
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.copy_if.async: gp.options.copy_if
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The elements for which `pred` is true. `pred` may also be a sequence of `bool`s that says which to keep.
--- ```lua
--- gp.range(5):copy_if(_1:gt(3)) --> i64[2] on cpu {4, 5}
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if
---@param options? gp.options.copy_if
---@return gp.Sequence ...
function gp.copy_if(seq, pred, options) end

--- Queues `gp.copy_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if.async
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.copy_if(seq, pred, options) end

Sequence.copy_if = gp.copy_if

--- The elements that `copy_if` leaves out.
--- ```lua
--- gp.range(5):remove_if(_1:gt(3)) --> i64[3] on cpu {1, 2, 3}
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if
---@param options? gp.options.copy_if
---@return gp.Sequence ...
function gp.remove_if(seq, pred, options) end

--- Queues `gp.remove_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if.async
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.remove_if(seq, pred, options) end

Sequence.remove_if = gp.remove_if

--- The elements that `copy_if` would keep, and as a second result those that it would drop. To store them,
--- give `out = { kept, rest }`. Each needs room only for its own elements, and either may be `gp.discard`. A
--- zip of the two serves too, if they are equally long.
--- ```lua
--- gp.range(3):partition(_1:gt(2)) --> i64[1] on cpu {3}  i64[2] on cpu {1, 2}
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if
---@param options? gp.options.copy_if
---@return gp.Sequence
---@return gp.Sequence ...
function gp.partition(seq, pred, options) end

--- Queues `gp.partition`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if.async
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.partition(seq, pred, options) end

Sequence.partition = gp.partition

--- The indices, as `i64`, of the elements for which `pred` holds. It may also be a sequence of `bool`s.
--- ```lua
--- gp.vector("i64", { 9, 0, 7 }):indices_if(_1:gt(0)) --> i64[2] on cpu {1, 3}
--- ```
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if
---@param options? gp.options.copy_if
---@return gp.Sequence
function gp.indices_if(seq, pred, options) end

--- Queues `gp.indices_if`, and returns a future for its results.
---@param seq gp.Sequence
---@param pred? gp.Operator|gp.Sequence|gp.options.copy_if.async
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.indices_if(seq, pred, options) end

Sequence.indices_if = gp.indices_if

--- The first element of each run.
--- ```lua
--- gp.vector("i64", { 5, 5, 8, 5 }):unique() --> i64[3] on cpu {5, 8, 5}
--- ```
---@param seq gp.Sequence
---@param options? gp.options.copy_if
---@return gp.Sequence ...
function gp.unique(seq, options) end

--- Queues `gp.unique`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.unique(seq, options) end

Sequence.unique = gp.unique

--- The first key and the first value of each run of keys.
--- ```lua
--- keys, values = gp.vector("i64", { 5, 5, 8 }), gp.range(3)
--- keys:unique_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {1, 3}
--- ```
---@param keys gp.Sequence
---@param values gp.Sequence
---@param options? gp.options.copy_if
---@return gp.Sequence
---@return gp.Sequence ...
function gp.unique_by_key(keys, values, options) end

--- Queues `gp.unique_by_key`, and returns a future for its results.
---@param keys gp.Sequence
---@param values gp.Sequence
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.unique_by_key(keys, values, options) end

Sequence.unique_by_key = gp.unique_by_key

---@class gp.options.reduce_by_key
--- Stores the result at the start of this sequence, and returns that part as a slice. If the result does not
--- fit, that is a fault.
---@field out? gp.Sequence
--- Stores the result's length in this sequence of one integer. If `out` is given too, the call neither waits
--- nor allocates a result, and returns the whole of `out`.
---@field count? gp.Sequence
--- The initial value, which comes before the first element. It is a Lua value, or a composition without
--- placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.
---@field init? gp.Operand|gp.Operand[]
--- The type in which the elements are combined. For tuples, give a list.
---@field type? gp.Type|gp.Type[]
--- Skips the tests of whether the operator is associative.
---@field assume_associative? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.reduce_by_key.async: gp.options.reduce_by_key
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- For each run of keys, the key and the run's values combined by `op`, which is `"add"` by default. The bits
--- are those that a scan with `keys` gives at the run's end. For a zip, a named operator applies to each
--- sequence separately.
--- ```lua
--- keys, values = gp.vector("i64", { 5, 5, 8 }), gp.range(4, 6)
--- keys:reduce_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {9, 6}
--- ```
---@param keys gp.Sequence
---@param values gp.Sequence
---@param op? gp.Operator|gp.options.reduce_by_key
---@param options? gp.options.reduce_by_key
---@return gp.Sequence
---@return gp.Sequence ...
function gp.reduce_by_key(keys, values, op, options) end

--- Queues `gp.reduce_by_key`, and returns a future for its results.
---@param keys gp.Sequence
---@param values gp.Sequence
---@param op? gp.Operator|gp.options.reduce_by_key.async
---@param options? gp.options.reduce_by_key.async
---@return gp.Future
function Async.reduce_by_key(keys, values, op, options) end

Sequence.reduce_by_key = gp.reduce_by_key

--- Each run's value, and its length as `i64`.
--- ```lua
--- v = gp.vector("i64", { 5, 5, 8 })
--- v:run_length_encode() --> i64[2] on cpu {5, 8}  i64[2] on cpu {2, 1}
--- ```
---@param seq gp.Sequence
---@param options? gp.options.copy_if
---@return gp.Sequence
---@return gp.Sequence ...
function gp.run_length_encode(seq, options) end

--- Queues `gp.run_length_encode`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.run_length_encode(seq, options) end

Sequence.run_length_encode = gp.run_length_encode

--- Repeats each `values[i]` `counts[i]` times.
--- ```lua
--- gp.range(3):expand({ 2, 0, 1 }) --> i64[3] on cpu {1, 1, 3}
--- ```
---@param values gp.Sequence
---@param counts gp.Sequence|integer[]
---@param options? gp.options.copy_if
---@return gp.Sequence ...
function gp.expand(values, counts, options) end

--- Queues `gp.expand`, and returns a future for its results.
---@param values gp.Sequence
---@param counts gp.Sequence|integer[]
---@param options? gp.options.copy_if.async
---@return gp.Future
function Async.expand(values, counts, options) end

Sequence.expand = gp.expand

---@class gp.options.sort
--- The order is from greatest to least.
---@field descending? boolean
--- Computes the key that each element is ordered by. The key may be a tuple.
---@field by? gp.Operator
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- The index at which each segment starts, as for `reduce_segments`. Each segment is sorted on its own.
--- Elements before the first start stay where they are. It cannot be given together with `axis`.
---@field starts? gp.Sequence|integer[]
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.sort.async: gp.options.sort
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Sorts in place, stably, and returns `v`.
--- ```lua
--- gp.vector("i64", { 5, 8, 2 }):sort() --> i64[3] on cpu {2, 5, 8}
--- v = gp.vector("i64", { 5, 8, 2, 1 })
--- v:sort(function(a, b) return a > b end) --> i64[4] on cpu {8, 5, 2, 1}
--- v:sort({ starts = { 1, 3 } }) --> i64[4] on cpu {5, 8, 1, 2}
--- ```
---@param v gp.Sequence
---@param comparison? gp.Operator|gp.options.sort
---@param options? gp.options.sort
---@return gp.Sequence
function gp.sort(v, comparison, options) end

--- Queues `gp.sort`, and returns a future for its results.
---@param v gp.Sequence
---@param comparison? gp.Operator|gp.options.sort.async
---@param options? gp.options.sort.async
---@return gp.Future
function Async.sort(v, comparison, options) end

Sequence.sort = gp.sort

--- Sorts both in place by the keys, and returns them.
--- ```lua
--- keys, values = gp.vector("i64", { 8, 5 }), gp.vector("i64", { 1, 2 })
--- keys:sort_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {2, 1}
--- ```
---@param keys gp.Sequence
---@param values gp.Sequence
---@param comparison? gp.Operator|gp.options.sort
---@param options? gp.options.sort
---@return gp.Sequence
---@return gp.Sequence
function gp.sort_by_key(keys, values, comparison, options) end

--- Queues `gp.sort_by_key`, and returns a future for its results.
---@param keys gp.Sequence
---@param values gp.Sequence
---@param comparison? gp.Operator|gp.options.sort.async
---@param options? gp.options.sort.async
---@return gp.Future
function Async.sort_by_key(keys, values, comparison, options) end

Sequence.sort_by_key = gp.sort_by_key

---@class gp.options.sorted
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- The order is from greatest to least.
---@field descending? boolean
--- Computes the key that each element is ordered by. The key may be a tuple.
---@field by? gp.Operator
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- The index at which each segment starts, as for `reduce_segments`. Each segment is sorted on its own.
--- Elements before the first start stay where they are. It cannot be given together with `axis`.
---@field starts? gp.Sequence|integer[]
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.sorted.async: gp.options.sorted
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The sorted elements, in a new vector.
--- ```lua
--- gp.range(-2, 1):sorted({ by = "abs" }) --> i64[4] on cpu {0, -1, 1, -2}
--- m = gp.vector("i64", { 5, 8, 2, 9, 1, 4 }):reshape(2, 3)
--- m:sorted({ axis = 2 })[2] --> i64[3] on cpu {1, 4, 9}
--- ```
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.sorted
---@param options? gp.options.sorted
---@return gp.Sequence ...
function gp.sorted(seq, comparison, options) end

--- Queues `gp.sorted`, and returns a future for its results.
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.sorted.async
---@param options? gp.options.sorted.async
---@return gp.Future
function Async.sorted(seq, comparison, options) end

Sequence.sorted = gp.sorted

--- The `i64` indices that put the elements in order, so that `seq:gather(seq:argsort())` is sorted. That
--- holds with `starts` too. With `axis`, they are indices within each line.
--- ```lua
--- gp.vector("i64", { 5, 8, 2 }):argsort() --> i64[3] on cpu {3, 1, 2}
--- ```
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.sorted
---@param options? gp.options.sorted
---@return gp.Sequence
function gp.argsort(seq, comparison, options) end

--- Queues `gp.argsort`, and returns a future for its results.
---@param seq gp.Sequence
---@param comparison? gp.Operator|gp.options.sorted.async
---@param options? gp.options.sorted.async
---@return gp.Future
function Async.argsort(seq, comparison, options) end

Sequence.argsort = gp.argsort

---@class gp.options.top_k
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- Computes the key that each element is ordered by. The key may be a tuple.
---@field by? gp.Operator
--- Takes the least elements, in place of the greatest.
---@field least? boolean
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.top_k.async: gp.options.top_k
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The `k` greatest elements, from the greatest down, and their `i64` indices. With `least`, it gives the `k`
--- least, from the least up. A zip gives a vector for each of its parts, and then the indices. Unless `k` is
--- a large share of `#seq`, this takes much less time than a sort.
---
--- The elements are the first `k` that a stable sort would give. So of equal elements the first wins, a zip
--- is compared part by part, and a NaN is chosen only if there are too few numbers. A `k` greater than `#seq`
--- is an error. With `axis`, each line gives `k` elements, and the indices count along that line.
--- ```lua
--- v = gp.vector("i64", { 5, 8, 2, 8 })
--- v:top_k(3) --> i64[3] on cpu {8, 8, 5}  i64[3] on cpu {2, 4, 1}
--- v:top_k(1, { least = true }) --> i64[1] on cpu {2}  i64[1] on cpu {3}
--- ```
---@param seq gp.Sequence
---@param k integer
---@param options? gp.options.top_k
---@return gp.Sequence ...
---@return gp.Sequence
function gp.top_k(seq, k, options) end

--- Queues `gp.top_k`, and returns a future for its results.
---@param seq gp.Sequence
---@param k integer
---@param options? gp.options.top_k.async
---@return gp.Future
function Async.top_k(seq, k, options) end

Sequence.top_k = gp.top_k

--- Permutes in place, and returns `v`. The order depends only on the seed and `#v`.
--- ```lua
--- gp.range(5):clone():shuffle(1) --> i64[5] on cpu {3, 5, 1, 4, 2}
--- ```
---@param v gp.Sequence
---@param seed integer
---@param options? gp.options.generate
---@return gp.Sequence
function gp.shuffle(v, seed, options) end

--- Queues `gp.shuffle`, and returns a future for its results.
---@param v gp.Sequence
---@param seed integer
---@param options? gp.options.generate.async
---@return gp.Future
function Async.shuffle(v, seed, options) end

Sequence.shuffle = gp.shuffle

---@class gp.options.lower_bound
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- The order is from greatest to least.
---@field descending? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.lower_bound.async: gp.options.lower_bound
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- For each needle (a value to look for), the index of the first element that does not sort before it, or
--- `#sorted + 1` if there is none. A single needle gives a Lua value, and a list or sequence of needles gives
--- a vector. If `sorted` is a zip, a list is one needle, with a value for each part.
--- ```lua
--- sorted = gp.vector("i64", { 2, 5, 5, 8 })
--- sorted:lower_bound(5) --> 2
--- sorted:lower_bound({ 5, 9 }) --> i64[2] on cpu {2, 5}
--- ```
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound
---@param options? gp.options.lower_bound
---@return any
function gp.lower_bound(sorted, needles, comparison, options) end

--- Queues `gp.lower_bound`, and returns a future for its results.
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound.async
---@param options? gp.options.lower_bound.async
---@return gp.Future
function Async.lower_bound(sorted, needles, comparison, options) end

Sequence.lower_bound = gp.lower_bound

--- Like `lower_bound`, but finds the first element that sorts after the needle.
--- ```lua
--- gp.vector("i64", { 2, 5, 5, 8 }):upper_bound(5) --> 4
--- ```
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound
---@param options? gp.options.lower_bound
---@return any
function gp.upper_bound(sorted, needles, comparison, options) end

--- Queues `gp.upper_bound`, and returns a future for its results.
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound.async
---@param options? gp.options.lower_bound.async
---@return gp.Future
function Async.upper_bound(sorted, needles, comparison, options) end

Sequence.upper_bound = gp.upper_bound

--- Like `lower_bound`, but tells whether any element sorts as equal to the needle.
--- ```lua
--- sorted = gp.vector("i64", { 2, 5, 5, 8 })
--- sorted:binary_search(gp.range(4, 5)) --> bool[2] on cpu {false, true}
--- ```
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound
---@param options? gp.options.lower_bound
---@return any
function gp.binary_search(sorted, needles, comparison, options) end

--- Queues `gp.binary_search`, and returns a future for its results.
---@param sorted gp.Sequence
---@param needles gp.Sequence|gp.Value|gp.Value[]
---@param comparison? gp.Operator|gp.options.lower_bound.async
---@param options? gp.options.lower_bound.async
---@return gp.Future
function Async.binary_search(sorted, needles, comparison, options) end

Sequence.binary_search = gp.binary_search

--- The elements of both, in order. Among equal ones, those of `a` come first.
--- ```lua
--- gp.range(1, 3):merge(gp.range(2, 3)) --> i64[5] on cpu {1, 2, 2, 3, 3}
--- function is_nearer(a, b) return math.abs(a) < math.abs(b) end
--- a, b = gp.vector({ 1, -4 }), gp.vector({ -2, 3 })
--- a:merge(b, is_nearer) --> i64[4] on cpu {1, -2, 3, -4}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.lower_bound
---@param options? gp.options.lower_bound
---@return gp.Sequence ...
function gp.merge(a, b, comparison, options) end

--- Queues `gp.merge`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.lower_bound.async
---@param options? gp.options.lower_bound.async
---@return gp.Future
function Async.merge(a, b, comparison, options) end

Sequence.merge = gp.merge

--- The merged keys, and the values in the same order.
--- ```lua
--- a, b = gp.vector("i64", { 1, 3 }), gp.vector("i64", { 2 })
--- keys, values = gp.merge_by_key(a, b, gp.range(2), gp.range(9, 9))
--- values --> i64[3] on cpu {1, 9, 2}
--- ```
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.lower_bound
---@param options? gp.options.lower_bound
---@return gp.Sequence
---@return gp.Sequence ...
function gp.merge_by_key(keys1, keys2, values1, values2, comparison, options) end

--- Queues `gp.merge_by_key`, and returns a future for its results.
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.lower_bound.async
---@param options? gp.options.lower_bound.async
---@return gp.Future
function Async.merge_by_key(keys1, keys2, values1, values2, comparison, options) end

Sequence.merge_by_key = gp.merge_by_key

---@class gp.options.set_union
--- Stores the result at the start of this sequence, and returns that part as a slice. If the result does not
--- fit, that is a fault.
---@field out? gp.Sequence
--- Stores the result's length in this sequence of one integer. If `out` is given too, the call neither waits
--- nor allocates a result, and returns the whole of `out`.
---@field count? gp.Sequence
--- The order is from greatest to least.
---@field descending? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.set_union.async: gp.options.set_union
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The elements that are in `a` or `b`. One that is m times in `a` and n times in `b` appears max(m, n)
--- times.
--- ```lua
--- gp.range(1, 3):set_union(gp.range(3, 4)) --> i64[4] on cpu {1, 2, 3, 4}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence ...
function gp.set_union(a, b, comparison, options) end

--- Queues `gp.set_union`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_union(a, b, comparison, options) end

Sequence.set_union = gp.set_union

--- The elements that are in both. One that is m times in `a` and n times in `b` appears min(m, n) times.
--- ```lua
--- gp.range(1, 3):set_intersection(gp.range(3, 4)) --> i64[1] on cpu {3}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence ...
function gp.set_intersection(a, b, comparison, options) end

--- Queues `gp.set_intersection`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_intersection(a, b, comparison, options) end

Sequence.set_intersection = gp.set_intersection

--- What is left of `a` after each element of `b` has removed one element that is equal to it.
--- ```lua
--- gp.range(1, 3):set_difference(gp.range(3, 4)) --> i64[2] on cpu {1, 2}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence ...
function gp.set_difference(a, b, comparison, options) end

--- Queues `gp.set_difference`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_difference(a, b, comparison, options) end

Sequence.set_difference = gp.set_difference

--- The merge of `a:set_difference(b)` and `b:set_difference(a)`.
--- ```lua
--- a, b = gp.range(1, 3), gp.range(3, 4)
--- a:set_symmetric_difference(b) --> i64[3] on cpu {1, 2, 4}
--- ```
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence ...
function gp.set_symmetric_difference(a, b, comparison, options) end

--- Queues `gp.set_symmetric_difference`, and returns a future for its results.
---@param a gp.Sequence
---@param b gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_symmetric_difference(a, b, comparison, options) end

Sequence.set_symmetric_difference = gp.set_symmetric_difference

--- The `set_union` of the keys, and the value of each. A key that is in both inputs has its value from
--- `values1`.
--- ```lua
--- a, b = gp.range(1, 3), gp.range(3, 4)
--- keys, values = a:set_union_by_key(b, a * 10, b * 100)
--- values --> i64[4] on cpu {10, 20, 30, 400}
--- ```
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence
---@return gp.Sequence ...
function gp.set_union_by_key(keys1, keys2, values1, values2, comparison, options) end

--- Queues `gp.set_union_by_key`, and returns a future for its results.
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_union_by_key(keys1, keys2, values1, values2, comparison, options) end

Sequence.set_union_by_key = gp.set_union_by_key

--- The `set_intersection` of the keys, and the value of each. The values all come from `values1`, so you may
--- leave out `values2`.
--- ```lua
--- a, b = gp.range(1, 3), gp.range(3, 4)
--- keys, values = a:set_intersection_by_key(b, a * 10)
--- values --> i64[1] on cpu {30}
--- ```
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2? gp.Sequence|gp.options.set_union
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence
---@return gp.Sequence ...
function gp.set_intersection_by_key(keys1, keys2, values1, values2, comparison, options) end

--- Queues `gp.set_intersection_by_key`, and returns a future for its results.
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2? gp.Sequence|gp.options.set_union.async
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_intersection_by_key(keys1, keys2, values1, values2, comparison, options) end

Sequence.set_intersection_by_key = gp.set_intersection_by_key

--- The `set_difference` of the keys, and the value of each. The values all come from `values1`, so you may
--- leave out `values2`.
--- ```lua
--- a, b = gp.range(1, 3), gp.range(3, 4)
--- keys, values = a:set_difference_by_key(b, a * 10)
--- values --> i64[2] on cpu {10, 20}
--- ```
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2? gp.Sequence|gp.options.set_union
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence
---@return gp.Sequence ...
function gp.set_difference_by_key(keys1, keys2, values1, values2, comparison, options) end

--- Queues `gp.set_difference_by_key`, and returns a future for its results.
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2? gp.Sequence|gp.options.set_union.async
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_difference_by_key(keys1, keys2, values1, values2, comparison, options) end

Sequence.set_difference_by_key = gp.set_difference_by_key

--- The `set_symmetric_difference` of the keys, and the value of each.
--- ```lua
--- a, b = gp.range(1, 3), gp.range(3, 4)
--- keys, values = a:set_symmetric_difference_by_key(b, a * 10, b * 100)
--- values --> i64[3] on cpu {10, 20, 400}
--- ```
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union
---@param options? gp.options.set_union
---@return gp.Sequence
---@return gp.Sequence ...
function gp.set_symmetric_difference_by_key(keys1, keys2, values1, values2, comparison, options) end

--- Queues `gp.set_symmetric_difference_by_key`, and returns a future for its results.
---@param keys1 gp.Sequence
---@param keys2 gp.Sequence
---@param values1 gp.Sequence
---@param values2 gp.Sequence
---@param comparison? gp.Operator|gp.options.set_union.async
---@param options? gp.options.set_union.async
---@return gp.Future
function Async.set_symmetric_difference_by_key(keys1, keys2, values1, values2, comparison, options) end

Sequence.set_symmetric_difference_by_key = gp.set_symmetric_difference_by_key

---@class gp.options.scatter
--- A sequence of `bool`s that says which elements to store. The indices of the others are not checked, but if
--- the values are a view, it still computes them.
---@field mask? gp.Sequence|boolean[]
--- Stores `op(old, value)`, where `old` is what `dst` holds. Values with the same index are first combined in
--- their order, so `op` must be associative.
---@field op? gp.Operator
--- Promises that no index repeats, which saves a sort. If one does, its element is unspecified, and `check`
--- faults.
---@field unique? boolean
--- Skips the tests of whether the operator is associative.
---@field assume_associative? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.scatter.async: gp.options.scatter
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Sets each `dst[indices[i]]` to `values[i]`, cast to the type of `dst`, and returns `dst`. `values` may
--- also be a Lua list, or a single value for all the indices. For a zip, a list is such a single value. If an
--- index repeats, its last value is stored. An index outside `dst` is a fault.
--- ```lua
--- dst = gp.vector("i64", 3)
--- gp.range(8, 9):scatter({ 3, 1 }, dst) --> i64[3] on cpu {9, 0, 8}
--- ```
---@param values gp.Sequence|gp.Operand|gp.Operand[]
---@param indices gp.Sequence|integer[]
---@param dst gp.Sequence
---@param options? gp.options.scatter
---@return gp.Sequence
function gp.scatter(values, indices, dst, options) end

--- Queues `gp.scatter`, and returns a future for its results.
---@param values gp.Sequence|gp.Operand|gp.Operand[]
---@param indices gp.Sequence|integer[]
---@param dst gp.Sequence
---@param options? gp.options.scatter.async
---@return gp.Future
function Async.scatter(values, indices, dst, options) end

Sequence.scatter = gp.scatter

---@class gp.options.bincount
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- Has a number for each element. Each bin then gives the sum of its elements' weights, in the type that
--- `sum` would give. Floats are added as by `gp.atomic.add`: exactly, and rounded once.
---@field weights? gp.Sequence|number[]
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.bincount.async: gp.options.bincount
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Counts how often each of the integers 1 to `n` occurs, as `i64`. With `weights`, it gives the sum of the
--- weights in each group instead. An index outside `1..n` is a fault.
--- ```lua
--- gp.bincount({ 3, 1, 3 }, 3) --> i64[3] on cpu {1, 0, 2}
--- gp.bincount({ 3, 1, 3 }, 3, { weights = { 0.5, 2, 4 } }) --> f64[3] on cpu {2, 0, 4.5}
--- ```
---@param indices gp.Sequence|integer[]
---@param n integer
---@param options? gp.options.bincount
---@return gp.Sequence
function gp.bincount(indices, n, options) end

--- Queues `gp.bincount`, and returns a future for its results.
---@param indices gp.Sequence|integer[]
---@param n integer
---@param options? gp.options.bincount.async
---@return gp.Future
function Async.bincount(indices, n, options) end

Sequence.bincount = gp.bincount

--- Counts the elements in each bin, as `i64`, and returns the counts and the edges. Bin k holds the elements
--- from `edges[k]` to just below `edges[k + 1]`, and the last bin also holds its upper edge. NaNs, and
--- elements outside the edges, are not counted. `out` takes the counts.
---
--- If `bins` is a number, that many bins of equal width reach from the least finite element to the greatest,
--- and the edges are `f64`. A range that is too narrow for distinct edges is widened, by 0.5 on either side
--- for a single value. Otherwise `bins` is the edges themselves. If they fall, or one is a NaN, that is a
--- fault.
---
--- With `lo` and `hi`, the bins divide [lo, hi), which leaves `hi` out, and only the counts are returned.
--- Counting from 0, an element's bin is then `floor((x - lo) * bins / (hi - lo))`. This is exact for integer
--- elements, if the bounds are whole and within [-2^63, 2^63] or [0, 2^64]. Otherwise an element that is
--- within an `f64`'s rounding error of an edge may fall on either side of it, but on the same side on every
--- device.
--- ```lua
--- counts, edges = gp.range(7):histogram(2)
--- counts --> i64[2] on cpu {3, 4}
--- edges --> f64[3] on cpu {1, 4, 7}
--- (gp.range(7):histogram({ 0, 2, 10 })) --> i64[2] on cpu {1, 6}
--- gp.range(7):histogram(2, 0, 10) --> i64[2] on cpu {4, 3}
--- ```
---@param seq gp.Sequence
---@param bins integer|gp.Sequence|number[]
---@param options? gp.options.bincount
---@return gp.Sequence
---@return gp.Sequence
function gp.histogram(seq, bins, options) end

--- Queues `gp.histogram`, and returns a future for its results.
---@param seq gp.Sequence
---@param bins integer|gp.Sequence|number[]
---@param options? gp.options.bincount.async
---@return gp.Future
function Async.histogram(seq, bins, options) end

--- Counts the elements in each bin, as `i64`, and returns the counts and the edges. Bin k holds the elements
--- from `edges[k]` to just below `edges[k + 1]`, and the last bin also holds its upper edge. NaNs, and
--- elements outside the edges, are not counted. `out` takes the counts.
---
--- If `bins` is a number, that many bins of equal width reach from the least finite element to the greatest,
--- and the edges are `f64`. A range that is too narrow for distinct edges is widened, by 0.5 on either side
--- for a single value. Otherwise `bins` is the edges themselves. If they fall, or one is a NaN, that is a
--- fault.
---
--- With `lo` and `hi`, the bins divide [lo, hi), which leaves `hi` out, and only the counts are returned.
--- Counting from 0, an element's bin is then `floor((x - lo) * bins / (hi - lo))`. This is exact for integer
--- elements, if the bounds are whole and within [-2^63, 2^63] or [0, 2^64]. Otherwise an element that is
--- within an `f64`'s rounding error of an edge may fall on either side of it, but on the same side on every
--- device.
--- ```lua
--- counts, edges = gp.range(7):histogram(2)
--- counts --> i64[2] on cpu {3, 4}
--- edges --> f64[3] on cpu {1, 4, 7}
--- (gp.range(7):histogram({ 0, 2, 10 })) --> i64[2] on cpu {1, 6}
--- gp.range(7):histogram(2, 0, 10) --> i64[2] on cpu {4, 3}
--- ```
---@param seq gp.Sequence
---@param bins integer
---@param lo number
---@param hi number
---@param options? gp.options.bincount
---@return gp.Sequence
function gp.histogram(seq, bins, lo, hi, options) end

--- Queues `gp.histogram`, and returns a future for its results.
---@param seq gp.Sequence
---@param bins integer
---@param lo number
---@param hi number
---@param options? gp.options.bincount.async
---@return gp.Future
function Async.histogram(seq, bins, lo, hi, options) end

Sequence.histogram = gp.histogram

---@class gp.options.reduce_segments
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- The initial value, which comes before the first element. It is a Lua value, or a composition without
--- placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.
---@field init? gp.Operand|gp.Operand[]
--- The type in which the elements are combined. For tuples, give a list.
---@field type? gp.Type|gp.Type[]
--- Skips the tests of whether the operator is associative.
---@field assume_associative? boolean
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.reduce_segments.async: gp.options.reduce_segments
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Reduces each segment of `seq` by `op`, which is `"add"` by default. Segment k runs from index `starts[k]`
--- to just before `starts[k + 1]`, and the last one to the end. `starts` must not decrease, and must lie in
--- `1..#seq + 1`. An empty segment gives `init` if there is one, or else a named operator's identity. Without
--- either, it is a fault.
--- ```lua
--- gp.range(5):reduce_segments({ 1, 3, 3 }) --> i64[3] on cpu {3, 0, 12}
--- ```
---@param seq gp.Sequence
---@param starts gp.Sequence|integer[]
---@param op? gp.Operator|gp.options.reduce_segments
---@param options? gp.options.reduce_segments
---@return gp.Sequence ...
function gp.reduce_segments(seq, starts, op, options) end

--- Queues `gp.reduce_segments`, and returns a future for its results.
---@param seq gp.Sequence
---@param starts gp.Sequence|integer[]
---@param op? gp.Operator|gp.options.reduce_segments.async
---@param options? gp.options.reduce_segments.async
---@return gp.Future
function Async.reduce_segments(seq, starts, op, options) end

Sequence.reduce_segments = gp.reduce_segments

--- The sum of the elements, divided by their number. It is right even if the sum itself would overflow.
--- ```lua
--- gp.range(4):mean() --> 2.5
--- gp.range(6):reshape(2, 3):mean({ axis = 2 }) --> f64[2] on cpu {2, 5}
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return number ...
function gp.mean(seq, options) end

--- Queues `gp.mean`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.mean(seq, options) end

Sequence.mean = gp.mean

---@class gp.options.variance
--- Divides by n - 1 in place of n, to estimate a population's spread from a sample of it.
---@field sample? boolean
--- Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
--- then does not wait. An index that would be nil is stored as 0.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.variance.async: gp.options.variance
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The mean of the squared deviations from the mean. The mean is found first, in a pass of its own, so a
--- large offset in the data costs no accuracy.
--- ```lua
--- gp.range(4):variance() --> 1.25
--- gp.vector({ 1, 3 }):variance({ sample = true }) --> 2.0
--- ```
---@param seq gp.Sequence
---@param options? gp.options.variance
---@return number ...
function gp.variance(seq, options) end

--- Queues `gp.variance`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.variance.async
---@return gp.Future
function Async.variance(seq, options) end

Sequence.variance = gp.variance

--- The standard deviation, which is the square root of the variance. It is right even where the variance
--- itself is too large or too small for an `f64`.
--- ```lua
--- gp.vector({ 1, 5 }):sd() --> 2.0
--- ```
---@param seq gp.Sequence
---@param options? gp.options.variance
---@return number ...
function gp.sd(seq, options) end

--- Queues `gp.sd`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.variance.async
---@return gp.Future
function Async.sd(seq, options) end

Sequence.sd = gp.sd

--- The middle element in sorted order. If there are two, it is their mean.
--- ```lua
--- gp.vector("i64", { 5, 8, 2, 6 }):median() --> 5.5
--- ```
---@param seq gp.Sequence
---@param options? gp.options.min
---@return number
function gp.median(seq, options) end

--- Queues `gp.median`, and returns a future for its results.
---@param seq gp.Sequence
---@param options? gp.options.min.async
---@return gp.Future
function Async.median(seq, options) end

Sequence.median = gp.median

---@class gp.options.quantile
--- Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must
--- have the result's length. For several results, give a zip.
---@field out? gp.Sequence
--- Works on each line of a shape along this axis, which counts from 1, or from the end if negative.
---@field axis? integer
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.quantile.async: gp.options.quantile
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The value that lies a fraction `q` of the way through the sorted elements: 0 gives the least, 0.5 the
--- median and 1 the greatest. Between two elements it is interpolated linearly, as in NumPy.
---
--- A list or sequence of fractions gives a vector, with a value for each. With `axis`, the result has a value
--- for each line, and a list of fractions becomes its first axis.
--- ```lua
--- v = gp.vector("i64", { 40, 10, 20, 35 })
--- v:quantile(0.25) --> 17.5
--- v:quantile({ 0.25, 0.75 }) --> f64[2] on cpu {17.5, 36.25}
--- ```
---@param seq gp.Sequence
---@param q number
---@param options? gp.options.quantile
---@return number
function gp.quantile(seq, q, options) end

--- Queues `gp.quantile`, and returns a future for its results.
---@param seq gp.Sequence
---@param q number
---@param options? gp.options.quantile.async
---@return gp.Future
function Async.quantile(seq, q, options) end

--- The value that lies a fraction `q` of the way through the sorted elements: 0 gives the least, 0.5 the
--- median and 1 the greatest. Between two elements it is interpolated linearly, as in NumPy.
---
--- A list or sequence of fractions gives a vector, with a value for each. With `axis`, the result has a value
--- for each line, and a list of fractions becomes its first axis.
--- ```lua
--- v = gp.vector("i64", { 40, 10, 20, 35 })
--- v:quantile(0.25) --> 17.5
--- v:quantile({ 0.25, 0.75 }) --> f64[2] on cpu {17.5, 36.25}
--- ```
---@param seq gp.Sequence
---@param q number[]|gp.Sequence
---@param options? gp.options.quantile
---@return gp.Sequence
function gp.quantile(seq, q, options) end

--- Queues `gp.quantile`, and returns a future for its results.
---@param seq gp.Sequence
---@param q number[]|gp.Sequence
---@param options? gp.options.quantile.async
---@return gp.Future
function Async.quantile(seq, q, options) end

Sequence.quantile = gp.quantile

--- The placeholders, which stand for an operator's arguments.
--- ```lua
--- f = _1 * 10 + _2
--- f(4, 2), f(_1, _1)(3) --> 42  33
--- ```
---@type gp.Composition
gp._1 = nil

---@type gp.Composition
gp._2 = nil

---@type gp.Composition
gp._3 = nil

---@type gp.Composition
gp._4 = nil

---@type gp.Composition
gp._5 = nil

---@type gp.Composition
gp._6 = nil

---@type gp.Composition
gp._7 = nil

---@type gp.Composition
gp._8 = nil

---@type gp.Composition
gp._9 = nil

---@type gp.Composition
gp._10 = nil

---@type gp.Composition
gp._11 = nil

---@type gp.Composition
gp._12 = nil

---@type gp.Composition
gp._13 = nil

---@type gp.Composition
gp._14 = nil

---@type gp.Composition
gp._15 = nil

---@type gp.Composition
gp._16 = nil

---@type gp.Composition
gp._17 = nil

---@type gp.Composition
gp._18 = nil

---@type gp.Composition
gp._19 = nil

---@type gp.Composition
gp._20 = nil

---@type gp.Composition
gp._21 = nil

---@type gp.Composition
gp._22 = nil

---@type gp.Composition
gp._23 = nil

---@type gp.Composition
gp._24 = nil

---@type gp.Composition
gp._25 = nil

---@type gp.Composition
gp._26 = nil

---@type gp.Composition
gp._27 = nil

---@type gp.Composition
gp._28 = nil

---@type gp.Composition
gp._29 = nil

---@type gp.Composition
gp._30 = nil

---@type gp.Composition
gp._31 = nil

---@type gp.Composition
gp._32 = nil

--- An operator with several results.
--- ```lua
--- gp.tuple(_1:idiv(10), _1 % 10)(42) --> 4  2
--- ```
---@param ... gp.Operand
---@return gp.Composition
function gp.tuple(...) end

--- Element `i` of `v`, read when the operator runs. An index outside `v` is a fault.
--- ```lua
--- v = gp.vector("i64", { 10, 20, 30 })
--- gp.range(2):transform(gp.op.at(v, _1 + 1)) --> i64[2] on cpu {20, 30}
--- ```
---@param v gp.Sequence
---@param i gp.Operand
---@return gp.Composition
function gp.op.at(v, i) end

--- In a Lua function, a list of `n` zeros that belongs to one element, and can be written at any index. `n`
--- is at most 256, and the same for all elements. Outside an operator it is a Lua table.
--- ```lua
--- function f(i) local a = gp.op.array("i32", 4) a[i] = 7 return a[2] end
--- gp.range(3):transform(f) --> i32[3] on cpu {0, 7, 0}
--- ```
---@param type gp.Type
---@param n integer
---@return gp.Value[]
function gp.op.array(type, n) end

---@class gp.options.explain
--- Which form to show, by default the CUDA source.
---@field kind? "cuda"|"program"
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean

---@class gp.options.explain.async: gp.options.explain
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- The CUDA source of an operator for arguments of these types, or its optimised program in a form that reads
--- much like Lua. The type `"index"` stands for the element's index, as `generate` passes it. It needs no
--- GPU.
--- ```lua
--- gp.explain(_1:sqrt(), "f32"):match("gp_sqrt_%w+") --> gp_sqrt_f32
--- program = gp.explain(_1 * 2.5, "f32", { kind = "program" })
--- program:match("[^\n]*") --> v1: f32 = mul(_1, 2.5)
--- ```
---@param op gp.Operator
---@param ... gp.Type|"index"|gp.options.explain
---@return string
function gp.explain(op, ...) end

--- Makes the optimiser run only these passes, or all of them again if given nil. With an empty list, programs
--- run as they were written. No pass changes a result, so this is for finding out what each is worth, and for
--- tests.
--- ```lua
--- gp.set_passes({})
--- program = gp.explain(_1 % 10, "i32", { kind = "program" })
--- gp.set_passes(nil)
--- program:match("mod%b()") --> mod(_1, 10)
--- ```
---@param passes? string[]
function gp.set_passes(passes) end

--- `a + b`. Its identity is 0.
--- ```lua
--- gp.op.add(7, 2) --> 9
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.add(a, b) end

Composition.add = gp.op.add
--- `gp.op.add` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.add = nil
gp.op.plus = gp.op.add
Composition.plus = gp.op.add
--- `gp.op.add` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.plus = nil

--- `a - b`.
--- ```lua
--- gp.op.sub(7, 2) --> 5
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.sub(a, b) end

Composition.sub = gp.op.sub
--- `gp.op.sub` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.sub = nil
gp.op.minus = gp.op.sub
Composition.minus = gp.op.sub
--- `gp.op.sub` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.minus = nil

--- `a * b`. Its identity is 1.
--- ```lua
--- gp.op.mul(7, 2) --> 14
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.mul(a, b) end

Composition.mul = gp.op.mul
--- `gp.op.mul` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.mul = nil
gp.op.multiplies = gp.op.mul
Composition.multiplies = gp.op.mul
--- `gp.op.mul` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.multiplies = nil

--- `a / b`, a float.
--- ```lua
--- gp.op.div(7, 2) --> 3.5
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.div(a, b) end

Composition.div = gp.op.div
--- `gp.op.div` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.div = nil
gp.op.divides = gp.op.div
Composition.divides = gp.op.div
--- `gp.op.div` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.divides = nil

--- `a // b`, rounded down.
--- ```lua
--- gp.op.idiv(-7, 2) --> -4
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.idiv(a, b) end

Composition.idiv = gp.op.idiv
--- `gp.op.idiv` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.idiv = nil

--- `a % b`, with the sign of `b`.
--- ```lua
--- gp.op.mod(-7, 2) --> 1
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.mod(a, b) end

Composition.mod = gp.op.mod
--- `gp.op.mod` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.mod = nil

--- `a ^ b`, a float.
--- ```lua
--- gp.op.pow(7, 2) --> 49.0
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.pow(a, b) end

Composition.pow = gp.op.pow
--- `gp.op.pow` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.pow = nil

--- `-x`.
--- ```lua
--- gp.op.neg(7) --> -7
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.neg(x) end

Composition.neg = gp.op.neg
--- `gp.op.neg` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.neg = nil
gp.op.negate = gp.op.neg
Composition.negate = gp.op.neg
--- `gp.op.neg` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.negate = nil

--- The magnitude.
--- ```lua
--- gp.op.abs(-7) --> 7
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.abs(x) end

Composition.abs = gp.op.abs
--- `gp.op.abs` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.abs = nil

--- 1 if `x` is positive, and -1 if it is negative. A zero or NaN gives itself.
--- ```lua
--- gp.op.sign(-7) --> -1
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.sign(x) end

Composition.sign = gp.op.sign
--- `gp.op.sign` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.sign = nil

--- `x * x`.
--- ```lua
--- gp.op.square(7) --> 49
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.square(x) end

Composition.square = gp.op.square
--- `gp.op.square` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.square = nil

--- `a * b + c`, rounded once.
--- ```lua
--- gp.op.fma(7, 2, 1) --> 15
--- ```
---@overload fun(a: gp.Value, b: gp.Value, c: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, c: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@param c gp.Operand
---@return gp.Composition
function gp.op.fma(a, b, c) end

Composition.fma = gp.op.fma
--- `gp.op.fma` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, c: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.fma = nil

--- The lesser. Its identity is the type's greatest value.
--- ```lua
--- gp.op.min(7, 2) --> 2
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.min(a, b) end

Composition.min = gp.op.min
gp.op.minimum = gp.op.min
Composition.minimum = gp.op.min
--- `gp.op.min` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.minimum = nil

--- The greater. Its identity is the type's least value.
--- ```lua
--- gp.op.max(7, 2) --> 7
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.max(a, b) end

Composition.max = gp.op.max
gp.op.maximum = gp.op.max
Composition.maximum = gp.op.max
--- `gp.op.max` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.maximum = nil

--- `x`, limited to the range from `lo` to `hi`.
--- ```lua
--- gp.op.clamp(7, 0, 5) --> 5
--- ```
---@overload fun(x: gp.Value, lo: gp.Value, hi: gp.Value): any
---@overload fun(x: gp.Input, lo: gp.Input, hi: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@param lo gp.Operand
---@param hi gp.Operand
---@return gp.Composition
function gp.op.clamp(x, lo, hi) end

Composition.clamp = gp.op.clamp
--- `gp.op.clamp` of each element, as a new vector.
---@type fun(x: gp.Input, lo: gp.Input, hi: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.clamp = nil

--- `x` itself.
--- ```lua
--- gp.op.identity(7) --> 7
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.identity(x) end

Composition.identity = gp.op.identity
--- `gp.op.identity` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.identity = nil

--- `a` if the `bool` `condition` is true, else `b`. A fault in the one not chosen is ignored.
--- ```lua
--- gp.op.where(_1:gt(0), gp.op.idiv(6, _1), 0)(0) --> 0
--- ```
---@overload fun(condition: gp.Value, a: gp.Value, b: gp.Value): any
---@overload fun(condition: gp.Input, a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param condition gp.Operand
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.where(condition, a, b) end

Composition.where = gp.op.where
--- `gp.op.where` of each element, as a new vector.
---@type fun(condition: gp.Input, a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.where = nil

--- `a == b`.
--- ```lua
--- gp.op.eq(7, 2) --> false
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.eq(a, b) end

Composition.eq = gp.op.eq
--- `gp.op.eq` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.eq = nil

--- `a ~= b`.
--- ```lua
--- gp.op.ne(7, 2) --> true
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.ne(a, b) end

Composition.ne = gp.op.ne
--- `gp.op.ne` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.ne = nil

--- `a < b`.
--- ```lua
--- gp.op.lt(7, 2) --> false
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.lt(a, b) end

Composition.lt = gp.op.lt
--- `gp.op.lt` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.lt = nil

--- `a <= b`.
--- ```lua
--- gp.op.le(7, 7) --> true
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.le(a, b) end

Composition.le = gp.op.le
--- `gp.op.le` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.le = nil

--- `a > b`.
--- ```lua
--- gp.op.gt(7, 2) --> true
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.gt(a, b) end

Composition.gt = gp.op.gt
--- `gp.op.gt` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.gt = nil

--- `a >= b`.
--- ```lua
--- gp.op.ge(2, 7) --> false
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.ge(a, b) end

Composition.ge = gp.op.ge
--- `gp.op.ge` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.ge = nil

--- Whether `x` is NaN.
--- ```lua
--- gp.op.isnan(0 / 0) --> true
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.isnan(x) end

Composition.isnan = gp.op.isnan
--- `gp.op.isnan` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.isnan = nil

--- Whether `x` is an infinity, of either sign.
--- ```lua
--- gp.op.isinf(-1 / 0) --> true
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.isinf(x) end

Composition.isinf = gp.op.isinf
--- `gp.op.isinf` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.isinf = nil

--- Whether `x` is neither an infinity nor NaN.
--- ```lua
--- gp.op.isfinite(0 / 0) --> false
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.isfinite(x) end

Composition.isfinite = gp.op.isfinite
--- `gp.op.isfinite` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.isfinite = nil

--- `a and b` of `bool`s; `b` faults only if it is needed. Its identity is true.
--- ```lua
--- gp.op.land(_1:gt(0), _1:lt(5))(7) --> false
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.land(a, b) end

Composition.land = gp.op.land
--- `gp.op.land` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.land = nil

--- `a or b` of `bool`s; `b` faults only if it is needed. Its identity is false.
--- ```lua
--- gp.op.lor(_1:lt(0), _1:gt(5))(7) --> true
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.lor(a, b) end

Composition.lor = gp.op.lor
--- `gp.op.lor` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.lor = nil

--- `not x` of a `bool`.
--- ```lua
--- gp.op.lnot(_1:gt(0))(7) --> false
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.lnot(x) end

Composition.lnot = gp.op.lnot
--- `gp.op.lnot` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.lnot = nil

--- `a & b`. Its identity has all bits set.
--- ```lua
--- gp.op.band(6, 3) --> 2
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.band(a, b) end

Composition.band = gp.op.band
--- `gp.op.band` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.band = nil

--- The bitwise or. Its identity is 0.
--- ```lua
--- gp.op.bor(6, 3) --> 7
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.bor(a, b) end

Composition.bor = gp.op.bor
--- `gp.op.bor` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.bor = nil

--- `a ~ b`. Its identity is 0.
--- ```lua
--- gp.op.bxor(6, 3) --> 5
--- ```
---@overload fun(a: gp.Value, b: gp.Value): any
---@overload fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
---@param a gp.Operand
---@param b gp.Operand
---@return gp.Composition
function gp.op.bxor(a, b) end

Composition.bxor = gp.op.bxor
--- `gp.op.bxor` of each element, as a new vector.
---@type fun(a: gp.Input, b: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.bxor = nil

--- `~x`.
--- ```lua
--- gp.op.bnot(6) --> -7
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.bnot(x) end

Composition.bnot = gp.op.bnot
--- `gp.op.bnot` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.bnot = nil

--- `x << count`.
--- ```lua
--- gp.op.shl(6, 1) --> 12
--- ```
---@overload fun(x: gp.Value, count: gp.Value): any
---@overload fun(x: gp.Input, count: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@param count gp.Operand
---@return gp.Composition
function gp.op.shl(x, count) end

Composition.shl = gp.op.shl
--- `gp.op.shl` of each element, as a new vector.
---@type fun(x: gp.Input, count: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.shl = nil

--- `x >> count`, which shifts in zeros.
--- ```lua
--- gp.op.shr(6, 1) --> 3
--- ```
---@overload fun(x: gp.Value, count: gp.Value): any
---@overload fun(x: gp.Input, count: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@param count gp.Operand
---@return gp.Composition
function gp.op.shr(x, count) end

Composition.shr = gp.op.shr
--- `gp.op.shr` of each element, as a new vector.
---@type fun(x: gp.Input, count: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.shr = nil

--- The number of set bits.
--- ```lua
--- gp.op.popcount(7) --> 3
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.popcount(x) end

Composition.popcount = gp.op.popcount
--- `gp.op.popcount` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.popcount = nil

--- Rounded down; of a float, an `i64`.
--- ```lua
--- gp.op.floor(-2.5) --> -3
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.floor(x) end

Composition.floor = gp.op.floor
--- `gp.op.floor` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.floor = nil

--- Rounded up; of a float, an `i64`.
--- ```lua
--- gp.op.ceil(-2.5) --> -2
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.ceil(x) end

Composition.ceil = gp.op.ceil
--- `gp.op.ceil` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.ceil = nil

--- The nearest whole number, and the even one of two that are as near. A float keeps its type.
--- ```lua
--- gp.op.round(2.5), gp.op.round(3.5) --> 2.0  4.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.round(x) end

Composition.round = gp.op.round
--- `gp.op.round` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.round = nil

--- Rounded towards zero. A float keeps its type.
--- ```lua
--- gp.op.trunc(-2.5) --> -2.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.trunc(x) end

Composition.trunc = gp.op.trunc
--- `gp.op.trunc` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.trunc = nil

--- The square root.
--- ```lua
--- gp.op.sqrt(9) --> 3.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.sqrt(x) end

Composition.sqrt = gp.op.sqrt
--- `gp.op.sqrt` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.sqrt = nil

--- `1 / sqrt(x)`.
--- ```lua
--- gp.op.rsqrt(4) --> 0.5
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.rsqrt(x) end

Composition.rsqrt = gp.op.rsqrt
--- `gp.op.rsqrt` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.rsqrt = nil

--- `sqrt(x * x + y * y)`, even where the squares would overflow or underflow.
--- ```lua
--- gp.op.hypot(3, 4) --> 5.0
--- ```
---@overload fun(x: gp.Value, y: gp.Value): any
---@overload fun(x: gp.Input, y: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@param y gp.Operand
---@return gp.Composition
function gp.op.hypot(x, y) end

Composition.hypot = gp.op.hypot
--- `gp.op.hypot` of each element, as a new vector.
---@type fun(x: gp.Input, y: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.hypot = nil

--- e to the power of `x`.
--- ```lua
--- gp.op.exp(0) --> 1.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.exp(x) end

Composition.exp = gp.op.exp
--- `gp.op.exp` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.exp = nil

--- 2 to the power of `x`.
--- ```lua
--- gp.op.exp2(10) --> 1024.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.exp2(x) end

Composition.exp2 = gp.op.exp2
--- `gp.op.exp2` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.exp2 = nil

--- `exp(x) - 1`, accurate near 0 too.
--- ```lua
--- gp.op.expm1(1e-20) --> 1e-20
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.expm1(x) end

Composition.expm1 = gp.op.expm1
--- `gp.op.expm1` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.expm1 = nil

--- The natural logarithm.
--- ```lua
--- gp.op.log(1) --> 0.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.log(x) end

Composition.log = gp.op.log
--- `gp.op.log` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.log = nil

--- The logarithm to base 2.
--- ```lua
--- gp.op.log2(8) --> 3.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.log2(x) end

Composition.log2 = gp.op.log2
--- `gp.op.log2` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.log2 = nil

--- The logarithm to base 10.
--- ```lua
--- gp.op.log10(1000) --> 3.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.log10(x) end

Composition.log10 = gp.op.log10
--- `gp.op.log10` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.log10 = nil

--- `log(1 + x)`, accurate near 0 too.
--- ```lua
--- gp.op.log1p(1e-20) --> 1e-20
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.log1p(x) end

Composition.log1p = gp.op.log1p
--- `gp.op.log1p` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.log1p = nil

--- The sine, of radians.
--- ```lua
--- gp.op.sin(math.pi / 2) --> 1.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.sin(x) end

Composition.sin = gp.op.sin
--- `gp.op.sin` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.sin = nil

--- The cosine, of radians.
--- ```lua
--- gp.op.cos(math.pi) --> -1.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.cos(x) end

Composition.cos = gp.op.cos
--- `gp.op.cos` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.cos = nil

--- The tangent, of radians.
--- ```lua
--- gp.op.tan(0) --> 0.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.tan(x) end

Composition.tan = gp.op.tan
--- `gp.op.tan` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.tan = nil

--- The inverse sine.
--- ```lua
--- gp.op.asin(1) --> 1.5707963267949
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.asin(x) end

Composition.asin = gp.op.asin
--- `gp.op.asin` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.asin = nil

--- The inverse cosine.
--- ```lua
--- gp.op.acos(-1) --> 3.1415926535898
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.acos(x) end

Composition.acos = gp.op.acos
--- `gp.op.acos` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.acos = nil

--- The inverse tangent.
--- ```lua
--- gp.op.atan(1) --> 0.78539816339745
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.atan(x) end

Composition.atan = gp.op.atan
--- `gp.op.atan` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.atan = nil

--- The angle of the point (x, y), from -pi to pi.
--- ```lua
--- gp.op.atan2(0, -1) --> 3.1415926535898
--- ```
---@overload fun(y: gp.Value, x: gp.Value): any
---@overload fun(y: gp.Input, x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param y gp.Operand
---@param x gp.Operand
---@return gp.Composition
function gp.op.atan2(y, x) end

Composition.atan2 = gp.op.atan2
--- `gp.op.atan2` of each element, as a new vector.
---@type fun(y: gp.Input, x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.atan2 = nil

--- The hyperbolic sine.
--- ```lua
--- gp.op.sinh(1) --> 1.1752011936438
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.sinh(x) end

Composition.sinh = gp.op.sinh
--- `gp.op.sinh` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.sinh = nil

--- The hyperbolic cosine.
--- ```lua
--- gp.op.cosh(0) --> 1.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.cosh(x) end

Composition.cosh = gp.op.cosh
--- `gp.op.cosh` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.cosh = nil

--- The hyperbolic tangent.
--- ```lua
--- gp.op.tanh(100) --> 1.0
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.tanh(x) end

Composition.tanh = gp.op.tanh
--- `gp.op.tanh` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.tanh = nil

--- The error function.
--- ```lua
--- gp.op.erf(1) --> 0.84270079294971
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.erf(x) end

Composition.erf = gp.op.erf
--- `gp.op.erf` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.erf = nil

--- Whether `x` is not zero.
--- ```lua
--- _1:bool()(7) --> true
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.bool(x) end

Composition.bool = gp.op.bool
--- `gp.op.bool` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.bool = nil

--- The cast to an integer type. An integer wraps; a float is truncated and saturates, and NaN gives 0.
--- ```lua
--- _1:u8()(300), _1:u8()(300.5) --> 44  255
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.u8(x) end

Composition.u8 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.u8 = nil
gp.op.i8 = gp.op.u8
Composition.i8 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.i8 = nil
gp.op.i16 = gp.op.u8
Composition.i16 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.i16 = nil
gp.op.u16 = gp.op.u8
Composition.u16 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.u16 = nil
gp.op.i32 = gp.op.u8
Composition.i32 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.i32 = nil
gp.op.u32 = gp.op.u8
Composition.u32 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.u32 = nil
gp.op.i64 = gp.op.u8
Composition.i64 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.i64 = nil
gp.op.u64 = gp.op.u8
Composition.u64 = gp.op.u8
--- `gp.op.u8` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.u64 = nil

--- The cast to a float type, which rounds to the nearest.
--- ```lua
--- _1:f32()(0.1) --> 0.10000000149012
--- ```
---@overload fun(x: gp.Value): any
---@overload fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
---@param x gp.Operand
---@return gp.Composition
function gp.op.f32(x) end

Composition.f32 = gp.op.f32
--- `gp.op.f32` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.f32 = nil
gp.op.f64 = gp.op.f32
Composition.f64 = gp.op.f32
--- `gp.op.f32` of each element, as a new vector.
---@type fun(x: gp.Input, options?: gp.options.concat): gp.Sequence
Sequence.f64 = nil

---@class gp.options.uniform
--- The type of the numbers, by default `f32`.
---@field type? "f32"|"f64"

---@class gp.options.uniform.async: gp.options.uniform
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- A generator of floats in [lo, hi), by default [0, 1). The bounds are first rounded to the type.
--- ```lua
--- gp.random.uniform(42)(1) --> 0.98771864175797
--- ```
---@param seed gp.Operand
---@param lo? gp.Operand|gp.options.uniform
---@param hi? gp.Operand|gp.options.uniform
---@param options? gp.options.uniform
---@return gp.Composition
function gp.random.uniform(seed, lo, hi, options) end

--- A generator of Gaussian floats, by default with mean 0 and standard deviation 1.
--- ```lua
--- ("%.2f"):format(gp.random.normal(42, 100, 15)(1)) --> 98.90
--- ```
---@param seed gp.Operand
---@param mean? gp.Operand|gp.options.uniform
---@param sd? gp.Operand|gp.options.uniform
---@param options? gp.options.uniform
---@return gp.Composition
function gp.random.normal(seed, mean, sd, options) end

--- A generator of `i64` from `lo` to `hi`, both included.
--- ```lua
--- die = gp.random.integer(42, 1, 6)
--- gp.vector("u8", 5):generate(die) --> u8[5] on cpu {2, 4, 5, 6, 2}
--- ```
---@param seed gp.Operand
---@param lo gp.Operand
---@param hi gp.Operand
---@return gp.Composition
function gp.random.integer(seed, lo, hi) end

--- Derives a new seed from `seed`, a different one for each `k`. Their random numbers are independent of each
--- other, and of those from `seed` itself. A new seed can be split again.
---
--- The result is an integer if both arguments are, and otherwise a composition. Inside a Lua function, `k`
--- may come from the data.
--- ```lua
--- x = gp.random.uniform(gp.random.split(42, 1))
--- y = gp.random.uniform(gp.random.split(42, 2))
--- ("%.3f %.3f"):format(x(1), y(1)) --> 0.889 0.588
--- ```
---@param seed gp.Operand
---@param k gp.Operand
---@return gp.Operand
function gp.random.split(seed, k) end

--- A new queue of work, to pass as the option `stream`. It has no methods.
--- ```lua
--- gp.range(100):sum({ stream = gp.stream() }) --> 5050
--- ```
---@param options? gp.options.range
---@return gp.Stream
function gp.stream(options) end

--- Waits for the work on all streams. If any of it has faulted, this raises the error.
--- ```lua
--- pcall(gp.synchronize) --> true
--- ```
function gp.synchronize() end

--- `gp.async.NAME` queues the work of `gp.NAME`, and returns a future from which you get the result later. It
--- takes the same arguments, and also the option `after`. The future keeps the call's vectors alive. Each
--- function's entry says whether it has an async form.
--- ```lua
--- squares = gp.async.transform(gp.range(3), _1 * _1)
--- gp.async.sum(gp.range(100), { after = squares }):wait() --> 5050
--- ```
---@type gp.Async
gp.async = Async

--- Whether a future's work is done. It does not wait.
--- ```lua
--- f = gp.async.sum(gp.range(100))
--- gp.synchronize()
--- f:ready() --> true
--- ```
---@param f gp.Future
---@return boolean
function Future.ready(f) end

--- Waits for a future's work, and returns the call's results. If the work has faulted, this raises the error,
--- each time that it is called.
--- ```lua
--- gp.async.sum(gp.range(100)):wait() --> 5050
--- ```
---@param f gp.Future
---@return any ...
function Future.wait(f) end

--- Like `wait`, but yields the running coroutine until the work is done. Outside a coroutine, it waits.
--- ```lua
--- task = coroutine.wrap(function()
---   return gp.async.sum(gp.range(100)):await()
--- end)
--- total = nil
--- repeat total = task() until total
--- total --> 5050
--- ```
---@param f gp.Future
---@return any ...
function Future.await(f) end

--- Calls `fn`, and records the work of its calls instead of running it. `run` then replays that work. The
--- kernels are compiled while recording. A replay reads the current contents of the vectors, but Lua values
--- stay as they were when recorded.
--- ```lua
--- v = gp.vector("i64", 2)
--- gp.record(function() v:fill(7) end) --> recording of 1 step on cpu
--- v --> i64[2] on cpu {0, 0}
--- ```
---@param fn function
---@return gp.Recording
function gp.record(fn) end

--- Replays a recording, and returns it. On a GPU, this queues one CUDA graph.
--- ```lua
--- v = gp.vector("i64", { 1, 3 })
--- double = gp.record(function() v:transform(_1 * 2, { out = v }) end)
--- double:run():run()
--- v --> i64[2] on cpu {4, 12}
--- ```
---@param r gp.Recording
---@param options? gp.options.tobytes
---@return gp.Recording
function gp.run(r, options) end

--- Queues `gp.run`, and returns a future for its results.
---@param r gp.Recording
---@param options? gp.options.tobytes.async
---@return gp.Future
function Async.run(r, options) end

Recording.run = gp.run

--- Releases a recording now, as `local r <close>` does on Lua 5.4 and 5.5. A queued replay still runs.
--- ```lua
--- r = gp.record(function() end)
--- r:free()
--- r --> gpuprim.recording (the recording was freed)
--- ```
---@param r gp.Recording
function Recording.free(r) end

--- The device on which new vectors are made. At first this is the first usable GPU, or `"cpu"` if there is
--- none. To be usable, a GPU needs NVRTC or precompiled kernels.
--- ```lua
--- gp.vector("u8", 1):device() == gp.device() --> true
--- ```
---@return gp.Device
function gp.device() end

--- Sets the default device. If it is not available, this raises an error that says why.
--- ```lua
--- gp.set_device("cpu")
--- gp.device() --> cpu
--- ```
---@param name gp.Device
function gp.set_device(name) end

--- The names of the usable devices. If a GPU is present but cannot be used, the list's field `problem` says
--- why and what to install, in a line for each such GPU. Printing the list shows that too.
--- ```lua
--- gp.devices()[1] --> cpu
--- ```
---@return gp.Devices
function gp.devices() end

--- Sets the defaults of the options `check`, `float` and `fast`, for this Lua state. Returns the former
--- defaults; pass them in again to restore them.
--- ```lua
--- former = gp.configure({ check = true })
--- fits = pcall(gp.sum, gp.vector("i32", { 50000 }):map(_1 * _1))
--- gp.configure(former)
--- fits --> false
--- ```
---@param settings? gp.Settings
---@return gp.Settings
function gp.configure(settings) end

--- Limits the memory that gpuprim may use for this Lua state. Pass nil to remove the limit. It applies to
--- `gp.stats().bytes_in_use`, plus about 2 KiB for each kernel in a recording. A limit that the host has set
--- still holds.
--- ```lua
--- gp.set_memory_limit(2 ^ 20)
--- fits = pcall(gp.vector, "f64", 2 ^ 20)
--- gp.set_memory_limit(nil)
--- fits --> false
--- ```
---@param bytes? number
function gp.set_memory_limit(bytes) end

--- Waits for all queued work, and gives back the GPU memory and pinned memory that were kept for reuse.
--- ```lua
--- gp.vector("f32", 2 ^ 20):free()
--- pooled = gp.stats().bytes_pooled
--- gp.trim()
--- gp.stats().bytes_pooled <= pooled --> true
--- ```
function gp.trim() end

---@class gp.options.precompile
--- The GPUs to compile for, as `90`, `"sm_90"` or a list; by default this machine's.
---@field arch? string|integer|(string|integer)[]

---@class gp.options.precompile.async: gp.options.precompile
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- Compiles kernels ahead of time. It calls `fn`, and stores in the kernel cache each kernel that those calls
--- would use on a GPU. Returns the number of kernels.
---
--- It needs NVRTC, but no GPU or driver. `fn` really runs, on the CPU if there is no GPU. It raises an error
--- if a kernel cannot be stored, or if the kernels do not all fit in the cache.
--- ```lua
--- function warm_up() gp.range(3):transform(_1 * _1) end
--- gp.precompile(warm_up, { arch = 90 }) --> 1
--- ```
---@param fn function
---@param options? gp.options.precompile
---@return integer
function gp.precompile(fn, options) end

--- An overview, or the help on a topic. That is a name such as `"sort"`, `"gp.op.where"` or `"f:wait"`, the
--- name of a family or a type, or the function itself.
--- ```lua
--- gp.help(gp.shuffle):match("%b()") --> (v: Sequence, seed: integer, options?)
--- ```
---@param topic? any
---@return string
function gp.help(topic) end

--- The count, least, greatest, mean and standard deviation of the elements, in a table that prints as one
--- line. It does not take a zip.
--- ```lua
--- summary = gp.vector("f64", { 1, 3, 0 / 0 }):describe()
--- summary --> f64[3]  min 1  max 3  mean 2  sd 1  nans 1
--- summary.mean --> 2.0
--- ```
---@param seq gp.Sequence
---@param options? gp.options.generate
---@return gp.Summary
function gp.describe(seq, options) end

Sequence.describe = gp.describe

---@class gp.options.plot
--- What to draw. By default that is an image for a shape, and else a line.
---@field kind? "line"|"histogram"|"image"
--- In characters, from 2 to 1000; by default 60.
---@field width? integer
--- In lines, from 2 to 1000; by default 10, or 20 for an image.
---@field height? integer
--- How many iterations a loop in an operator may run for one element before the call raises; by default a
--- million. `max_turns` is an older name for it. Giving both is an error.
---@field max_iterations? integer
---@field max_turns? integer The older name of `max_iterations`.
--- Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
--- race in `for_each`. It may be slow. `gp.configure` sets its default.
---@field check? boolean
--- The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or
--- `sqrt` of integers. By default it is `f64`, unless `gp.configure` has changed that.
---@field float? "f32"|"f64"
--- Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`.
--- Atomic sums of floats take their terms in any order. Results then differ in their last bits between
--- devices. `gp.configure` sets its default.
---@field fast? boolean
--- The stream to queue the work on, instead of the device's main stream.
---@field stream? gp.Stream

---@class gp.options.plot.async: gp.options.plot
--- Only in `gp.async`: the work starts once these are done.
---@field after? gp.Future|gp.Future[]

--- A chart of the elements, or of their distribution, as UTF-8 text. The elements are reduced on their
--- device, so only a few numbers are downloaded. It does not take a zip.
---
--- A shape is drawn as an image, with its first row at the top. Each character shows the mean of the elements
--- under it, and `?` means that none of them is finite. The image keeps its aspect, and fits within `width`
--- and `height`. With three or four axes, it shows the last two and averages over the others. But a last axis
--- of up to 4, after two longer ones, is taken as the channels of each pixel, and is averaged over.
--- ```lua
--- chart = gp.range(4):plot({ kind = "histogram", width = 4 })
--- chart:match("[^\n]*") --> 1 ┤████
--- image = gp.range(10):reshape(2, 5):plot({ width = 10 })
--- image:match("2 ┤[^\n]*") --> 2 ┤▒▒▓▓▓▓████
--- ```
---@param seq gp.Sequence
---@param options? gp.options.plot
---@return string
function gp.plot(seq, options) end

Sequence.plot = gp.plot

--- Counts of this Lua state's memory and work.
--- ```lua
--- before = gp.stats().launches
--- gp.range(3):transform(_1 * _1)
--- gp.stats().launches - before --> 1
--- ```
---@return gp.Stats
function gp.stats() end

--- A text with the versions, the devices, and why CUDA is not in use if it is not.
--- ```lua
--- gp.info():match("default device: (%S+)") --> cpu
--- ```
---@return string
function gp.info() end

--- The version of gpuprim, as three numbers with dots between.
--- ```lua
--- gp.info():find(gp._VERSION, 1, true) ~= nil --> true
--- ```
---@type string
gp._VERSION = nil

return gp
