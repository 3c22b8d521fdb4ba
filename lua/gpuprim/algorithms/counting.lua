-- bincount and histogram. Counts are made in C, from an operator that gives each element's bin. With weights, a
-- for_each adds those by gp.atomic.add.
local compat = require("gpuprim.compat")
local less = compat.less

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2, add = gp.op, gp._1, gp._2, gp.atomic.add
  local binning = require("gpuprim.algorithms.binning")(shared)

  ---@param call gpuprim.Call
  ---@param bins any
  ---@param argument string
  ---@param least integer
  ---@return integer
  local function check_bins(call, bins, argument, least)
    local count = compat.tointeger(bins) or -1
    if count < least or count > internal.limits.bins then
      call.expect(argument, ("an integer from %d to %d"):format(least, internal.limits.bins), bins)
    end
    return count
  end

  --- Checks the option `weights`, unless it is a list. That is checked when the device is known.
  ---@param call gpuprim.Call
  ---@param length integer?
  local function check_weights(call, length)
    if call.options.weights ~= nil and type(call.options.weights) ~= "table" then
      call:single(call.options.weights, "weights", length)
    end
  end

  --- Checks the option `weights`, and makes the vector for their sums.
  ---@param call gpuprim.Call
  ---@param length integer
  ---@param bins integer
  ---@return gpuprim.Sequence weights
  ---@return gpuprim.Sequence sums zeros
  local function begin_sums(call, length, bins)
    local weights = call:listed(call.options.weights, "weights")
    call:single(weights, "weights", length)
    local sum_type = call:accumulator_types(weights, "add", call.options.out)[1]
    return weights, call:vector(sum_type, bins):fill(op[sum_type](0)(), call:stream_option())
  end

  ---@param call gpuprim.Call
  ---@param totals gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function moved_to_out(call, totals)
    return call.options.out and call:write(totals, call.options.out) or totals
  end

  --- Counts or weighs the elements in each bin, into the option `out` or a temporary vector.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param bin gpuprim.Operator as binning.lua composes them
  ---@param bins integer
  ---@return gpuprim.Sequence
  local function tally(call, seq, bin, bins)
    local out = call.options.out
    if call.options.weights ~= nil then
      local weights, sums = begin_sums(call, #seq, bins)
      gp.for_each(gp.zip(seq:map(bin:i64() + 1), weights), function(index, weight)
        if index >= 1 and index <= bins then
          add(sums, index, weight)
        end
      end, call:inner_options())
      return moved_to_out(call, sums)
    elseif out and internal.histogram(seq, bin, out, call:inner_options()) then
      return out
    end
    local counts = call:vector("i64", bins)
    internal.histogram(seq, bin, counts, call:inner_options())
    return moved_to_out(call, counts)
  end

  -- The latest operators of bincount. A loop over frames asks for the same bins every time, and composing an operator
  -- takes longer than launching the kernel.
  local last_checks = {}

  --- Operators that give an index, and its bin, with a fault if it is outside 1..bins.
  ---@param bins integer
  ---@return { index: gpuprim.Operator, bin: gpuprim.Operator }
  local function index_checks(bins)
    if last_checks.bins ~= bins then
      local offset = internal.check_offset(op.sub(_1:i64(), 1), bins, internal.faults.outside_groups)
      last_checks = { bins = bins, index = internal.with_fault(offset, _1), bin = offset:u32() }
    end
    return last_checks
  end

  define("bincount", "indices n", "out weights", function(call, indices, n)
    local bins = check_bins(call, n, "n", 0)
    check_weights(call)
    call:output(call.options.out, "out", 1, bins)
    indices = call:listed(indices, "indices", "i64")
    call:integers(indices, "indices")
    if call.options.weights == nil then
      return call:finish({ tally(call, indices, index_checks(bins).bin, bins) })
    end
    local weights, sums = begin_sums(call, #indices, bins)
    gp.for_each(gp.zip(indices:map(index_checks(bins).index), weights), function(index, weight)
      add(sums, index, weight)
    end, call:inner_options())
    return call:finish({ moved_to_out(call, sums) })
  end)

  ---@param call gpuprim.Call
  ---@param lo any
  ---@param hi any
  local function check_range(call, lo, hi)
    if not compat.math_type(lo) or lo - lo ~= 0 then
      call.expect("lo", "a finite number", lo)
    elseif not compat.math_type(hi) or hi - hi ~= 0 then
      call.expect("hi", "a finite number", hi)
    elseif not less(lo, hi) or compat.tofloat(hi) - compat.tofloat(lo) == math.huge then
      call.refuse("hi", "it must be greater than lo, by a finite amount")
    end
  end

  -- The latest operator for a given range, which is kept for the same reason.
  local last = {}

  ---@param call gpuprim.Call
  ---@param element_type string
  ---@param bins integer
  ---@param lo any
  ---@param hi any
  ---@return gpuprim.Operator
  local function bin_in_range(call, element_type, bins, lo, hi)
    local are_plain = type(lo) == "number" and type(hi) == "number" -- == is not exact for LuaJIT's cdata
    local has_last_range = are_plain and last.are_plain and last.lo == lo and last.hi == hi
    if not has_last_range then
      check_range(call, lo, hi)
    end
    if not has_last_range or last.type ~= element_type or last.bins ~= bins then
      local bin = binning.in_range(element_type, bins, lo, hi)
      last = { type = element_type, bins = bins, lo = lo, hi = hi, are_plain = are_plain, bin = bin }
    end
    return last.bin
  end

  --- The edges of equal bins from the least finite element to the greatest. They never leave the device.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param bins integer
  ---@return gpuprim.Sequence
  local function edges_of_data(call, seq, bins)
    local x = _1:f64()
    local both_signs = gp.tuple(op.where(x:isfinite(), x, math.huge), op.where(x:isfinite(), -x, math.huge))
    local least = call:own(internal.reduce(seq:map(both_signs), "min", call:inner_options()))
    return call:store(binning.even_edges(seq:type(), bins, op.at(least[1], 1), -op.at(least[2], 1)))[1]
  end

  --- Checks the edges that the user gave, and copies them.
  ---@param call gpuprim.Call
  ---@param edges any
  ---@return gpuprim.Sequence
  local function given_edges(call, edges)
    edges = call:listed(edges, "bins")
    call:single(edges, "bins")
    if #edges < 2 or #edges - 1 > internal.limits.bins then
      call.refuse("bins", ("expected from 2 to %d edges, got %d"):format(internal.limits.bins + 1, #edges))
    end
    call:output(call.options.out, "out", 1, #edges - 1)
    return call:store(
      gp.zip(edges, internal.previous(edges)):map(tuples.with_check(_1:ge(_2), "bad_edges", _1))
    )[1]
  end

  define("histogram", "seq bins lo? hi?", "out weights", function(call, seq, bins, lo, hi)
    local element_type = call:single(seq, "seq")
    check_weights(call, #seq)
    local has_range = lo ~= nil or hi ~= nil
    if not has_range and (type(bins) == "table" or getmetatable(bins) == "gpuprim.vector") then
      local edges = given_edges(call, bins)
      return call:finish({ tally(call, seq, binning.between(element_type, edges), #edges - 1), edges })
    end
    local count = check_bins(call, bins, "bins", 1)
    local bin = has_range and bin_in_range(call, element_type, count, lo, hi)
    call:output(call.options.out, "out", 1, count)
    if bin then
      return call:finish({ tally(call, seq, bin, count) })
    end
    local edges = edges_of_data(call, seq, count)
    return call:finish({ tally(call, seq, binning.between_even(element_type, edges), count), edges })
  end)
end
