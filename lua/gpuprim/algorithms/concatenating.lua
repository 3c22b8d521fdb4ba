-- concat, which copies each of its arguments into its own slice of the result.

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define

  --- Checks the arguments, and makes vectors of those that are Lua lists. Empty lists are left out, since
  --- they have no type.
  ---@param call gpuprim.Call
  ---@param given { n: integer, [integer]: any }
  ---@return gpuprim.Sequence[] pieces
  ---@return string[] names of the pieces, for errors
  local function check_pieces(call, given)
    local pieces, names = {}, {}
    for k = 1, given.n do
      if type(given[k]) ~= "table" then
        call:input(given[k], "sequence " .. k)
      elseif getmetatable(rawget(given[k], 1)) == "gpuprim.vector" then
        call.refuse("sequence " .. k, "it is a list of sequences; write gp.concat(a, b), without the braces")
      end
    end
    for k = 1, given.n do
      local piece = call:listed(given[k], "sequence " .. k)
      if #piece > 0 or type(given[k]) ~= "table" then
        pieces[#pieces + 1], names[#names + 1] = piece, "sequence " .. k
      end
    end
    return pieces, names
  end

  --- For each part, the type that holds that part of all the pieces.
  ---@param call gpuprim.Call
  ---@param pieces gpuprim.Sequence[]
  ---@param names string[]
  ---@return string[]
  local function common_types(call, pieces, names)
    local types = pieces[1] and { pieces[1]:type() } or { "f64" }
    for k = 2, #pieces do
      for part, own in ipairs(call:input_like(pieces[k], names[k], #types, names[1])) do
        types[part] = call.blame(names[k], tuples.common_type, types[part], own)
      end
    end
    return types
  end

  --- Whether writing to `out` could change a piece before it is read.
  ---@param pieces gpuprim.Sequence[]
  ---@param out gpuprim.Sequence
  ---@return boolean
  local function may_read(pieces, out)
    for _, piece in ipairs(pieces) do
      if not internal.is_stored(piece) or internal.overlap(piece, out) then
        return true
      end
    end
    return false
  end

  ---@param call gpuprim.Call
  ---@param pieces gpuprim.Sequence[]
  ---@param target gpuprim.Sequence
  local function write_pieces(call, pieces, target)
    local written = 0
    for _, piece in ipairs(pieces) do
      local place = target:slice(written + 1, written + #piece)
      if internal.is_stored(piece) then
        gp.copy(piece, place, call:stream_option()) -- which needs no kernel if the types are the same
      else
        call:write(piece, place)
      end
      written = written + #piece
    end
  end

  define("concat", "first ...", "out", function(call, ...)
    local pieces, names = check_pieces(call, { n = math.max(select("#", ...), 1), ... })
    local types, length, out = common_types(call, pieces, names), 0, call.options.out
    for _, piece in ipairs(pieces) do
      length = length + #piece
    end
    call:output(out, "out", #types, length)
    local is_direct = out and internal.is_stored(out) and out:type() == types[1] and not may_read(pieces, out)
    local columns = is_direct and { out } or call:vectors(types, length)
    write_pieces(call, pieces, tuples.zip(columns))
    if out and not is_direct then
      return call:deliver(tuples.zip(columns))
    end
    return call:finish(columns)
  end)
end
