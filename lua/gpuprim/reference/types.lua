-- The reference on the types that the signatures name.

---@class gpuprim.TypeDescription
---@field [1] string its name
---@field [2] string its meaning
---@field union string? what it stands for, unless it is a class
---@field fields string[][]? the name, type and meaning of each

---@type gpuprim.TypeDescription[]
return {
  { "Sequence", "A vector, a slice or a view, which may be a zip and may have a shape." },
  {
    "Type",
    "One of `bool i8 u8 i16 u16 i32 u32 i64 u64 f32 f64`, as a string.",
    union = '"bool"|"i8"|"u8"|"i16"|"u16"|"i32"|"u32"|"i64"|"u64"|"f32"|"f64"',
  },
  { "Value", "A Lua number or boolean.", union = "number|boolean" },
  { "Composition", "An expression of placeholders, such as `_1 * 2`." },
  { "Operand", "A Lua value or a composition.", union = "Value|Composition" },
  {
    "Operator",
    "An operation's name, a composition, a plain Lua function, or a number as a constant.",
    union = "Name|Composition|function|number",
  },
  { "Device", "A device's name.", union = '"cpu"|"cuda"|"cuda:0"|string' },
  {
    "Devices",
    "A list of devices' names, which may have the field `problem`.",
    union = "{ [integer]: Device, problem: string? }",
  },
  { "Stream", "A queue of work, from `gp.stream`." },
  { "Future", "Queued work and its results, from `gp.async`." },
  { "Recording", "Work to replay, from `gp.record`." },
  { "Async", "The table `gp.async`." },
  { "Uninitialized", "The value `gp.uninitialized`." },
  {
    "Summary",
    "What `describe` returns. NaNs are left out of the last four fields, which are nil if there are no numbers.",
    fields = {
      { "type", "Type", "The type of the elements." },
      { "count", "integer", "How many elements there are." },
      { "shape", "integer[]?", "The lengths of the axes, if there are several." },
      { "nans", "integer", "How many of them are NaN." },
      { "min", "number?", "The least." },
      { "max", "number?", "The greatest." },
      { "mean", "number?", "The mean." },
      { "sd", "number?", "The standard deviation, as of a whole population." },
    },
  },
  {
    "Settings",
    "The defaults of options, which `gp.configure` takes and returns.",
    fields = {
      {
        "check",
        "boolean?",
        "The default of the option `check`. At first it is false, unless `GPUPRIM_CHECK` is 1.",
      },
      { "float", '("f32"|"f64")?', 'The default of the option `float`. At first it is `"f64"`.' },
      { "fast", "boolean?", "The default of the option `fast`. At first it is false." },
    },
  },
  {
    "Stats",
    "What `gp.stats` returns.",
    fields = {
      {
        "bytes_in_use",
        "integer",
        "Memory of vectors, including temporary ones, and of futures' downloads. A host's buffers do not count.",
      },
      {
        "bytes_pooled",
        "integer",
        "Free GPU and pinned memory in the pools, which the whole process shares, and up to 16 MiB of small "
          .. "blocks that the state keeps.",
      },
      {
        "bytes_scratch",
        "integer",
        "GPU memory that streams and recordings keep for their scans and reductions.",
      },
      { "launches", "integer", "Kernel launches and other passes over data, such as fills and copies." },
      { "compiles", "integer", "Kernels and CPU programs that were compiled." },
      { "cache_loads", "integer", "Kernels that were read from the disk cache." },
      { "transfers", "integer", "Copies between the host and a GPU." },
    },
  },
}
