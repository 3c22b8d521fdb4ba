-- The algorithms that keep some elements, in order and in one pass, and so find their result's length.

---@class gpuprim.Selection
---@field marked gpuprim.Sequence a bool for each element, then the parts to keep of it
---@field marks_first boolean?
---@field keeps_rejected boolean?
---@field least integer? a bound on the longest result's length, if that is not 0
---@field most integer? likewise, if that is not the input's
---@field values gpuprim.Sequence? folded from each mark to the next
---@field op any
---@field type string? of the accumulator, if that is not up to the user
---@field kept_types string[]? of new vectors, if they are not those of the parts
---@field result_types string[]? likewise, if they are not the accumulator's

---@param kit gpuprim.Kit
return function(kit)
  local gp, internal, tuples, define = kit.gp, kit.internal, kit.tuples, kit.define

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param out gpuprim.Sequence
  ---@param count gpuprim.Sequence
  local function run(call, selection, out, count)
    local s = selection
    if out == gp.discard then -- stands for all the results
      local kept, discards = select("#", s.marked:type()) - 1, {}
      for k = 1, kept + (s.values and select("#", s.values:type()) or s.keeps_rejected and kept or 0) do
        discards[k] = out
      end
      out = tuples.zip(discards)
    end
    local options = call:folding({ out = out, type = s.type })
    internal.select(s.marked, count, s.marks_first, s.keeps_rejected, s.values, s.op, options)
  end

  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param out gpuprim.Sequence
  ---@return integer
  local function run_and_count(call, selection, out)
    local count = call:vector("i64", 1)
    run(call, selection, out, count)
    return count[1]
  end

  --- Room for the longest result, or if that cannot be had, for the length that a first pass finds.
  ---@param call gpuprim.Call
  ---@param selection gpuprim.Selection
  ---@param types string[]
  ---@return gpuprim.Sequence[]
  local function make_room(call, selection, types)
    local columns, length = {}, #selection.marked
    for _, element_type in ipairs(types) do
      local succeeded, column = pcall(call.vector, call, element_type, selection.most or length)
      columns[#columns + 1] = succeeded and column or nil
    end
    if #columns == #types then
      return columns
    end
    for _, column in ipairs(columns) do
      column:free()
    end
    for _, column in ipairs(call:vectors(types, selection.least or 0)) do -- fails sooner than a count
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
    local columns = make_room(call, selection, types)
    local count, place = run_and_count(call, selection, tuples.zip(columns)), { stream = call:begin().stream }
    for k, column in ipairs(columns) do
      column:resize(selection.keeps_rejected and k > kept and #selection.marked - count or count, place)
      if #column < column:capacity() // 4 then -- copying so few costs little
        pcall(column.shrink_to_fit, column, place)
      end
    end
    return columns
  end

  function kit.select(call, selection)
    local out, count = call:check_out_and_count()
    local halves = out and out ~= gp.discard and selection.keeps_rejected and { internal.zipped(out) }
    if halves and #halves ~= 2 then
      call.refuse("out", "expected gp.zip(accepted, rejected)")
    elseif halves then
      call:output(halves[1], "out", select("#", selection.marked:type()) - 1)
    end
    if not out then
      return call:finish(select_into_new(call, selection))
    elseif count then
      run(call, selection, out, count)
      return call:finish({ out })
    end
    local length = run_and_count(call, selection, out)
    if halves then
      return call:finish({
        tuples.front(halves[1], length),
        tuples.front(halves[2], #selection.marked - length),
      })
    end
    return call:finish({ tuples.front(out, length) })
  end

  ---@param call gpuprim.Call
  ---@param seq any
  ---@param pred any
  ---@param wanted boolean
  ---@return gpuprim.Sequence
  local function mark_where(call, seq, pred, wanted)
    local parts = #call:input(seq, "seq")
    local holds, source = call:condition(seq, pred, parts)
    return source:map(gp.tuple(wanted and holds or ~holds, table.unpack(tuples.parts(parts))))
  end

  for name, wanted in pairs({ copy_if = true, remove_if = false, partition = true }) do
    define(name, "seq pred?", "out count", function(call, seq, pred)
      local marked, keeps_all = mark_where(call, seq, pred, wanted), name == "partition"
      return kit.select(
        call,
        { marked = marked, keeps_rejected = keeps_all, least = keeps_all and #seq // 2 or 0 }
      )
    end)
  end

  define("indices_if", "seq pred?", "out count", function(call, seq, pred)
    local flags = gp.map(seq, call:predicate(seq, pred, #call:input(seq, "seq")))
    return kit.select(call, { marked = gp.zip(flags, tuples.indices(#seq)), kept_types = { "i64" } })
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
    return gp.zip(keys, internal.previous(keys)):map(gp.tuple(changes, table.unpack(own)))
  end

  define("unique", "seq", "out count", function(call, seq)
    return kit.select(call, { marked = mark_changes(call, seq, "seq"), marks_first = true })
  end)

  define("unique_by_key", "keys values", "out count", function(call, keys, values)
    local marked = mark_changes(call, keys, "keys")
    call:input(values, "values", #keys)
    return kit.select(call, { marked = gp.zip(marked, values), marks_first = true })
  end)

  define(
    "reduce_by_key",
    "keys values op?",
    "out count init type assume_associative",
    function(call, keys, values, op)
      local marked = mark_changes(call, keys, "keys")
      local combine = call:combining(op, #call:input(values, "values", #keys))
      return kit.select(call, { marked = marked, marks_first = true, values = values, op = combine })
    end
  )

  define("run_length_encode", "seq", "out count", function(call, seq)
    return kit.select(call, {
      marked = mark_changes(call, seq, "seq"),
      marks_first = true,
      values = gp.constant(gp.op.u32(1), #seq),
      op = "add",
      type = tuples.index_type(#seq),
      result_types = { "i64" },
    })
  end)
end
