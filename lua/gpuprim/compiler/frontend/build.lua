-- Makes the instructions and operands that every Lua's lowering needs. compiler/frontend.lua describes them.
local build = {}

--- For lists of opcodes' names.
---@param text string
---@return string[]
function build.words_of(text)
  local words = {}
  for word in text:gmatch("%S+") do
    words[#words + 1] = word
  end
  return words
end

---@param number integer
---@return gpuprim.Source
function build.register(number)
  return { register = number }
end

--- The index, limit and step of a numeric for.
---@param word { a: integer }
---@return gpuprim.Source[]
function build.loop_registers(word)
  return { build.register(word.a), build.register(word.a + 1), build.register(word.a + 2) }
end

---@param op string
---@param word { a: integer } whose field `a` is the register to write
---@param ... gpuprim.Source
---@return gpuprim.Instruction
function build.assign(op, word, ...)
  return { op = op, to = word.a, from = { ... } }
end

--- A generic for's control value, state and iterator. They serve as an index, a limit and a step if it only counts.
---@param first integer the iterator's register
---@return gpuprim.Source[]
function build.iterator_registers(first)
  return { build.register(first + 2), build.register(first + 1), build.register(first) }
end

---@param first integer the iterator's register
---@param gap integer from the control value's register to the first variable's
---@param variables integer
---@param target integer
---@return gpuprim.Instruction
function build.each_begin(first, gap, variables, target)
  local from = build.iterator_registers(first)
  return {
    op = "each_begin",
    to = first + 2,
    gap = gap,
    count = gap + variables,
    from = from,
    target = target,
  }
end

---@param first integer the iterator's register
---@param target integer
---@return gpuprim.Instruction
function build.each_end(first, target)
  return { op = "each_end", to = first + 2, from = build.iterator_registers(first), target = target }
end

---@param first integer
---@param size integer
---@return gpuprim.Instruction
function build.ret(first, size)
  local from = { size == 1 and build.register(first) or nil }
  return { op = "ret", first = first, size = size, from = from, never_falls_through = true }
end

---@param reason gpuprim.Refusal
---@return gpuprim.Instruction
function build.refusal(reason)
  return { op = "refuse", reason = reason, never_falls_through = true }
end

return build
