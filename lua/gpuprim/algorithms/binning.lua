-- Composes the operators that give each element's bin, so that rounding puts no element in the wrong one. A bin is
-- an offset from 0, and an element that belongs in none gets one outside the bins.
local compat = require("gpuprim.compat")
local less = compat.less

local GREATEST_F64 = 1.7976931348623157e308

---@param shared gpuprim.Shared
---@return gpuprim.Bins
return function(shared)
  local gp, internal, tuples = shared.gp, shared.internal, shared.tuples
  local op, _1, comparable = gp.op, gp._1, tuples.comparable
  local NO_OFFSET = shared.NO_OFFSET

  ---@class gpuprim.Bins
  local binning = {}

  --- Whether a * b < c * d, for u64 operands and exact products of 128 bits.
  ---@param a gpuprim.Operator
  ---@param b gpuprim.Operator
  ---@param c gpuprim.Operator
  ---@param d gpuprim.Operator
  ---@return gpuprim.Operator
  local function is_product_less(a, b, c, d)
    return tuples.precedes({ internal.high_product(a, b), a * b }, { internal.high_product(c, d), c * d })
  end

  ---@param whole number from -2^63 to 2^64
  ---@return gpuprim.Operator u64 its lowest 64 bits
  local function bits_of(whole)
    return op.i64(compat.tointeger(whole) or compat.tointeger(whole - 2 ^ 64)):u64()
  end

  --- Whether the element is less than `bound`, which may lie outside the range of its type.
  ---@param is_u64 boolean
  ---@param bound number a whole one
  ---@return gpuprim.Operator
  local function is_below(is_u64, bound)
    local least, beyond = is_u64 and 0 or -2 ^ 63, is_u64 and 2 ^ 64 or 2 ^ 63
    if not (less(least, bound) and less(bound, beyond)) then
      return op.bool(less(least, bound))
    end
    return is_u64 and _1:lt(bits_of(bound)) or _1:i64():lt(bits_of(bound):i64())
  end

  --- The bin of an integer that a float would round. It is estimated in f64, and corrected by at most one in
  --- exact arithmetic.
  ---@param is_u64 boolean
  ---@param bins integer
  ---@param lo number
  ---@param hi number whole, and at most 2^64 more than `lo`
  ---@return gpuprim.Operator
  local function exact_bin(is_u64, bins, lo, hi)
    local count, distance, width = op.u64(bins), _1:i64():u64() - bits_of(lo), bits_of(hi) - bits_of(lo)
    local bin = internal.high_product(distance, count) -- for a width of 2^64, whose bits are 0
    if width() ~= 0 then
      bin = (distance:f64() * (bins / width:f64()())):u64()
      bin = bin - is_product_less(distance, count, bin, width)
      bin = bin + is_product_less(distance, count, bin + 1, width):lnot()
    end
    return op.where(is_below(is_u64, lo):lnot():band(is_below(is_u64, hi)), bin:i64(), NO_OFFSET)
  end

  --- The bin of an integer of up to 32 bits in a short range, by a multiplication and a shift. An element
  --- outside the range gets `bins` or more.
  ---@param bins integer
  ---@param lo integer
  ---@param width integer from `bins` to 2^16, so that rounding the factor up changes no bin
  ---@return gpuprim.Operator
  local function narrow_bin(bins, lo, width)
    local distance = (_1:i32() - lo):u32()
    if bins == width then
      return distance
    end
    local factor = -compat.idiv(-bins * 0x100000000, width)
    return (op.min(distance, width):u64() * op.u32(factor):u64()):shr(32)
  end

  --- An operator from an element to its bin, from 0.
  --- An element outside [lo, hi) gets an offset that is skipped.
  ---@param element_type string
  ---@param bins integer
  ---@param lo number
  ---@param hi number
  ---@return gpuprim.Operator
  function binning.in_range(element_type, bins, lo, hi)
    local low, high = compat.tofloat(lo), compat.tofloat(hi)
    local width = high - low
    local fits_64_bits = low >= -2 ^ 63 and not less(low < 0 and 2 ^ 63 or 2 ^ 64, hi) -- as i64, or as u64
    if fits_64_bits and low % 1 == 0 and high % 1 == 0 and element_type:find("^[iu]") then
      local is_narrow = not element_type:find("64")
        and low >= (element_type == "u32" and 0 or -2 ^ 31)
        and high < 2 ^ 31
      if is_narrow and width >= bins and width <= 2 ^ 16 then
        return narrow_bin(bins, math.floor(low), math.floor(width))
      elseif math.max(width * bins, -low, high) > 2 ^ 48 then
        return exact_bin(element_type == "u64", bins, lo, hi)
      end
    end
    local x = _1:f64()
    local scaled = (x - low) * bins / width
    if width * bins == math.huge then
      scaled = (x - low) / width * bins
    elseif element_type ~= "f64" and bins / width < math.huge then
      -- Multiplying is faster than dividing. The factor is enlarged by more than all rounding errors, so an
      -- element on a bin's lower edge cannot fall into the bin below.
      scaled = (x - low) * (bins / width * (1 + 2 ^ -50))
    end
    return op.where(x:ge(low):band(x:lt(high)), op.min(scaled:i32(), bins - 1), NO_OFFSET)
  end

  --- The bin between edges that do not fall, by a binary search. The last bin is closed.
  ---@param element_type string
  ---@param edges gpuprim.Sequence stored
  ---@return gpuprim.Operator
  function binning.between(element_type, edges)
    local types, edge_types = { element_type }, { edges:type() }
    local columns = shared.search.key_columns({ edges }, edge_types, types)
    local x = comparable.tuple({ _1 }, types, edge_types)
    local following = shared.search.bound(columns, x, false, true, #edges)
    return op.where(tuples.precedes(tuples.at(columns, #edges), x), NO_OFFSET, following - 2)
  end

  --- As `between`, for the edges that even_edges gives. The bin is estimated, and then corrected by at most one.
  ---@param element_type string
  ---@param edges gpuprim.Sequence stored
  ---@return gpuprim.Operator
  function binning.between_even(element_type, edges)
    local bins, x = #edges - 1, comparable.tuple({ _1 }, { element_type }, { "f64" })
    ---@param index gpuprim.Operator
    ---@return gpuprim.Operator
    local function is_before(index)
      local edge = internal.with_fault(_1, op.at(edges, index)) -- the index is always inside
      return tuples.precedes(x, comparable.tuple({ edge }, { "f64" }, { element_type }))
    end
    -- Halving keeps the differences finite.
    local first, last = op.at(edges, 1) * 0.5, op.at(edges, #edges) * 0.5
    local estimate = op.min(((_1:f64() * 0.5 - first) * (bins / (last - first))):u32(), bins - 1)
    local bin = op.min(estimate + is_before(estimate + 2):lnot(), bins - 1) - is_before(estimate + 1)
    return op.where(_1:f64():isfinite(), bin:i64(), NO_OFFSET)
  end

  --- A view of the edges of equal bins over a range that is on the device. As in NumPy, no data gives the range
  --- 0..1, and a single value gets 0.5 on either side.
  ---@param element_type string
  ---@param bins integer
  ---@param lo gpuprim.Operator f64
  ---@param hi gpuprim.Operator less than `lo` if there is no data
  ---@return gpuprim.Sequence
  function binning.even_edges(element_type, bins, lo, hi)
    local is_empty = lo:gt(hi)
    lo, hi = op.where(is_empty, 0, lo), op.where(is_empty, 1, hi)
    ---@param margin gpuprim.Operator
    local function widen(margin)
      lo, hi = op.max(lo - margin, -GREATEST_F64), op.min(hi + margin, GREATEST_F64)
    end
    local size = op.max(-lo, hi)
    local margin = op.where(lo:eq(hi), op.f64(0.5), 0)
    -- The range of 64-bit integers has been rounded, perhaps inwards.
    widen(
      comparable.is_rounded(element_type, "f64") and op.where(size:ge(2 ^ 53), size * 2 ^ -52, margin)
        or margin
    )
    -- Each bin must hold a few floats, or its edges would coincide.
    local least_width = op.max(size * 2 ^ -50, 2 ^ -1020) * bins
    widen(op.where((hi - lo):lt(least_width), least_width, 0))
    local unit = op.where((hi - lo):isinf(), op.f64(0.5), 1)
    local edge = ((_1 - 1):f64() * ((hi * unit - lo * unit) / bins) + lo * unit) / unit
    return gp.range(bins + 1):map(op.where(_1:gt(bins), hi, edge))
  end

  return binning
end
