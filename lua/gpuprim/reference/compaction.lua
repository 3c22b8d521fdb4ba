local OPTIONS = "compaction.out count max_iterations stream"

---@type gpuprim.FamilyDescription
return {
  title = "Compaction",
  text = [[
    These keep the order, and the length of their result depends on the data. They wait for that length, also in
    `gp.async`, unless given both `out` and `count`. With `out = gp.discard` and `count`, only the length is
    found. The type of `count` must hold the input's length, or for `expand` that of `out`.

    `out` may start where the input does. A `pred` must give `bool`s; without one, the sequence must hold them.
    A run is a stretch of neighbours that are equal by `==`, which no NaN is.]],
  {
    "copy_if(seq: Sequence, pred?: Operator|Sequence): ...Sequence",
    options = OPTIONS,
    text = "The elements for which `pred` holds. `pred` may be a sequence of `bool`s.",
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
    text = "What `copy_if` gives, and then what `remove_if` does. `out` is `gp.zip(accepted, rejected)`.",
    example = [[gp.range(3):partition(_1:gt(2)) --> i64[1] on cpu {3}  i64[2] on cpu {1, 2}]],
  },
  {
    "indices_if(seq: Sequence, pred?: Operator): Sequence",
    options = OPTIONS,
    text = "The indices, as `i64`, of the elements for which `pred` holds.",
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
    options = "compaction.out count init type assume_associative max_iterations stream",
    text = [[
      Each run's key, and the fold of its values, with the bits that a scan with `keys` gives at the run's end.
      `op` is `"add"` by default, and a named one applies to each part of a zip.]],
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
    "expand(values: Sequence, counts: Sequence): ...Sequence",
    options = OPTIONS,
    text = "Each value, as often as its count says.",
    example = [[gp.range(3):expand(gp.vector("i64", { 2, 0, 1 })) --> i64[3] on cpu {1, 1, 3}]],
  },
}
