-- The reference on placeholders and the other parts of compositions. catalogue.lua explains the format.

local later_placeholders = {}
for number = 2, 32 do
  later_placeholders[number - 1] = "_" .. number
end

---@type gpuprim.FamilyDescription
return {
  title = "Operators",
  text = [[
    An operator is the name of an operation, a composition, or a plain Lua function. A composition is an
    expression built from placeholders, numbers, Lua's arithmetic and bitwise operators, and the operations.
    Calling a composition puts the arguments in place of its placeholders. If they are all Lua values, it is
    computed at once and returns Lua values.]],
  {
    "gp._1: Composition",
    aliases = table.concat(later_placeholders, " "),
    text = "The placeholders, which stand for an operator's arguments.",
    example = [[
      f = _1 * 10 + _2
      f(4, 2), f(_1, _1)(3) --> 42  33]],
  },
  {
    "gp.tuple(...: Operand): Composition",
    text = "An operator with several results.",
    example = [[gp.tuple(_1:idiv(10), _1 % 10)(42) --> 4  2]],
  },
  {
    "gp.op.at(v: Sequence, i: Operand): Composition",
    text = "Element `i` of `v`, read when the operator runs. An index outside `v` is a fault.",
    example = [[
      v = gp.vector("i64", { 10, 20, 30 })
      gp.range(2):transform(gp.op.at(v, _1 + 1)) --> i64[2] on cpu {20, 30}]],
  },
  {
    "gp.op.array(type: Type, n: integer): Value[]",
    text = [[
      In a Lua function, a list of `n` zeros that belongs to one element, and can be written at any index. `n` is at
      most 256, and the same for all elements. Outside an operator it is a Lua table.]],
    example = [[
      function f(i) local a = gp.op.array("i32", 4) a[i] = 7 return a[2] end
      gp.range(3):transform(f) --> i32[3] on cpu {0, 7, 0}]],
  },
  {
    'gp.explain(op: Operator, ...: Type|"index"): string',
    options = "explain.kind check float fast",
    text = [[
      The CUDA source of an operator for arguments of these types, or its optimised program in a form that reads much
      like Lua. The type `"index"` stands for the element's index, as `generate` passes it. It needs no GPU.]],
    example = [[
      gp.explain(_1:sqrt(), "f32"):match("gp_sqrt_%w+") --> gp_sqrt_f32
      program = gp.explain(_1 * 2.5, "f32", { kind = "program" })
      program:match("[^\n]*") --> v1: f32 = mul(_1, 2.5)]],
  },
  {
    "gp.set_passes(passes?: string[])",
    text = [[
      Makes the optimiser run only these passes, or all of them again if given nil. With an empty list, programs run
      as they were written. No pass changes a result, so this is for finding out what each is worth, and for tests.]],
    example = [[
      gp.set_passes({})
      program = gp.explain(_1 % 10, "i32", { kind = "program" })
      gp.set_passes(nil)
      program:match("mod%b()") --> mod(_1, 10)]],
  },
}
