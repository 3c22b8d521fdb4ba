-- The reference on options: each one's key, type and meaning. Where two options share a name, a prefix in the key
-- tells them apart.
return {
  {
    "out",
    "Sequence",
    [[
      Stores the result in this sequence, cast to its type, and returns it in place of a new vector. It must have
      the result's length. For several results, give a zip.]],
  },
  {
    "reductions.out",
    "Sequence",
    [[
      Stores the result in this sequence of one element, or in a zip of such sequences, and returns it. The call
      then does not wait. An index that would be nil is stored as 0.]],
  },
  {
    "compaction.out",
    "Sequence",
    [[
      Stores the result at the start of this sequence, and returns that part as a slice. If the result does not
      fit, that is a fault.]],
  },
  {
    "count",
    "Sequence",
    [[
      Stores the result's length in this sequence of one integer. If `out` is given too, the call neither waits nor
      allocates a result, and returns the whole of `out`.]],
  },
  {
    "init",
    "Operand|Operand[]",
    [[
      The initial value, which comes before the first element. It is a Lua value, or a composition without
      placeholders such as `gp.op.i64(0)` or `gp.op.at(v, 1)`. For tuples, give a list.]],
  },
  { "type", "Type|Type[]", "The type in which the elements are combined. For tuples, give a list." },
  { "generators.type", '"f32"|"f64"', "The type of the numbers, by default `f32`." },
  {
    "keys",
    "Sequence",
    [[
      A sequence or zip of the same length. The scan restarts, from `init` if there is one, wherever
      neighbouring keys differ.]],
  },
  { "reverse", "boolean", "Scans from the last element to the first." },
  { "assume_associative", "boolean", "Skips the tests of whether the operator is associative." },
  { "descending", "boolean", "The order is from greatest to least." },
  {
    "scans.starts",
    "Sequence|integer[]",
    [[
      The index at which each segment starts, as for `reduce_segments`. The scan restarts there, from `init` if there
      is one. Elements before the first start are a segment too.]],
  },
  {
    "sorts.starts",
    "Sequence|integer[]",
    [[
      The index at which each segment starts, as for `reduce_segments`. Each segment is sorted on its own. Elements
      before the first start stay where they are. It cannot be given together with `axis`.]],
  },
  {
    "axis",
    "integer",
    "Works on each line of a shape along this axis, which counts from 1, or from the end if negative.",
  },
  { "least", "boolean", "Takes the least elements, in place of the greatest." },
  { "by", "Operator", "Computes the key that each element is ordered by. The key may be a tuple." },
  {
    "mask",
    "Sequence|boolean[]",
    [[
      A sequence of `bool`s that says which elements to store. The indices of the others are not checked, but if
      the values are a view, it still computes them.]],
  },
  {
    "op",
    "Operator",
    [[
      Stores `op(old, value)`, where `old` is what `dst` holds. Values with the same index are first combined in
      their order, so `op` must be associative.]],
  },
  {
    "unique",
    "boolean",
    "Promises that no index repeats, which saves a sort. If one does, its element is unspecified, and `check` faults.",
  },
  {
    "sample",
    "boolean",
    "Divides by n - 1 in place of n, to estimate a population's spread from a sample of it.",
  },
  {
    "weights",
    "Sequence|number[]",
    [[
      Has a number for each element. Each bin then gives the sum of its elements' weights, in the type that `sum`
      would give. Floats are added as by `gp.atomic.add`: exactly, and rounded once.]],
  },
  {
    "kind",
    '"line"|"histogram"|"image"',
    "What to draw. By default that is an image for a shape, and else a line.",
  },
  { "width", "integer", "In characters, from 2 to 1000; by default 60." },
  { "height", "integer", "In lines, from 2 to 1000; by default 10, or 20 for an image." },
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
  {
    "check",
    "boolean",
    [[
      Faults where an operator's arithmetic would silently part from Lua's, where `unique` is not true, and at a
      race in `for_each`. It may be slow. `gp.configure` sets its default.]],
  },
  {
    "float",
    '"f32"|"f64"',
    [[
      The type of a float that no operand gives a type: a Lua float alone or beside an integer, and `/`, `^` or `sqrt`
      of integers. By default it is `f64`, unless `gp.configure` has changed that.]],
  },
  {
    "fast",
    "boolean",
    [[
      Lets the device round `a * b + c` once, and a GPU approximate roots, divisions and functions of `f32`. Atomic
      sums of floats take their terms in any order. Results then differ in their last bits between devices.
      `gp.configure` sets its default.]],
  },
  { "explain.kind", '"cuda"|"program"', "Which form to show, by default the CUDA source." },
  {
    "border",
    '"clamp"|"wrap"|Value',
    [[
      What an operator reads outside the shape: the nearest element, the one at the other side, or this number.
      Without it such a read is a fault. A write outside always is.]],
  },
  { "device", "Device", "The device to use instead of the default one." },
  { "wrap.device", "Device", "The device that the memory is on. The default is the CPU." },
  {
    "owner",
    "any",
    "Is kept alive for as long as the memory is in use, such as the object that it belongs to.",
  },
  { "stream", "Stream", "The stream to queue the work on, instead of the device's main stream." },
  { "after", "Future|Future[]", "Only in `gp.async`: the work starts once these are done." },
}
