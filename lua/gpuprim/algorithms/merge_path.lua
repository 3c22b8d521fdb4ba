-- Merges and set operations as compositions, for a user's comparison or a zip of keys.
--
-- The merged order is cut into runs of 32 positions. A first kernel finds where each run starts in the two
-- inputs, by a binary search, and walks along it, noting in one bit for each step which inputs it advances.
-- Each position can then count bits to find its element, and needs no search of its own.
local compat = require("gpuprim.compat")

local RUN_BITS, RUN = 5, 32

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, search = shared.gp, shared.internal, shared.tuples, shared.search
  local op, position = gp.op, gp._1
  local path = {}

  ---@param sides gpuprim.Sides
  ---@param low gpuprim.Operand
  ---@param high gpuprim.Operand
  ---@param holds fun(index: gpuprim.Operator): gpuprim.Operator
  ---@return gpuprim.Operator
  local function first_where(sides, low, high, holds)
    local can_fault = search.can_fault(tuples.joined(sides.a_keys, sides.b_keys), sides.order)
    return search.first_where(low, high, #sides.a_keys[1] + #sides.b_keys[1] + 2, holds, can_fault)
  end

  --- The indices of the next elements of a and b, once `count` have been merged. This search is known as the
  --- merge path.
  ---@param sides gpuprim.Sides
  ---@param count gpuprim.Operator
  ---@return gpuprim.Operator i
  ---@return gpuprim.Operator j
  local function merge_cut(sides, count)
    local a, b = sides.a_keys, sides.b_keys
    local i = first_where(sides, op.max(count - #b[1], 0) + 1, op.min(count, #a[1]) + 1, function(index)
      return search.precedes(sides.order, tuples.at(b, count + 1 - index), tuples.at(a, index))
    end)
    return i, count + 2 - i
  end

  --- How many of the first `limit` elements from `first` on, in the direction `step`, tie with b[j].
  ---@param sides gpuprim.Sides
  ---@param j gpuprim.Operator
  ---@param columns gpuprim.Sequence[]
  ---@param first gpuprim.Operator
  ---@param step 1|-1
  ---@param limit gpuprim.Operator
  ---@return gpuprim.Operator
  local function count_ties(sides, j, columns, first, step, limit)
    ---@param distance gpuprim.Operand
    ---@return gpuprim.Operator
    local function differs(distance)
      local key, element = tuples.at(sides.b_keys, j), tuples.at(columns, first + step * op.i64(distance))
      return search.precedes(sides.order, step > 0 and key or element, step > 0 and element or key)
    end
    -- Most keys have few ties, so one probe cuts most searches short.
    local near = 3
    return first_where(sides, 0, op.where(op.land(limit:gt(near), differs(near)), near, limit), differs)
  end

  --- As merge_cut, but it never parts an element from its match, and so may pass one more. A merge takes all of
  --- a's equal keys before b's, so within those its cut is moved to where both have given equally many, or b has
  --- none left. This is known as the balanced path.
  ---@param sides gpuprim.Sides
  ---@param count gpuprim.Operator
  ---@return gpuprim.Operator i
  ---@return gpuprim.Operator j
  local function balanced_cut(sides, count)
    local a, b = sides.a_keys, sides.b_keys
    local i, j = merge_cut(sides, count)
    local in_a = count_ties(sides, j, a, i - 1, -1, op.where(j:le(#b[1]), i - 1, 0))
    local lead = in_a - count_ties(sides, j, b, j - 1, -1, op.min(j - 1, in_a))
    local wanted = (lead + 1):shr(1)
    local found = count_ties(sides, j, b, j, 1, op.min(wanted, #b[1] + 1 - j))
    return i - op.where(found:eq(wanted), lead:shr(1), found), j + found
  end

  --- Walks along a run. Gives where it starts in a and in b, and for each input the bits of the steps that pass
  --- one of its elements. A step passes one of each if they tie and `matches` is set.
  ---@param sides gpuprim.Sides
  ---@param run gpuprim.Operator its number, from 0
  ---@param matches boolean
  ---@return gpuprim.Operator[]
  local function walk(sides, run, matches)
    local a, b, order = sides.a_keys, sides.b_keys, sides.order
    local index = op[tuples.index_type(#a[1] + #b[1] + 2)]
    local first_i, first_j = (matches and balanced_cut or merge_cut)(sides, run * RUN)
    first_i, first_j = index(first_i), index(first_j)
    local last = index(op.min((run + 1) * RUN, #a[1] + #b[1]) + 1) -- of i + j
    local i, j, bit =
      internal.node("variable", {}), internal.node("variable", {}), internal.node("variable", {})
    local a_bits, b_bits = internal.node("variable", {}), internal.node("variable", {})
    local x, y, has_a, has_b = tuples.at(a, i), tuples.at(b, j), i:le(#a[1]), j:le(#b[1])
    local passes_a = op.land(has_a, op.land(has_b, search.precedes(order, y, x)):lnot())
    local passes_b = passes_a:lnot()
    if matches then -- a step that passes no element of a must pass one of b, however inconsistent the comparison
      passes_b = op.lor(passes_b, op.land(has_b, search.precedes(order, x, y):lnot()))
    end
    local next_i, next_j, none = i + index(passes_a), j + index(passes_b), op.u32(0)
    local loop = internal.loop({
      enters = (first_i + first_j):le(last),
      continues = (next_i + next_j):le(last),
      variables = {
        { variable = i, init = first_i, next = next_i },
        { variable = j, init = first_j, next = next_j },
        { variable = bit, init = op.u32(1), next = op.add(bit, bit) },
        { variable = a_bits, init = none, next = a_bits:bor(op.where(passes_a, bit, none)) },
        { variable = b_bits, init = none, next = b_bits:bor(op.where(passes_b, bit, none)) },
      },
    })
    return { first_i, first_j, internal.with_fault(loop, a_bits), internal.with_fault(loop, b_bits) }
  end

  --- Walks all the runs, and gives temporary vectors with the results, if there is memory for them.
  ---@param call gpuprim.Call
  ---@param sides gpuprim.Sides
  ---@param matches boolean
  ---@return gpuprim.Sequence[]? walks
  function path.walk_all(call, sides, matches)
    local runs = gp.range(compat.idiv(#sides.a_keys[1] + #sides.b_keys[1] + RUN - 1, RUN))
    local walks = runs:map(tuples.tuple(walk(sides, internal.unnumbered(position) - 1, matches)))
    local options = call.options
    options.max_iterations = options.max_iterations and math.max(options.max_iterations, RUN) -- for the walk's loop
    return internal.try_allocating(call.store, call, walks)
  end

  --- Gives `value`, with a fault if either input is out of order at this position. Other faults name no element,
  --- since a position reads many.
  ---@param sides gpuprim.Sides
  ---@param value gpuprim.Operator
  ---@return gpuprim.Operator
  local function with_order_check(sides, value)
    for _, side in ipairs({ { sides.b_keys, "second_unsorted" }, { sides.a_keys, "first_unsorted" } }) do
      local columns = side[1]
      local falls =
        search.precedes(sides.order, tuples.at(columns, position), tuples.at(columns, position - 1))
      local has_previous = position:gt(1):band(position:le(#columns[1]))
      value = tuples.with_check(op.land(has_previous, falls):lnot(), side[2], value)
    end
    return internal.unnumbered(value)
  end

  --- Gives `value`, with a fault unless this run ends where the next one starts. An inconsistent comparison can
  --- cause that even where all neighbours are in order, and elements would then be lost or repeated.
  ---@param sides gpuprim.Sides
  ---@param run gpuprim.Operator
  ---@param own gpuprim.Operator[] the run's walk
  ---@param following gpuprim.Operator[] the next one's
  ---@param value gpuprim.Operator
  ---@return gpuprim.Operator
  local function with_path_check(sides, run, own, following, value)
    local has_next = ((run + 1) * RUN):lt(#sides.a_keys[1] + #sides.b_keys[1])
    local parts_a = following[1]:ne(own[1] + op.popcount(own[3]))
    local parts = parts_a:bor(following[2]:ne(own[2] + op.popcount(own[4])))
    return tuples.with_check(op.land(has_next, parts):lnot(), "unsorted", value)
  end

  --- What happens at a position of the merged order: whether it passes an element of a, whether it passes one
  --- of b, and their indices. Matched pairs leave positions at the end of their run that pass neither.
  ---@param sides gpuprim.Sides
  ---@param walks gpuprim.Sequence[]? without them, each position walks its own run
  ---@param matches boolean
  ---@return gpuprim.Operator passes_a with the faults of unsorted input
  ---@return gpuprim.Operator passes_b
  ---@return gpuprim.Operator i
  ---@return gpuprim.Operator j
  local function step(sides, walks, matches)
    ---@param run gpuprim.Operator
    ---@return gpuprim.Operator[]
    local function walk_of(run)
      return walks and tuples.at(walks, run + 1) or walk(sides, run, matches)
    end
    local run = (position - 1):shr(RUN_BITS)
    local own, bit = walk_of(run), op.u32(1):shl(op.u32((position - 1):band(RUN - 1)))
    local passes_a, passes_b = own[3]:band(bit):ne(0), own[4]:band(bit):ne(0)
    if type(sides.order) == "function" then
      passes_a = with_path_check(sides, run, own, walk_of(run + 1), passes_a)
    end
    local i, j = own[1] + op.popcount(own[3]:band(bit - 1)), own[2] + op.popcount(own[4]:band(bit - 1))
    return with_order_check(sides, passes_a), passes_b, i, j
  end

  --- A view of the merged elements.
  ---@param sides gpuprim.Sides
  ---@param walks gpuprim.Sequence[]?
  ---@return gpuprim.Sequence
  function path.merged(sides, walks)
    local passes_a, _, i, j = step(sides, walks, false)
    local element = tuples.where(passes_a, tuples.at(sides.a, i), tuples.at(sides.b, j))
    return gp.range(#sides.a[1] + #sides.b[1]):map(tuples.tuple(element))
  end

  --- A view for a selection, in which the elements that a set operation keeps are marked.
  ---@param sides gpuprim.Sides
  ---@param walks gpuprim.Sequence[]?
  ---@param keeps gpuprim.Kept
  ---@return gpuprim.Sequence
  function path.marked(sides, walks, keeps)
    local passes_a, passes_b, i, j = step(sides, walks, true)
    local if_a = op.where(passes_b, op.bool(keeps.matched == true), op.bool(keeps.unmatched_a == true))
    local is_kept = op.where(passes_a, if_a, passes_b:band(op.bool(keeps.unmatched_b == true)))
    local none = tuples.zeros(sides.types)
    local otherwise = sides.b and tuples.where(passes_b, tuples.at(sides.b, j), none) or none
    local element = tuples.where(passes_a, tuples.at(sides.a, i), otherwise)
    return gp.range(#sides.a_keys[1] + #sides.b_keys[1])
      :map(tuples.tuple(tuples.joined({ is_kept }, element)))
  end

  return path
end
