-- The reference on the algorithms whose result's length depends on the data. catalogue.lua explains the format.

local OPTIONS = "compaction.out count max_iterations check float fast stream"

---@type gpuprim.FamilyDescription
return {
  title = "Compaction",
  text = [[
    These keep the elements in order, and the length of their result depends on the data. So they wait for the
    device to find that length, even in `gp.async`, unless they are given both `out` and `count`. With `out =
    gp.discard` and `count`, they only find the length. The type of `count` must be able to hold the input's
    length, or for `expand` the length of `out`.

    `out` may start where the input does. A predicate `pred` must return a `bool`. If it is left out, the elements
    themselves must be `bool`s. A run is a stretch of consecutive elements that are equal by `==`, so each NaN is
    a run of its own.]],
  {
    "copy_if(seq: Sequence, pred?: Operator|Sequence): ...Sequence",
    options = OPTIONS,
    text = "The elements for which `pred` is true. `pred` may also be a sequence of `bool`s that says which to keep.",
    example = [[gp.range(5):copy_if(_1:gt(3)) --> i64[2] on cpu {4, 5}]],
  },
  {
    "remove_if(seq: Sequence, pred?: Operator|Sequence): ...Sequence",
    options = OPTIONS,
    text = "The elements that `copy_if` leaves out.",
    example = [[gp.range(5):remove_if(_1:gt(3)) --> i64[3] on cpu {1, 2, 3}]],
  },
  {
    "partition(seq: Sequence, pred?: Operator|Sequence): Sequence, ...Sequence",
    options = OPTIONS,
    text = [[
      The elements that `copy_if` would keep, and as a second result those that it would drop. To store them, give
      `out = { kept, rest }`. Each needs room only for its own elements, and either may be `gp.discard`. A zip of
      the two serves too, if they are equally long.]],
    example = [[gp.range(3):partition(_1:gt(2)) --> i64[1] on cpu {3}  i64[2] on cpu {1, 2}]],
  },
  {
    "indices_if(seq: Sequence, pred?: Operator|Sequence): Sequence",
    options = OPTIONS,
    text = "The indices, as `i64`, of the elements for which `pred` holds. It may also be a sequence of `bool`s.",
    example = [[gp.vector("i64", { 9, 0, 7 }):indices_if(_1:gt(0)) --> i64[2] on cpu {1, 3}]],
  },
  {
    "unique(seq: Sequence): ...Sequence",
    options = OPTIONS,
    text = "The first element of each run.",
    example = [[gp.vector("i64", { 5, 5, 8, 5 }):unique() --> i64[3] on cpu {5, 8, 5}]],
  },
  {
    "unique_by_key(keys: Sequence, values: Sequence): Sequence, ...Sequence",
    options = OPTIONS,
    text = "The first key and the first value of each run of keys.",
    example = [[
      keys, values = gp.vector("i64", { 5, 5, 8 }), gp.range(3)
      keys:unique_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {1, 3}]],
  },
  {
    "reduce_by_key(keys: Sequence, values: Sequence, op?: Operator): Sequence, ...Sequence",
    options = "compaction.out count init type assume_associative max_iterations check float fast stream",
    text = [[
      For each run of keys, the key and the run's values combined by `op`, which is `"add"` by default. The bits
      are those that a scan with `keys` gives at the run's end. For a zip, a named operator applies to each
      sequence separately.]],
    example = [[
      keys, values = gp.vector("i64", { 5, 5, 8 }), gp.range(4, 6)
      keys:reduce_by_key(values) --> i64[2] on cpu {5, 8}  i64[2] on cpu {9, 6}]],
  },
  {
    "run_length_encode(seq: Sequence): Sequence, ...Sequence",
    options = OPTIONS,
    text = "Each run's value, and its length as `i64`.",
    example = [[
      v = gp.vector("i64", { 5, 5, 8 })
      v:run_length_encode() --> i64[2] on cpu {5, 8}  i64[2] on cpu {2, 1}]],
  },
  {
    "expand(values: Sequence, counts: Sequence|integer[]): ...Sequence",
    options = OPTIONS,
    text = "Repeats each `values[i]` `counts[i]` times.",
    example = [[gp.range(3):expand({ 2, 0, 1 }) --> i64[3] on cpu {1, 1, 3}]],
  },
}
