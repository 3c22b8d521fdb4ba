-- Turns the part of a graph that its results need into the core's nodes (src/core/expression.h).

---@param node gpuprim.Node?
---@param needed table<gpuprim.Node, boolean>
local function mark(node, needed)
  if not node or needed[node] then
    return
  end
  needed[node] = true
  for _, operand in ipairs(node.operands) do
    mark(operand, needed)
  end
  if node.form == "variable" then
    mark(node.init, needed)
    mark(node.next, needed)
  end
end

---@param loop gpuprim.Node
---@param needed table<gpuprim.Node, boolean>
---@return gpuprim.Node[]
local function loop_operands(loop, needed)
  local operands = { table.unpack(loop.operands) }
  for _, variable in ipairs(loop.variables) do
    if needed[variable] then
      table.move({ variable, variable.init or variable, variable.next }, 1, 3, #operands + 1, operands)
    end
  end
  return operands
end

---@param internal gpuprim.Internal
---@param named table<string|integer, gpuprim.Operator> the operations by name, and the placeholders by number
---@param results gpuprim.Node[]
---@return gpuprim.Operator
return function(internal, named, results)
  local needed, made = {}, {}
  for _, result in ipairs(results) do
    mark(result, needed)
  end

  local make_all

  ---@param node gpuprim.Node
  ---@return gpuprim.Operator
  local function make(node)
    local form, detail = node.form, node.detail
    if form == "constant" then
      return detail
    elseif form == "argument" then
      return named[detail]
    elseif form == "apply" or form == "pick" or form == "given" then
      form, detail = "apply", named[detail] or detail
    end
    made[node] = made[node]
      or internal.node(
        form,
        make_all(form == "loop" and loop_operands(node, needed) or node.operands),
        node.line,
        detail,
        node.result_count
      )
    return made[node]
  end

  ---@param nodes gpuprim.Node[]
  ---@return gpuprim.Operator[]
  function make_all(nodes)
    local list = {}
    for k, node in ipairs(nodes) do
      list[k] = make(node)
    end
    return list
  end

  return #results == 1 and make(results[1]) or internal.node("tuple", make_all(results), nil, nil, #results)
end
