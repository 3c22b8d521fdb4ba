-- The reference on for_each and the atomics. catalogue.lua explains the format.

---@param name string
---@param text string
---@param result string of combining 1, 2 and 3 into a 6
---@return gpuprim.Description
local function atomic(name, text, result)
  return {
    ("gp.atomic.%s(v: Sequence, i: integer, x: Value): Value?"):format(name),
    text = text,
    example = ([[
      v = gp.vector("i64", { 6 })
      gp.for_each(3, function(i) gp.atomic.%s(v, 1, i) end)
      v[1] --> %s]]):format(name, result),
  }
end

---@type gpuprim.FamilyDescription
return {
  title = "Writes",
  text = [[
    Only the function of `for_each` may write to vectors. Where several elements write to one place, it must use
    `gp.atomic`, whose result does not depend on their order.

    An atomic casts `x` to the type of `v`, and returns nothing. The same call may not use `v` in any other way. With
    `fast`, an atomic is the device's own, and returns the former value. Outside an operator it also takes a Lua
    list.]],
  {
    "for_each(seq: Sequence|integer, fn: function)",
    options = "max_iterations check float fast stream",
    text = [[
      Calls `fn` with the parts of each element, for what it writes. A number `n` stands for `gp.range(n)`.

      `v[i] = x` stores as a cast would, and an element sees its own writes in order. If two elements touch one place
      and one of them writes it, that is a race: the place's value is unspecified, and `check` names both elements.]],
    example = [[
      v = gp.vector("i64", 3)
      gp.for_each(3, function(i) v[4 - i] = i * i end)
      v --> i64[3] on cpu {9, 4, 1}]],
  },
  atomic(
    "add",
    "Adds `x` to `v[i]`. The floats that one call adds to a place are summed first, and rounded once.",
    "12"
  ),
  atomic("min", "Sets `v[i]` to the lesser of itself and `x`.", "1"),
  atomic("max", "Sets `v[i]` to the greater of itself and `x`.", "6"),
  atomic("band", "Sets `v[i]` to its bitwise and with `x`.", "0"),
  atomic("bor", "Sets `v[i]` to its bitwise or with `x`.", "7"),
  atomic("bxor", "Sets `v[i]` to its bitwise exclusive or with `x`.", "6"),
}
