-- The cases of `make test-gpu-sanitized` and `make test-small-gpus`: every kind of kernel and each
-- layout of a scan, at the least lengths that reach their paths, since racecheck pays for each access
-- to shared memory.
--
-- Each group gets a process of its own, the slowest first. Those named "long-..." run with
-- GPUPRIM_LONG_SCANS=1, which gives even a short scan the pipelined kernel. CI compiles those marked
-- `fills_shared_memory` for small GPUs too. A case has:
--   run(input, n)  makes the calls for n elements, and returns their results
--   lengths        the values of n
--   kernel, tile   for a generated kernel: its kind, as GPUPRIM_DUMP_DIR names it, and how many
--                  elements a block takes at a time on an H100
local gp = require("gpuprim")
local lua_version = require("spec.support.lua_version")
local wide = require("spec.support.wide")
local unpack = lua_version.unpack
local _1, _2 = gp._1, gp._2

-- An H100 runs 132 blocks of a scan at once, and each holds up to 4 tiles in shared memory. With a
-- fifth tile for each, the pipeline fills and its first buffer is used again.
local FULL_PIPELINE = 132 * 5

-- Look-back combines the totals of 32 tiles into a group, and those of 32 groups into a supergroup.
local PAST_A_GROUP, PAST_A_SUPERGROUP = 33, 32 * 32 + 1

--- For each count of whole tiles, the case runs with a part of another tile beyond them.
local function tiled(name, kernel, tile, counts, run)
  local lengths = {}
  for k, count in ipairs(counts) do
    lengths[k] = count * tile + 77
  end
  return { name = name, kernel = kernel, tile = tile, lengths = lengths, run = run }
end

local function plain(name, lengths, run)
  return { name = name, lengths = lengths, run = run }
end

local function count_bits(x)
  local count = 0
  while x > 0 do
    count, x = count + gp.op.band(x, 1), gp.op.shr(x, 1)
  end
  return count
end

--- The last n elements of a vector, which start off a 16-byte boundary.
local function unaligned(input, type, n)
  return input(type, n + 1):slice(2, n + 1)
end

local function scan_of(type, options)
  return function(input, n)
    return input(type, n):inclusive_scan(options)
  end
end

local function unaligned_scan_of(type)
  return function(input, n)
    return unaligned(input, type, n):exclusive_scan({ init = 3, out = unaligned(input, type, n) })
  end
end

local function scan_by_key(input, n)
  return input("f32", n):inclusive_scan({ keys = input("i32", n, 1) })
end

local function scan_with_loop(input, n)
  return input("i32", n, 7):transform_inclusive_scan(count_bits, { type = "i32" })
end

local function scan_of_pairs(input, n)
  return gp.zip(input("f64", n), input("i64", n)):inclusive_scan(gp.tuple(_1 + gp._3, _2:bxor(gp._4)))
end

local function copy_if(input, n)
  return input("i32", n):copy_if(_1:gt(30))
end

local function reduce_by_key(input, n)
  return input("i32", n, 1):reduce_by_key(input("f32", n))
end

local function histogram_of(type, bins)
  return function(input, n)
    return input(type, n):histogram(bins, 0, 90)
  end
end

local function sorts_of(type)
  return plain(type .. " keys", { 77, 12001 }, function(input, n)
    local sorted = input(type, n):sorted({ descending = true })
    return sorted, input(type, n):sort_by_key(input(type == "i32" and "f32" or "f64", n))
  end)
end

--- One block searches the shorter input. The longer is shared out, and cut into tiles for the smaller k.
local function radix_select_of(type)
  return plain(type .. " keys", { 4173, 20077 }, function(input, n)
    local v = input(type, n)
    return v:quantile({ 0.1, 0.5 }), select(2, v:top_k(3)), v:top_k(70, { least = true })
  end)
end

local function merge_of(type)
  return plain(type .. " keys", { 77, 5001 }, function(input, n)
    local a, b = input(type, n, nil, "sorted"), input(type, n + 9, nil, "sorted")
    local x, y = input(type, n), input(type, n + 9)
    local keys, values = gp.merge_by_key(a, b, x, y)
    return keys, values, gp.set_union_by_key(a, b, x, y)
  end)
end

--- A zip of (u8, f64) pairs, whose accumulator is nearly half padding.
local function padded(input, n, parts)
  local vectors = {}
  for k = 1, parts do
    vectors[k] = input(k % 2 == 1 and "u8" or "f64", n)
  end
  return gp.zip(unpack(vectors))
end

--- Both folds along the middle axis, for lines of n elements.
local function lines_of(name, outer, inner, lengths)
  return plain(name, lengths, function(input, n)
    local m = input("f32", outer * n * inner):reshape(outer, n, inner)
    return m:sum({ axis = 2 }):flat(), m:exclusive_scan({ axis = 2 }):flat()
  end)
end

local FEW = { 0, 2 }

return {
  {
    name = "widest-scan",
    tiled("16 parts, keys and a status", "scan", 512, FEW, function(input, n)
      local options = { keys = input("i32", n, 1), assume_associative = true }
      return padded(input, n, 16):inclusive_scan(wide.max(16, true), options)
    end),
  },
  {
    name = "widest-select",
    tiled("reduce_by_key of 15 parts and a status", "select", 512, FEW, function(input, n)
      local options = { assume_associative = true }
      return input("i64", n, 1):reduce_by_key(padded(input, n, 15), wide.max(15, true), options)
    end),
  },
  {
    name = "padded-select",
    fills_shared_memory = true,
    tiled("reduce_by_key of 7 pairs", "select", 512, FEW, function(input, n)
      return input("i32", n, 1):reduce_by_key(padded(input, n, 14), "max")
    end),
  },
  {
    name = "widest-lines",
    fills_shared_memory = true,
    plain("16 parts and a status, along both axes", { 4099 }, function(input, n)
      local m, greatest = padded(input, 2 * n, 16), wide.max(16, true)
      local rows = m:reshape(2, n):inclusive_scan(greatest, { axis = 2, assume_associative = true })
      return rows:flat(), m:reshape(n, 2):reduce(greatest, { axis = 1, assume_associative = true })
    end),
    plain("16 parts, sorted by a comparison", { 700 }, function(input, n)
      return padded(input, n, 16):sorted(_1:lt(gp._17))
    end),
  },
  {
    name = "lines",
    lines_of("rows", 37, 1, { 3, 100, 1001 }),
    lines_of("long rows", 2, 1, { 4097, 20001 }),
    lines_of("interleaved columns", 2, 3, { 130, 1100 }),
    lines_of("columns", 2, 35, { 3, 100, 1001, 1100 }),
  },
  {
    name = "merge-sort",
    plain("by a comparison, consistent or not", { 77, 13057 }, function(input, n)
      local v = input("i32", n)
      return v:sorted(_1:gt(_2)), v:sorted((_1 + 2 * _2):band(4):eq(0)):sort()
    end),
  },
  {
    name = "wide-scan",
    tiled("16 parts of i64, for which an sm_75 has one worker warp", "scan", 256, FEW, function(input, n)
      local vectors = {}
      for k = 1, 16 do
        vectors[k] = input("i64", n)
      end
      return gp.zip(unpack(vectors)):inclusive_scan(wide.max(16))
    end),
  },
  {
    name = "widest-reduce",
    tiled("16 parts and a status", "reduce", 2048, FEW, function(input, n)
      return padded(input, n, 16):reduce(wide.max(16, true), { assume_associative = true })
    end),
  },
  {
    name = "long-folds-of-mixed-pairs",
    fills_shared_memory = true,
    tiled("reduce_segments", "select", 4096, FEW, function(input, n)
      return gp.zip(input("f32", n), input("f64", n)):reduce_segments(gp.range(1, n, 5), "max")
    end),
    tiled("scan by i64 keys", "scan", 2048, FEW, function(input, n)
      local sums = gp.tuple(_1 + gp._3, _2 + gp._4)
      return gp.zip(input("f32", n), input("i64", n)):inclusive_scan(sums, { keys = input("i64", n, 1) })
    end),
  },
  {
    name = "long-scan-pipeline",
    tiled("f32", "scan", 8192, { FULL_PIPELINE }, scan_of("f32")),
  },
  {
    name = "long-narrow-scan-pipeline",
    tiled("u8", "scan", 32768, { FULL_PIPELINE }, scan_of("u8", { type = "u8" })),
  },
  {
    name = "select-pipeline",
    tiled("copy_if", "select", 8192, { FULL_PIPELINE }, copy_if),
  },
  {
    name = "long-scan-supergroups",
    tiled("with a loop, whose tiles are small", "scan", 2048, { PAST_A_SUPERGROUP }, scan_with_loop),
  },
  {
    name = "long-scan",
    tiled("f32", "scan", 8192, { 0, PAST_A_GROUP }, scan_of("f32")),
    tiled("f64, reversed", "scan", 4096, FEW, scan_of("f64", { reverse = true })),
    tiled("unaligned", "scan", 8192, FEW, unaligned_scan_of("i32")),
    tiled("by key", "scan", 8192, FEW, scan_by_key),
    tiled("pairs", "scan", 2048, FEW, scan_of_pairs),
  },
  {
    name = "long-narrow-scan",
    tiled("u8", "scan", 32768, FEW, scan_of("u8", { type = "u8" })),
    tiled("i16", "scan", 16384, FEW, scan_of("i16", { type = "i16" })),
    tiled("u8 into i32", "scan", 16384, FEW, scan_of("u8", { type = "i32" })),
    tiled("unaligned u8", "scan", 32768, FEW, unaligned_scan_of("u8")),
    tiled("unaligned i16", "scan", 16384, FEW, unaligned_scan_of("i16")),
  },
  {
    name = "short-scan",
    tiled("f32", "short", 2048, { 0, 1, PAST_A_GROUP }, scan_of("f32")),
    tiled("u8", "short", 8192, FEW, scan_of("u8", { type = "u8" })),
    tiled("unaligned", "short", 2048, FEW, unaligned_scan_of("i32")),
    tiled("by key", "short", 2048, FEW, scan_by_key),
    tiled("pairs", "short", 2048, FEW, scan_of_pairs),
    tiled("with a loop", "short", 2048, FEW, scan_with_loop),
  },
  {
    name = "select",
    tiled("copy_if", "select", 8192, { 0, PAST_A_GROUP }, copy_if),
    tiled("reduce_by_key", "select", 8192, FEW, reduce_by_key),
    tiled("partition", "select", 8192, FEW, function(input, n)
      return unaligned(input, "u8", n):partition(_1:gt(30))
    end),
    tiled("unique", "select", 4096, FEW, function(input, n)
      return input("f64", n, 1):unique()
    end),
  },
  {
    name = "sort",
    sorts_of("u8"),
    sorts_of("i32"),
    sorts_of("f64"),
  },
  {
    name = "segmented-sort",
    plain("rows", { 5, 77, 9001 }, function(input, n)
      local narrow, wide_rows = input("f32", 3 * n):reshape(3, n), input("f64", 3 * n):reshape(3, n)
      local options = { axis = 2 }
      return narrow:sorted(options):flat(), wide_rows:argsort(options):flat(), narrow:flat():argsort()
    end),
    plain("segments", { 77, 13001 }, function(input, n)
      return input("f32", n):sort_by_key(input("i64", n), { starts = { 3, 9, 9, 40, n - 20 } })
    end),
  },
  { name = "radix-select", radix_select_of("u8"), radix_select_of("f32"), radix_select_of("i64") },
  {
    name = "merge",
    merge_of("u8"),
    merge_of("i16"),
    merge_of("f32"),
    merge_of("i64"),
  },
  {
    name = "reduce",
    tiled("sum", "reduce", 32768, FEW, function(input, n)
      return input("f32", n):sum()
    end),
    tiled("unaligned min_element", "reduce", 32768, FEW, function(input, n)
      return unaligned(input, "i16", n):min_element()
    end),
  },
  {
    name = "histogram",
    tiled("in shared memory", "histogram", 16384, FEW, histogram_of("f32", 30)),
    tiled("of bytes", "histogram", 32768, FEW, histogram_of("u8", 90)),
    tiled("in global memory", "histogram", 16384, FEW, histogram_of("f32", 16385)),
    plain("describe and plot", { 77, 12001 }, function(input, n)
      local m = input("i16", 3 * n):reshape(3, n)
      return m:describe().sd, gp.frombytes("u8", m:plot() .. m:plot({ kind = "histogram" }))
    end),
  },
  {
    name = "for-each",
    tiled("stores, checked for races or not", "each", 128, FEW, function(input, n)
      local v, bytes = input("i32", n), unaligned(input, "u8", n)
      for _, check in ipairs({ false, true }) do
        gp.for_each(n, function(i)
          v[i], bytes[n + 1 - i] = v[i] + 1, count_bits(v[i])
        end, { check = check })
      end
      return v, bytes
    end),
    tiled("atomics, up to both ends of narrow vectors", "each", 128, FEW, function(input, n)
      local bytes, shorts, least, counts = input("u8", 7), input("i16", 7), input("f32", 7), input("i64", 7)
      local singles, doubles, exact = input("f32", 7), input("f64", 7), input("f32", 7)
      input("i32", n):for_each(function(x)
        local place = x % 7 + 1
        gp.atomic.add(bytes, place, x)
        gp.atomic.bxor(shorts, place, x)
        gp.atomic.min(least, place, x / 3)
        gp.atomic.add(counts, place, 1)
        gp.atomic.add(singles, place, 1 / (x + 1))
        gp.atomic.add(doubles, place, 1 / (x + 1))
      end)
      input("i32", n):for_each(function(x)
        gp.atomic.add(exact, x % 7 + 1, x)
      end, { fast = true })
      return bytes, shorts, least, counts, singles, doubles, exact
    end),
    tiled("a stencil, as writes and as a map", "each", 1024, { 0, 1 }, function(input, n)
      local u, v = input("f32", 3 * n):reshape(3, n, { border = "clamp" }), input("f32", 3 * n):reshape(n, 3)
      local flat = u:flat()
      gp.indices(3, n):for_each(function(y, x)
        v[x][y] = u[y - 1][x] + u[y][x + 1] + (flat[x * y - 2] or 0)
      end)
      return v,
        u:transposed():clone(),
        gp.indices(n, 3):transform(function(y, x)
          return count_bits(y) + v[y][x]
        end)
    end),
    tiled("lists, whose index is wrong past the end", "map", 1024, FEW, function(_, n)
      local weights = { 0.5, 0.25, 4 }
      return gp.range(n):transform(function(i)
        local list = gp.op.array("f32", 256)
        list[math.min(n - i, 255) + 1] = weights[i % 3 + 1]
        return list[i % 256 + 1]
      end)
    end),
  },
  {
    name = "map",
    tiled("aligned", "map", 1024, FEW, function(input, n)
      return input("f32", n):transform(_1 * _1)
    end),
    tiled("unaligned", "map", 4096, FEW, function(input, n)
      return unaligned(input, "u8", n):transform(_1:bxor(5), { out = unaligned(input, "u8", n) })
    end),
    tiled("with a loop", "map", 128, FEW, function(input, n)
      return input("i32", n):transform(count_bits)
    end),
    tiled("with wide loads up to a vector's end, aligned or not", "map", 128, FEW, function(input, n)
      local function sum_of(v)
        return input("f32", n):transform(function(x)
          for j = 1, #v do
            x = x + v[j]
          end
          return x
        end)
      end
      return sum_of(input("f32", 64)), sum_of(input("f32", 67)), sum_of(unaligned(input, "f32", 63))
    end),
    tiled("scatter", "scatter", 1024, FEW, function(input, n)
      return input("f32", n):scatter(gp.range(n):reversed(), input("f32", n), { unique = true })
    end),
    plain("scatters with repeated indices", { 1077, 9077 }, function(input, n)
      local function scattered(places, op)
        local indices = input("i32", n):transform(_1 % 700 * 97 % places + 1)
        return input("i32", n):scatter(indices, input("i32", places), { op = op })
      end
      local sums = input("f32", n):scatter(gp.range(n):map(_1 % 7 + 1), input("f32", 7), { op = "add" })
      return sums,
        scattered(5),
        scattered(3000),
        scattered(80000),
        scattered(5, "add"),
        scattered(80000, "add")
    end),
    plain("a recording's fills and copies", { 77, 1001 }, function(input, n)
      local from, copy, zeros = input("i32", n), input("i32", n), input("i32", n)
      local recording = gp.record(function()
        gp.copy(from, copy)
        zeros:fill(0)
        from:inclusive_scan({ out = from })
      end)
      recording:run():run():free()
      return from, copy, zeros
    end),
  },
}
