-- Turns the part of a graph that its results need into the core's nodes (src/compile/expression.h).

--- Visits once each node that `node` needs. It goes no further where `visit` returns true.
---@param node gpuprim.Node?
---@param seen table<gpuprim.Node, boolean>
---@param visit (fun(node: gpuprim.Node): boolean)?
local function mark(node, seen, visit)
  if not node or seen[node] then
    return
  end
  seen[node] = true
  if visit and visit(node) then
    return
  end
  for _, operand in ipairs(node.operands) do
    mark(operand, seen, visit)
  end
  mark(node.counts, seen, visit)
  if node.form == "variable" then
    mark(node.init, seen, visit)
    mark(node.next, seen, visit)
  end
end

--- The core computes a node where it first meets it, and forgets afterwards what it met within a loop. So what
--- a body uses from before its loop is made a part of entering it, and is computed only once.
---@param loop gpuprim.Node
---@param operands gpuprim.Node[]
---@return gpuprim.Node
local function enter_with_invariants(loop, operands)
  local function after(effect, node)
    return { form = "apply", detail = "with_fault", operands = { effect, node } }
  end
  local enters, seen = operands[1], {}
  local effect = enters
  local function hoist(node)
    if node.id < loop.id and #node.operands > 0 then
      effect = after(effect, node)
    end
    return node.id < loop.id
  end
  for k = 2, #operands do
    mark(operands[k], seen, hoist)
  end
  return effect == enters and enters or after(effect, enters)
end

---@param loop gpuprim.Node
---@param needed table<gpuprim.Node, boolean>
---@return gpuprim.Node[]
local function loop_operands(loop, needed)
  local operands = { table.unpack(loop.operands) }
  for _, variable in ipairs(loop.variables) do
    if needed[variable] then
      local position = variable == loop.counts and #loop.operands or #operands -- the counter comes first
      for k, operand in ipairs({ variable, variable.init or variable, variable.next }) do
        table.insert(operands, position + k, operand)
      end
    end
  end
  operands[1] = enter_with_invariants(loop, operands)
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
