-- The algorithms that are one reduction of a view: sums, extremes, counts, finds and comparisons.
local compat = require("gpuprim.compat")

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2, Lines = gp.op, gp._1, gp._2, shared.Lines

  --- Checks the first argument and the option `axis`, which `reduce` then follows.
  ---@param call gpuprim.Call
  ---@param seq any
  ---@param argument string
  ---@return string[] types
  local function check_subject(call, seq, argument)
    local types = call:input(seq, argument)
    call.lines = Lines.of(call, seq)
    return types
  end

  --- Checks the option `axis` for two arguments. Either may give the shape, and if both do, they must agree.
  ---@param call gpuprim.Call
  ---@param a gpuprim.Sequence
  ---@param b gpuprim.Sequence
  local function check_common_axis(call, a, b)
    if call.options.axis ~= nil then
      call.lines = Lines.of(call, call.blame("b", gp.zip, call:as_given(a), call:as_given(b)))
    end
  end

  --- Each element's index in its line, or without an axis in the sequence.
  ---@param call gpuprim.Call
  ---@param length integer
  ---@return gpuprim.Sequence
  local function positions(call, length)
    return call.lines and call.lines:positions() or tuples.indices(length)
  end

  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param combine any
  ---@param options table
  ---@return any ...
  local function reduce_lines(call, seq, combine, options)
    local lines = call.lines --[[@as gpuprim.Lines]]
    local shape = lines:result_shape()
    Lines.check_out(call, select("#", seq:type()), shape)
    options = call:fold_options(options)
    options.out, options.axis = call.options.out, lines.axis
    local results = { internal.reduce(seq:reshape(compat.unpack(lines.shape)), combine, options) }
    return call:finish(options.out and results or call:own(compat.unpack(results)))
  end

  --- Reduces `seq` into the option `out`, or else to Lua values, and finishes the call.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param combine any
  ---@param options table?
  ---@param read_as "index"?
  ---@param run function? in place of internal.reduce
  ---@return any ...
  local function reduce(call, seq, combine, options, read_as, run)
    if call.lines then
      return reduce_lines(call, seq, combine, options or {})
    end
    local out = call.options.out
    call:output(out, "out")
    run, options = run or internal.reduce, call:fold_options(options or {})
    options.out = out
    if out then
      return call:finish({ run(seq, combine, options) })
    end
    return call:finish(call:own(run(seq, combine, options)), read_as or "scalars")
  end

  --- As `reduce`, but it may stop at the first element that decides the result.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param combine any
  ---@param options table
  ---@param read_as "index"?
  ---@return any
  local function search(call, seq, combine, options, read_as)
    local waits = not call.is_async and call.options.out == nil
    return reduce(call, seq, combine, options, read_as, waits and internal.search_and_wait or internal.search)
  end

  define("sum", "seq", "out axis init type", function(call, seq)
    check_subject(call, seq, "seq")
    return reduce(call, seq, "add")
  end)

  define("inner_product", "a b", "out axis init type", function(call, a, b)
    local a_type, b_type = call:single(a, "a"), call:single(b, "b", #a)
    check_common_axis(call, a, b)
    local common = call.blame("b", tuples.common_type, a_type, b_type)
    call:output(call.options.out, "out")
    ---@param product_type string
    ---@return gpuprim.Sequence
    local function products(product_type)
      return gp.zip(a, b):map(op[product_type](_1) * op[product_type](_2))
    end
    local wide = (common == "u64" or common:find("^f")) and common or "i64"
    local total = call:accumulator_types(products(wide), "add", call.options.out)[1]
    return reduce(call, products(total:find("^f") and tuples.common_type(wide, total) or wide), "add")
  end)

  --- An operator that keeps the lesser or the greater of two tuples, and the left one if they tie. A NaN wins
  --- over every number, as it does in the operators min and max.
  ---@param name "min"|"max"
  ---@param parts integer
  ---@param carried integer how many more parts come first, such as an index, and are not compared
  ---@return gpuprim.Operator
  local function keep_extreme(name, parts, carried)
    local size = carried + parts
    local left, right = tuples.parts(parts, carried), tuples.parts(parts, size + carried)
    local takes_right = tuples.precedes(left, right, name == "min")
    return tuples.tuple(tuples.where(takes_right, tuples.parts(size, size), tuples.parts(size)))
  end

  --- Gives the index and the value that a reduction finds. They go into one vector, since each read of another
  --- vector would wait for a GPU again.
  ---@param call gpuprim.Call
  ---@param indexed gpuprim.Sequence
  ---@param combine gpuprim.Operator
  ---@param options table
  ---@return integer index
  ---@return any value
  local function reduce_and_read_pair(call, indexed, combine, options)
    local value_type = options.type[2]
    local pair = call:vector(value_type:find("^f") and "f64" or value_type == "u64" and "u64" or "i64", 2)
    options.out = gp.zip(pair:slice(1, 1), pair:slice(2, 2))
    internal.reduce(indexed, combine, call:fold_options(options))
    local index, value = math.floor(pair[1]), pair[2]
    if value_type == "bool" then
      return index, value ~= 0
    end
    return index, value
  end

  for name, has_index in pairs({ min = false, max = false, min_element = true, max_element = true }) do
    local extreme = name:sub(1, 3)
    local operators = { not has_index and extreme or nil } -- by the number of parts, made at their first use
    define(name, "seq", "out axis", function(call, seq)
      local parts = #check_subject(call, seq, "seq")
      if call.lines and call.lines.length == 0 then
        return call.refuse("axis", "it is empty, so its lines have no " .. extreme .. "imum")
      elseif #seq == 0 and not call.lines then
        return call.options.out ~= nil
            and call.refuse("seq", "it is empty, so there is nothing to write to 'out'")
          or call:finish({})
      end
      operators[parts] = operators[parts] or keep_extreme(extreme, parts, has_index and 1 or 0)
      local values = has_index and gp.zip(positions(call, #seq), seq) or seq
      local types = { values:type() }
      types[1] = has_index and call.lines and "i64" or types[1]
      local reads_pair = has_index and parts == 1 and not call.lines and call:can_wait()
      local options = { type = types, assume_associative = true }
      return (reads_pair and reduce_and_read_pair or reduce)(call, values, operators[parts], options)
    end)
  end

  --- Maps each element to its index if `holds`, and otherwise to 0.
  --- The reduction keeps the first that is not 0.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param holds gpuprim.Operator of the parts of `seq`
  ---@param parts integer
  ---@return any
  local function find_first(call, seq, holds, parts)
    local found = gp.zip(seq, positions(call, #seq)):map(op.where(holds, tuples.parts(1, parts)[1], 0))
    local options = { type = call.lines and "i64" or tuples.index_type(#seq), assume_associative = true }
    call.options.init = 0
    return search(call, found, op.where(_1:ne(0), _1, _2), options, "index")
  end

  --- Checks `seq` and `x`, and gives a predicate for the elements that equal `x`.
  ---@param call gpuprim.Call
  ---@param seq any
  ---@param x any
  ---@return gpuprim.Operator
  ---@return integer parts
  local function equals(call, seq, x)
    local types = check_subject(call, seq, "seq")
    local operands, x_types = call:element(x, "x", #types), tuples.comparable.element_types(x, types)
    local holds = tuples.differ_exactly(tuples.parts(#types), types, operands, x_types):lnot()
    call.blame("x", gp.map, seq, holds)
    return holds, #types
  end

  define("count", "seq x", "out axis", function(call, seq, x)
    local holds = equals(call, seq, x)
    return reduce(call, seq:map(holds), "add", { type = "i64" })
  end)

  define("find", "seq x", "out axis", function(call, seq, x)
    return find_first(call, seq, equals(call, seq, x))
  end)

  define("find_if", "seq pred?", "out axis", function(call, seq, pred)
    check_subject(call, seq, "seq")
    return find_first(call, call:flags(seq, pred), _1, 1)
  end)

  ---@param call gpuprim.Call
  ---@param a any
  ---@param b any
  ---@return gpuprim.Sequence bools
  local function differences(call, a, b)
    local types = call:input(a, "a")
    local b_types = call:input_like(b, "b", #types, "a", #a)
    check_common_axis(call, a, b)
    local differs = tuples.differ_exactly(tuples.parts(#types), types, tuples.parts(#types, #types), b_types)
    return call.blame("b", gp.map, gp.zip(a, b), differs)
  end

  define("mismatch", "a b", "out axis", function(call, a, b)
    return find_first(call, differences(call, a, b), _1, 1)
  end)

  define("equal", "a b", "out axis", function(call, a, b)
    return search(call, differences(call, a, b):map(_1:lnot()), "band", { type = "bool" })
  end)

  define("is_sorted", "seq comparison?", "out axis descending by", function(call, seq, comparison)
    local keys = call:sort_keys(seq, "seq")
    local types = { keys:type() }
    local lines, precedes = Lines.of(call, seq), shared.comparison.check(call, comparison, types)
    local falls = precedes(tuples.parts(#types), tuples.parts(#types, #types))
    local pairs_of_keys = gp.zip(keys, lines and lines:previous(keys) or internal.previous(keys))
    call.lines = lines
    -- A first element is paired with itself, which the user's comparison should not be asked about.
    if comparison ~= nil then
      falls = op.land(tuples.parts(1, 2 * #types)[1]:gt(1), falls)
      pairs_of_keys = gp.zip(pairs_of_keys, positions(call, #seq))
    end
    return search(call, pairs_of_keys:map(falls:lnot()), "band", { type = "bool" })
  end)
end
