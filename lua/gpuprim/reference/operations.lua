-- The reference on the operations in gp.op. catalogue.lua explains the format.

---@param call string as in "add(a, b)"
---@param text string
---@param example string
---@param aliases string?
---@return gpuprim.Description
local function operation(call, text, example, aliases)
  local signature = "gp.op." .. call:gsub("([,)])", ": Operand%1") .. ": Composition"
  return { signature, is_method = true, text = text, example = example, aliases = aliases }
end

---@type gpuprim.FamilyDescription
return {
  title = "Operations",
  is_table = true,
  text = [[
    Each operation can be used in three ways: by its name as an operator (`"max"`), as a function (`gp.op.max(_1,
    0)`), and as a method of compositions (`_1:max(0)`). The operation named after a type casts to that type.
    Casting a Lua number makes a typed constant.

    Given a sequence, an operation computes a new vector at once, with the same shape: `gp.op.where(mask, a, 0)`.
    Each is also a method of sequences, as in `v:sqrt()`, `v:gt(2)` and `v:f32()`. But `v:min()` and `v:max()` are
    reductions, so write `a:minimum(b)` and `a:maximum(b)`. The options of `transform` may follow the operands.]],
  operation("add(a, b)", "`a + b`. Its identity is 0.", "gp.op.add(7, 2) --> 9", "plus"),
  operation("sub(a, b)", "`a - b`.", "gp.op.sub(7, 2) --> 5", "minus"),
  operation("mul(a, b)", "`a * b`. Its identity is 1.", "gp.op.mul(7, 2) --> 14", "multiplies"),
  operation("div(a, b)", "`a / b`, a float.", "gp.op.div(7, 2) --> 3.5", "divides"),
  operation("idiv(a, b)", "`a // b`, rounded down.", "gp.op.idiv(-7, 2) --> -4"),
  operation("mod(a, b)", "`a % b`, with the sign of `b`.", "gp.op.mod(-7, 2) --> 1"),
  operation("pow(a, b)", "`a ^ b`, a float.", "gp.op.pow(7, 2) --> 49.0"),
  operation("neg(x)", "`-x`.", "gp.op.neg(7) --> -7", "negate"),
  operation("abs(x)", "The magnitude.", "gp.op.abs(-7) --> 7"),
  operation(
    "sign(x)",
    "1 if `x` is positive, and -1 if it is negative. A zero or NaN gives itself.",
    "gp.op.sign(-7) --> -1"
  ),
  operation("square(x)", "`x * x`.", "gp.op.square(7) --> 49"),
  operation("fma(a, b, c)", "`a * b + c`, rounded once.", "gp.op.fma(7, 2, 1) --> 15"),
  operation(
    "min(a, b)",
    "The lesser. Its identity is the type's greatest value.",
    "gp.op.min(7, 2) --> 2",
    "minimum"
  ),
  operation(
    "max(a, b)",
    "The greater. Its identity is the type's least value.",
    "gp.op.max(7, 2) --> 7",
    "maximum"
  ),
  operation("clamp(x, lo, hi)", "`x`, limited to the range from `lo` to `hi`.", "gp.op.clamp(7, 0, 5) --> 5"),
  operation("identity(x)", "`x` itself.", "gp.op.identity(7) --> 7"),
  operation(
    "where(condition, a, b)",
    "`a` if the `bool` `condition` is true, else `b`. A fault in the one not chosen is ignored.",
    "gp.op.where(_1:gt(0), gp.op.idiv(6, _1), 0)(0) --> 0"
  ),
  operation("eq(a, b)", "`a == b`.", "gp.op.eq(7, 2) --> false"),
  operation("ne(a, b)", "`a ~= b`.", "gp.op.ne(7, 2) --> true"),
  operation("lt(a, b)", "`a < b`.", "gp.op.lt(7, 2) --> false"),
  operation("le(a, b)", "`a <= b`.", "gp.op.le(7, 7) --> true"),
  operation("gt(a, b)", "`a > b`.", "gp.op.gt(7, 2) --> true"),
  operation("ge(a, b)", "`a >= b`.", "gp.op.ge(2, 7) --> false"),
  operation("isnan(x)", "Whether `x` is NaN.", "gp.op.isnan(0 / 0) --> true"),
  operation("isinf(x)", "Whether `x` is an infinity, of either sign.", "gp.op.isinf(-1 / 0) --> true"),
  operation("isfinite(x)", "Whether `x` is neither an infinity nor NaN.", "gp.op.isfinite(0 / 0) --> false"),
  operation(
    "land(a, b)",
    "`a and b` of `bool`s; `b` faults only if it is needed. Its identity is true.",
    "gp.op.land(_1:gt(0), _1:lt(5))(7) --> false"
  ),
  operation(
    "lor(a, b)",
    "`a or b` of `bool`s; `b` faults only if it is needed. Its identity is false.",
    "gp.op.lor(_1:lt(0), _1:gt(5))(7) --> true"
  ),
  operation("lnot(x)", "`not x` of a `bool`.", "gp.op.lnot(_1:gt(0))(7) --> false"),
  operation("band(a, b)", "`a & b`. Its identity has all bits set.", "gp.op.band(6, 3) --> 2"),
  operation("bor(a, b)", "The bitwise or. Its identity is 0.", "gp.op.bor(6, 3) --> 7"),
  operation("bxor(a, b)", "`a ~ b`. Its identity is 0.", "gp.op.bxor(6, 3) --> 5"),
  operation("bnot(x)", "`~x`.", "gp.op.bnot(6) --> -7"),
  operation("shl(x, count)", "`x << count`.", "gp.op.shl(6, 1) --> 12"),
  operation("shr(x, count)", "`x >> count`, which shifts in zeros.", "gp.op.shr(6, 1) --> 3"),
  operation("popcount(x)", "The number of set bits.", "gp.op.popcount(7) --> 3"),
  operation("floor(x)", "Rounded down; of a float, an `i64`.", "gp.op.floor(-2.5) --> -3"),
  operation("ceil(x)", "Rounded up; of a float, an `i64`.", "gp.op.ceil(-2.5) --> -2"),
  operation(
    "round(x)",
    "The nearest whole number, and the even one of two that are as near. A float keeps its type.",
    "gp.op.round(2.5), gp.op.round(3.5) --> 2.0  4.0"
  ),
  operation("trunc(x)", "Rounded towards zero. A float keeps its type.", "gp.op.trunc(-2.5) --> -2.0"),
  operation("sqrt(x)", "The square root.", "gp.op.sqrt(9) --> 3.0"),
  operation("rsqrt(x)", "`1 / sqrt(x)`.", "gp.op.rsqrt(4) --> 0.5"),
  operation(
    "hypot(x, y)",
    "`sqrt(x * x + y * y)`, even where the squares would overflow or underflow.",
    "gp.op.hypot(3, 4) --> 5.0"
  ),
  operation("exp(x)", "e to the power of `x`.", "gp.op.exp(0) --> 1.0"),
  operation("exp2(x)", "2 to the power of `x`.", "gp.op.exp2(10) --> 1024.0"),
  operation("expm1(x)", "`exp(x) - 1`, accurate near 0 too.", "gp.op.expm1(1e-20) --> 1e-20"),
  operation("log(x)", "The natural logarithm.", "gp.op.log(1) --> 0.0"),
  operation("log2(x)", "The logarithm to base 2.", "gp.op.log2(8) --> 3.0"),
  operation("log10(x)", "The logarithm to base 10.", "gp.op.log10(1000) --> 3.0"),
  operation("log1p(x)", "`log(1 + x)`, accurate near 0 too.", "gp.op.log1p(1e-20) --> 1e-20"),
  operation("sin(x)", "The sine, of radians.", "gp.op.sin(math.pi / 2) --> 1.0"),
  operation("cos(x)", "The cosine, of radians.", "gp.op.cos(math.pi) --> -1.0"),
  operation("tan(x)", "The tangent, of radians.", "gp.op.tan(0) --> 0.0"),
  operation("asin(x)", "The inverse sine.", "gp.op.asin(1) --> 1.5707963267949"),
  operation("acos(x)", "The inverse cosine.", "gp.op.acos(-1) --> 3.1415926535898"),
  operation("atan(x)", "The inverse tangent.", "gp.op.atan(1) --> 0.78539816339745"),
  operation(
    "atan2(y, x)",
    "The angle of the point (x, y), from -pi to pi.",
    "gp.op.atan2(0, -1) --> 3.1415926535898"
  ),
  operation("sinh(x)", "The hyperbolic sine.", "gp.op.sinh(1) --> 1.1752011936438"),
  operation("cosh(x)", "The hyperbolic cosine.", "gp.op.cosh(0) --> 1.0"),
  operation("tanh(x)", "The hyperbolic tangent.", "gp.op.tanh(100) --> 1.0"),
  operation("erf(x)", "The error function.", "gp.op.erf(1) --> 0.84270079294971"),
  operation("bool(x)", "Whether `x` is not zero.", "_1:bool()(7) --> true"),
  operation(
    "u8(x)",
    "The cast to an integer type. An integer wraps; a float is truncated and saturates, and NaN gives 0.",
    "_1:u8()(300), _1:u8()(300.5) --> 44  255",
    "i8 i16 u16 i32 u32 i64 u64"
  ),
  operation(
    "f32(x)",
    "The cast to a float type, which rounds to the nearest.",
    "_1:f32()(0.1) --> 0.10000000149012",
    "f64"
  ),
}
