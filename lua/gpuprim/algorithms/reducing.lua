-- The algorithms that are one reduction of a view: sums, extremes, counts, finds and comparisons.

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2 = gp.op, gp._1, gp._2

  --- Reduces `seq` into the option `out`, or else to Lua values, and finishes the call.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param combine any
  ---@param options table?
  ---@param read_as "index"?
  ---@param run function? in place of internal.reduce
  ---@return any ...
  local function reduce(call, seq, combine, options, read_as, run)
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

  define("sum", "seq", "out init type", function(call, seq)
    call:input(seq, "seq")
    return reduce(call, seq, "add")
  end)

  define("inner_product", "a b", "out init type", function(call, a, b)
    local a_type, b_type = call:single(a, "a"), call:single(b, "b", #a)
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

  for name, has_index in pairs({ min = false, max = false, min_element = true, max_element = true }) do
    local extreme = name:sub(1, 3)
    define(name, "seq", "out", function(call, seq)
      local parts = #call:input(seq, "seq")
      if #seq == 0 then
        return call.options.out ~= nil
            and call.refuse("seq", "it is empty, so there is nothing to write to 'out'")
          or call:finish({})
      end
      local combine = (parts > 1 or has_index) and keep_extreme(extreme, parts, has_index and 1 or 0)
        or extreme
      local values = has_index and gp.zip(tuples.indices(#seq), seq) or seq
      return reduce(call, values, combine, { type = { values:type() }, assume_associative = true })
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
    local found = gp.zip(seq, tuples.indices(#seq)):map(op.where(holds, tuples.parts(1, parts)[1], 0))
    local options = { type = tuples.index_type(#seq), assume_associative = true }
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
    local types = call:input(seq, "seq")
    local operands, x_types = call:element(x, "x", #types), tuples.comparable.element_types(x, types)
    local holds = tuples.differ_exactly(tuples.parts(#types), types, operands, x_types):lnot()
    call.blame("x", gp.map, seq, holds)
    return holds, #types
  end

  define("count", "seq x", "out", function(call, seq, x)
    local holds = equals(call, seq, x)
    return reduce(call, seq:map(holds), "add", { type = "i64" })
  end)

  define("find", "seq x", "out", function(call, seq, x)
    return find_first(call, seq, equals(call, seq, x))
  end)

  define("find_if", "seq pred?", "out", function(call, seq, pred)
    return find_first(call, call:flags(seq, pred), _1, 1)
  end)

  ---@param call gpuprim.Call
  ---@param a any
  ---@param b any
  ---@return gpuprim.Sequence bools
  local function differences(call, a, b)
    local types = call:input(a, "a")
    local b_types = call:input_like(b, "b", #types, "a", #a)
    local differs = tuples.differ_exactly(tuples.parts(#types), types, tuples.parts(#types, #types), b_types)
    return call.blame("b", gp.map, gp.zip(a, b), differs)
  end

  define("mismatch", "a b", "out", function(call, a, b)
    return find_first(call, differences(call, a, b), _1, 1)
  end)

  define("equal", "a b", "out", function(call, a, b)
    return search(call, differences(call, a, b):map(_1:lnot()), "band", { type = "bool" })
  end)

  define("is_sorted", "seq", "out descending by", function(call, seq)
    local keys = call:sort_keys(seq, "seq")
    local parts = select("#", keys:type())
    local falls = tuples.precedes(tuples.parts(parts), tuples.parts(parts, parts), call.options.descending)
    return search(call, gp.zip(keys, internal.previous(keys)):map(falls:lnot()), "band", { type = "bool" })
  end)
end
