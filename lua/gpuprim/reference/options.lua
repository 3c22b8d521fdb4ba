-- Each option's key, type and meaning. A prefix tells apart the options that share a name.
return {
  {
    "out",
    "Sequence",
    [[
      Where to store the result, cast if need be; it is then returned. It has the result's length, and is a
      zip for several results.]],
  },
  {
    "reductions.out",
    "Sequence",
    [[
      One element, or a zip of such, that gets the result and is returned. The call then does not wait, and
      an index that would be nil is 0.]],
  },
  {
    "compaction.out",
    "Sequence",
    "A sequence whose front gets the result, which is returned as a slice. One that is too short is a fault.",
  },
  {
    "count",
    "Sequence",
    [[
      One integer that gets the result's length. With `out`, which is then returned whole, the call neither
      waits nor allocates a result.]],
  },
  {
    "init",
    "Operand|Operand[]",
    [[
      Combined in at the left: a Lua value, or a composition without placeholders such as `gp.op.i64(0)` or
      `gp.op.at(v, 1)`. A list for tuples.]],
  },
  { "type", "Type|Type[]", "The accumulator's type. A list for tuples." },
  { "generators.type", '"f32"|"f64"', "The type of the numbers, by default `f32`." },
  {
    "keys",
    "Sequence",
    [[
      A sequence or zip of the same length. The scan restarts, from `init` if there is one, wherever
      neighbouring keys differ.]],
  },
  { "reverse", "boolean", "Scans the reversed sequence, and stores that reversed." },
  { "assume_associative", "boolean", "Skips the trial that refuses an operator which is not associative." },
  { "descending", "boolean", "The order is from greatest to least." },
  { "by", "Operator", "Computes each element's key, which may be a tuple." },
  {
    "mask",
    "Sequence",
    [[
      `bool`s. Elements where it is false are skipped and their indices not checked, though a view still
      computes their values.]],
  },
  {
    "op",
    "Operator",
    "Stores `op(held, value)`. The values of one index are first folded in order, so it must be associative.",
  },
  {
    "unique",
    "boolean",
    "Promises that no index repeats, which saves a sort. What a repeated one gets is unspecified.",
  },
  { "kind", '"line"|"histogram"', "What to draw, by default a line." },
  { "width", "integer", "In characters, from 2 to 1000; by default 60." },
  { "height", "integer", "In lines, from 2 to 1000; by default 10." },
  {
    "arch",
    "string|integer|(string|integer)[]",
    'The GPUs to compile for, as `90`, `"sm_90"` or a list; by default this machine\'s.',
  },
  {
    "max_iterations",
    "integer",
    [[
      How many iterations a loop in an operator may run for one element before the call raises; by default a
      million. `max_turns` is an older name for it. Giving both is an error.]],
    older_name = "max_turns",
  },
  { "device", "Device", "The device, in place of the default one." },
  { "stream", "Stream", "The queue for the work, in place of its device's main one." },
  { "after", "Future|Future[]", "Only in `gp.async`: the work starts once these are done." },
}
