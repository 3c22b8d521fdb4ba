-- Arguments, good and bad. Each is source text, so that a report shows a call that can be typed in.
local values = {}

local function split(text)
  local list = {}
  for item in text:gmatch("[^;\n]+") do
    list[#list + 1] = item:match("%S.*%S") or item:match("%S")
  end
  return list
end

--- A value is often replaced by one of its own group, which gets further than any other.
values.groups = {
  sequence = split([[
    ints(); shared; ints(1); ints(0); ints(3); ints(2100); vector("i64", 1); vector("u8"); vector("u64")
    vector("f32"); vector("f64"); vector("bool"); vector("i8", 300); vector("i32", 4, { device = "cpu" })
    holding("i64", { MAX, MIN, -1, 0 }); holding("i32", { 4, 0, -7, pow2(30) })
    holding("f32", { 0 / 0, math.huge, -0.0, -1e38 }); holding("u64", { unsigned(-1), unsigned(MIN), 0, 2 })
    shared; shared; shared:reversed(); shared:slice(2); shared:slice(1, 1); gp.zip(shared, shared)
    ints(6):slice(2, 5); ints(8):strided(2); ints():strided(MAX); ints():map(_1:idiv(_1 - 2))
    ints():gather(gp.range(2, 5)); gp.range(4); gp.range(0); gp.range(0.5, 4); gp.constant(true, 4)
    gp.range(MAX - 3, MAX); gp.zip(ints(), vector("f32")); gp.zip(ints(1), ints(1))
    ints():reshape(2, 2); shared:reshape(1, #shared, { border = "wrap" }); ints(6):reshape(3, 2):transposed()
    gp.indices(2, 2); gp.indices(0, 3); ints(8):reshape(2, 2, 2)[1]; spoiled("resize", gp.reshape, 2, 2)
    gp.zip(ints(), gp.discard); gp.discard; wide(8); wide(16); wide(32); deep(99)
    freed(ints()); closed(ints()); collected(ints()); freed(ints():slice(1)); freed(gp.range(4))
    spoiled("free", "slice", 1); spoiled("free", "map", _1); spoiled("free", "zip", ints())
    spoiled("resize", "slice", 2); spoiled("resize", "zip", ints()); spoiled("resize", "reversed")
    endless(pow2(31)); endless(pow2(32) + 5); endless(pow2(46)); endless(pow2(46)):map(_1:u8())
  ]]),
  operator = split([[
    _1 + 1; _1:gt(1); _1 + _2; _1; _32; _1:idiv(0); _1 - _2; "add"; "max"; "sub"; "where"; "neg"; "land"; "f32"
    gp.op.min; gp.op.u64; gp.op.i64(0); gp.op.f32(0.5); gp.tuple(_1, _2); gp.tuple(_1, _1); gp.tuple(1, 2)
    gp.op.at(ints(), _1); gp.op.at(shared, 1); spoiled("free", gp.op.at, _1); gp.random.uniform(1)
    chain(150); chain(1900); math.abs; math.random; function() end; function() return 1 end
    function(a) return a > 1 end; function(a, b) return a + b end; function(...) return ... end
    function(a) return shared[a] end; function(a) return "text", a end; function(a) return hostile.x + a end
    function(a) for _ = 1, 3 do a = a * 2 end return a end; recursive; function() error(hostile) end
    function() shared:fill(shared:type()) end; function() ints():reversed():clone() end; coroutine.yield
    function(a) shared[a] = a end; function(a) gp.atomic.add(shared, a, a) end
    function(a) return LONG_LIST[a] + hostile[a] end; function(a) local t = { 1 } t[a] = a return #t end
    meddler("free"); meddler("resize", 1); meddler("resize", 9000); reading(meddling("free"))
    reading(meddling("resize", 1)); reading(claiming("four")); reading(forged(ints()))
  ]]),
  number = split([[
    1; 2; 4; 0; -1; 3; 5; 300; 2.0; 0.5; -0.0; 1e-320; 1e308; 0 / 0; math.huge; -math.huge; 2 ^ 63; pow2(31)
    pow2(31) - 1; pow2(32); pow2(46); pow2(62); MAX; MIN; true; false
  ]]),
  name = split([[
    "i32"; "u8"; "f64"; "bool"; "u64"; gp.device(); "cpu"; "cuda:63"; "cuda:99999999999"; "abcd"; ""; "1"
    "nope"; "%s%n%"; "i32\0"; "\255\254"; LONG_TEXT; "wait"; "sort"; "__gc"
  ]]),
  list = split([[
    { 1, 2, 3, 4 }; {}; { 1, 2 }; { 1 }; { 1, nil, 3, 4 }; { 1, 2, "x", 4 }; { 0.5, true }; { "i32", "f32" }
    { {} }; { ints() }; { [0] = 1, [pow2(40)] = 2 }; { nope = 1 }; { [hostile] = 1 }; LONG_LIST; sparse()
    claiming(pow2(46)); claiming(-1); claiming("four"); claiming(4); hostile; cyclic(); { future(), 1 }
    meddling("free"); meddling("resize", 1); meddling("resize", 9000)
  ]]),
  handle = split([[
    future(); future(); stream(); stream(); recording(); recording(); { future(), future() }
    gp.stream({ device = "cpu" }); gp.async.totable(ints())
    collected(future()); collected(stream()); freed(recording()); collected(recording())
    gp.record(function() end); spoiled("free", recording); spoiled("resize", recording); gp.uninitialized
  ]]),
  foreign = split([[
    nil; nil; io.stdin; LIGHT_USERDATA; coroutine.create(print); gp.random
    forged(ints()); forged(_1); forged(future()); forged(stream()); forged(recording())
  ]]),
}

-- LuaJIT's own kinds of value.
if require("spec.support.lua_version").is_luajit then
  for group, text in pairs({
    number = "2LL; 4ULL; -1LL; -1ULL; 2i",
    list = "{ 1LL, 2ULL, 3, 4 }; { -1ULL, 1i }; { [1LL] = 1 }; ffi.new('int[4]')",
    operator = "function(a) return bit.bxor(a, 5) + 1LL end; ffi.C.abs; ffi.typeof('int64_t')",
    foreign = "newproxy(true); ffi.new('void *'); ffi.new('double', 2); ffi.new('int64_t[0]'); ffi.C",
  }) do
    local list, added = values.groups[group], split(text)
    table.move(added, 1, #added, #list + 1, list)
  end
end

--- The group in which each option finds its good values, if not among the numbers.
values.options = {
  after = "handle",
  assume_associative = "flag",
  by = "operator",
  count = "sequence",
  descending = "flag",
  device = "name",
  keys = "sequence",
  kind = "plot",
  mask = "sequence",
  op = "operator",
  out = "sequence",
  reverse = "flag",
  stream = "handle",
  type = "name",
  unique = "flag",
}
values.groups.flag = { "true", "false" }
values.groups.plot = { '"line"', '"histogram"', '"image"' }

--- Lists of arguments, of which every function should accept one.
values.argument_lists = { {} }
for line in
  ([[
    ints()
    ints(); _1:gt(1)
    ints(); _1 + _2
    ints(); _1 + 1; "add"
    ints(); _1:gt(1); 2
    ints(); ints()
    ints(); ints(); ints()
    ints(); ints(); ints(); ints()
    ints(); 2
    ints(); 9
    ints(); 2; 3
    ints(); 2; 2
    ints():reshape(2, 2)
    ints(); function(a) shared[a] = a end
    ints(); 2; 1; 5
    ints(); "f64"
    ints(); gp.device()
    ints(); { 1, 2, 3, 4 }
    ints():gt(1)
    ints():gt(1); ints():gt(2)
    ints():gt(1); ints(); 0
    ints():tonpy()
    "i32"; 4
    "i32"; { 1, 2, 3, 4 }
    "i32"; "abcd"
    _1 + 1; "i32"
    _1
    _1; 2
    _1:gt(1); 2; 3
    2
    2; 4
    1; 2; 4
    unpack(LONG_LIST, 1, 32)
    gp.device()
    function() ints():reversed():clone() end
    function() ints():reversed():clone() end; { arch = 90 }
    future()
    stream()
    recording()
  ]]):gmatch("%S[^\n]*")
do
  table.insert(values.argument_lists, split(line))
end

return values
