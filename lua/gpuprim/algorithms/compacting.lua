-- Stream compaction: copy_if, remove_if, partition, indices_if, unique, reduce_by_key and their relatives.
-- Each is one selection, a scan that counts the marked elements and stores each at the position that its
-- count gives. So the result's length is only known afterwards.
local compat = require("gpuprim.compat")

--- What to select, as an algorithm describes it to shared.select.
---@class gpuprim.Selection
---@field marked gpuprim.Sequence a bool for each element, then the parts to keep of it; nil with `run`
---@field run fun(count: gpuprim.Sequence, out: gpuprim.Sequence)? selects in its own way; needs `most` and `kept_types`
---@field marks_first boolean? the first element is marked, whatever its bool says
---@field keeps_rejected boolean? the unmarked elements are a second result
---@field least integer? a lower bound on the length of the longest result; by default 0
---@field most integer? an upper bound on it; by default the input's length
---@field values gpuprim.Sequence? are folded by `op` from each mark to the next, into a further result
---@field op any
---@field type string? of that fold's accumulator, in place of the user's option
---@field kept_types string[]? of new vectors for the kept parts; by default the parts' own
---@field result_types string[]? of new vectors for the folds; by default the accumulator's

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local resize, type_of = internal.methods.resize, internal.methods.type

  --- One gp.discard stands for all the parts of an output.
  ---@param out gpuprim.Sequence?
  ---@param selection gpuprim.Selection
  ---@return gpuprim.Sequence?
  local function with_all_parts(out, selection)
    if out ~= gp.discard then
      return out
    end
    local discards, values = {}, selection.values
    local kept = selection.kept_types and #selection.kept_types or select("#", selection.marked:type()) - 1
    for k = 1, kept + (values and select("#", values:type()) or 0) do
      discards[k] = out
    end
    return tuples.zip(discards)
  end

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param count gpuprim.Sequence
  ---@param out gpuprim.Sequence
  ---@param rest gpuprim.Sequence? for the unmarked elements
  local function run(call, selection, count, out, rest)
    local s = selection
    if s.run then
      return s.run(count, with_all_parts(out, s))
    end
    local options = call:fold_options({ out = with_all_parts(out, s), type = s.type })
    internal.select(s.marked, count, s.marks_first, with_all_parts(rest, s), s.values, s.op, options)
  end

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param out gpuprim.Sequence
  ---@param rest gpuprim.Sequence?
  ---@return integer
  local function run_and_count(call, selection, out, rest)
    local count = call:vector("i64", 1)
    run(call, selection, count, out, rest)
    return count[1]
  end

  --- Allocates vectors for the longest possible result. If memory does not suffice for that, a first pass
  --- counts the elements, and the vectors get exactly that length.
  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param types string[]
  ---@return gpuprim.Sequence[]
  local function allocate_results(call, selection, types)
    local columns, length = {}, selection.run and selection.most or #selection.marked
    for k = 1, #types do
      columns[#columns + 1] = internal.try_allocating(call.vector, call, types[k], selection.most or length)
    end
    if #columns == #types then
      return columns
    end
    for _, column in ipairs(columns) do
      column:free()
    end
    -- If even the shortest possible result does not fit, this raises without the cost of counting.
    for _, column in ipairs(call:vectors(types, selection.least or 0)) do
      column:free()
    end
    local count = run_and_count(call, selection, gp.discard)
    return call:vectors(types, selection.keeps_rejected and math.max(count, length - count) or count)
  end

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@return gpuprim.Sequence[]
  local function select_into_new(call, selection)
    local types = selection.kept_types or { select(2, selection.marked:type()) }
    local kept = #types
    if selection.keeps_rejected then
      types = tuples.joined(types, types)
    elseif selection.values then
      local folded = selection.result_types or call:accumulator_types(selection.values, selection.op)
      types = tuples.joined(types, folded)
    end
    local columns = allocate_results(call, selection, types)
    local out = tuples.zip(selection.keeps_rejected and { compat.unpack(columns, 1, kept) } or columns)
    local rest = selection.keeps_rejected and tuples.zip({ compat.unpack(columns, kept + 1) }) or nil
    local count, options = run_and_count(call, selection, out, rest), call:stream_option()
    for k = 1, #columns do
      local column, length = columns[k], rest and k > kept and #selection.marked - count or count
      local is_mostly_unused = 4 * (length + 1) <= #column
      resize(column, length, options)
      if is_mostly_unused then -- and so cheap to copy
        internal.try_allocating(column.shrink_to_fit, column, options)
      end
    end
    return columns
  end

  --- Checks the options `out` and `count` of a partition.
  ---@param call gpuprim.Call
  ---@param parts integer
  ---@return gpuprim.Sequence[] halves for the marked elements, and for the others
  local function check_halves(call, parts)
    local out = call.options.out
    local is_list = type(out) == "table"
    if not is_list then
      call:check_out_and_count()
    end
    local halves = is_list and { rawget(out, 1), rawget(out, 2), rawget(out, 3) }
      or out == gp.discard and { out, out }
      or { internal.zipped(out) }
    if not halves[1] or not halves[2] or halves[3] ~= nil then
      call.refuse("out", "expected { kept, rest }, or gp.zip(accepted, rejected)")
    end
    call:flatten(halves)
    for _, half in ipairs(halves) do
      call.options.out = half
      call:check_out_and_count()
      call:output(half, "out", half ~= gp.discard and parts or nil)
    end
    call.options.out = out
    return halves
  end

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@return any ...
  local function partition_into_out(call, selection)
    local halves = check_halves(call, select("#", selection.marked:type()) - 1)
    local out, count = call.options.out, call.options.count
    if count then
      run(call, selection, count, halves[1], halves[2])
      return call:finish(type(out) == "table" and halves or { out })
    end
    local length = run_and_count(call, selection, halves[1], halves[2])
    local rest = out ~= gp.discard and tuples.prefix(halves[2], #selection.marked - length) or nil
    return call:finish({ tuples.prefix(halves[1], length), rest })
  end

  --- Runs a selection and finishes the call, for each way of giving the options `out` and `count`.
  function shared.select(call, selection)
    if selection.keeps_rejected and call.options.out ~= nil then
      return partition_into_out(call, selection)
    end
    local out, count = call:check_out_and_count()
    if not out then
      return call:finish(select_into_new(call, selection))
    elseif count then
      run(call, selection, count, out)
      return call:finish({ out })
    end
    return call:finish({ tuples.prefix(out, run_and_count(call, selection, out)) })
  end

  --- A sequence for gpuprim.Selection's `marked`, in which the elements whose predicate equals `wanted` are
  --- marked. Also gives the types of its parts.
  ---@param source gpuprim.Sequence
  ---@param holds gpuprim.Operator
  ---@param wanted boolean
  ---@param parts integer how many of the source's are kept
  ---@return gpuprim.Sequence
  ---@return string ...
  local function mark(source, holds, wanted, parts)
    local marked =
      gp.map(source, gp.tuple(wanted and holds or holds:lnot(), compat.unpack(tuples.parts(parts))))
    return marked, type_of(marked)
  end

  --- Checks the arguments, and marks. A predicate is checked on its own only if marking by it goes wrong, since
  --- that would add a tenth to a small call.
  ---@param call gpuprim.Call
  ---@param seq any
  ---@param pred any
  ---@param wanted boolean
  ---@return gpuprim.Sequence
  ---@return string[] types of `seq`
  local function mark_where(call, seq, pred, wanted)
    local types = call:input(seq, "seq")
    if type(pred) == "function" or getmetatable(pred) == "gpuprim.operator" then
      local test, is_named = call:operator(pred, "pred", #types)
      local found = is_named and {} or { pcall(mark, seq, test, wanted, #types) }
      if found[1] and found[3] == "bool" and #found == 3 + #types then
        return found[2], types
      end
    end
    local holds, source = call:condition(seq, pred, #types)
    return mark(source, holds, wanted, #types), types
  end

  for name, wanted in pairs({ copy_if = true, remove_if = false, partition = true }) do
    define(name, "seq pred?", "out count", function(call, seq, pred)
      local marked, types = mark_where(call, seq, pred, wanted)
      local selection = { marked = marked, kept_types = types }
      if name == "partition" then
        selection.keeps_rejected, selection.least = true, compat.idiv(#seq, 2)
      end
      return shared.select(call, selection)
    end)
  end

  define("indices_if", "seq pred?", "out count", function(call, seq, pred)
    local flags = call:flags(seq, pred)
    return shared.select(call, { marked = gp.zip(flags, tuples.indices(#seq)), kept_types = { "i64" } })
  end)

  --- Marks each key that differs from the one before.
  ---@param call gpuprim.Call
  ---@param keys any
  ---@param argument string
  ---@return gpuprim.Sequence
  local function mark_changes(call, keys, argument)
    local count = #call:input(keys, argument)
    local own = tuples.parts(count)
    local changes = tuples.differ(own, tuples.parts(count, count))
    return gp.zip(keys, internal.previous(keys)):map(gp.tuple(changes, compat.unpack(own)))
  end

  define("unique", "seq", "out count", function(call, seq)
    return shared.select(call, { marked = mark_changes(call, seq, "seq"), marks_first = true })
  end)

  define("unique_by_key", "keys values", "out count", function(call, keys, values)
    local marked = mark_changes(call, keys, "keys")
    call:input(values, "values", #keys)
    return shared.select(call, { marked = gp.zip(marked, values), marks_first = true })
  end)

  define(
    "reduce_by_key",
    "keys values op?",
    "out count init type assume_associative",
    function(call, keys, values, op)
      local marked = mark_changes(call, keys, "keys")
      local combine = call:combining(op, #call:input(values, "values", #keys))
      return shared.select(call, { marked = marked, marks_first = true, values = values, op = combine })
    end
  )

  define("run_length_encode", "seq", "out count", function(call, seq)
    return shared.select(call, {
      marked = mark_changes(call, seq, "seq"),
      marks_first = true,
      values = gp.constant(gp.op.u32(1), #seq),
      op = "add",
      type = tuples.index_type(#seq),
      result_types = { "i64" },
    })
  end)
end
