-- reduce_segments. It scatters a mark to each segment's start, and has a selection fold from mark to mark.

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2, _3 = gp.op, gp._1, gp._2, gp._3
  local NO_OFFSET = shared.NO_OFFSET

  ---@class gpuprim.Segments
  local segments = {}
  shared.segments = segments

  --- A view of where each segment of a sequence of this length starts, and where the next does.
  ---@param starts gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence
  function segments.spans(starts, length)
    local following = op.where(_1:lt(#starts), op.at(starts, _1 + 1):i64(), length + 1)
    return gp.zip(starts:map("i64"), gp.range(#starts):map(following))
  end

  --- An operator on spans that gives `value`, with a fault for a bad span.
  ---@param length integer
  ---@param value gpuprim.Operator
  ---@return gpuprim.Operator
  function segments.checked(length, value)
    return tuples.with_check(_1:ge(1):band(_1:le(_2)):band(_2:le(length + 1)), "bad_starts", value)
  end

  --- Gives the fold of each segment that is not empty. If elements come before the first segment, their fold
  --- is an extra first result.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param spans gpuprim.Sequence where each segment starts, and the next
  ---@param combine gpuprim.Operator
  ---@param types string[]
  ---@return gpuprim.Sequence[]
  local function fold_segments(call, seq, spans, combine, types)
    local length = #seq
    local marks = call:vector("bool", length):fill(false, call:stream_option())
    local offset = segments.checked(length, op.where(_1:lt(_2), _1 - 1, NO_OFFSET))
    internal.scatter(spans:map(gp.tuple(op.bool(true), offset)), marks, call:inner_options())
    local folds = call:vectors(types, math.min(#spans + 1, length))
    local options = call:fold_options({ out = tuples.zip(folds), type = types })
    -- The folds skip the empty segments, so they are not numbered as the result is.
    marks = marks:map(internal.unnumbered_results)
    internal.select_segments(marks, call:vector("i64", 1), true, false, seq, combine, options)
    return folds
  end

  define(
    "reduce_segments",
    "seq starts op?",
    "out init type assume_associative",
    function(call, seq, starts, operator)
      local parts = #call:input(seq, "seq")
      local combine = call:combining(operator, parts)
      starts = call:listed(starts, "starts", "i64")
      call:integers(starts, "starts")
      call:output(call.options.out, "out", parts, #starts)
      local types = call:accumulator_types(seq, combine, call.options.out)
      local spans = segments.spans(starts, #seq)
      local folds = fold_segments(call, seq, spans, combine, types)

      -- The folds skip the empty segments, so a segment finds its fold by its rank among the others.
      local is_nonempty = _1:lt(_2)
      local ranks = call:vector(tuples.index_type(#starts), #starts)
      gp.inclusive_scan(spans:map(is_nonempty), call:inner_options({ out = ranks }))
      local results = tuples.at(folds, _3:i64() + op.at(starts, 1):gt(1))
      -- An empty segment gets what a reduction of no elements gives. If that is nothing, it is a fault.
      local nothing = gp.zip(seq, gp.range(#seq, { device = call:begin().device })):slice(1, 0)
      local identity = call:own(
        internal.reduce(
          nothing:map(tuples.tuple(tuples.parts(parts))),
          combine,
          call:fold_options({ type = types })
        )
      )
      if identity[1] then
        results = tuples.where(is_nonempty, results, tuples.at(identity, 1))
      else
        results = tuples.where(
          tuples.with_check(is_nonempty, "empty_segment", is_nonempty),
          results,
          tuples.zeros(types)
        )
      end
      return call:deliver(gp.zip(spans, ranks):map(tuples.tuple(results)))
    end
  )
end
