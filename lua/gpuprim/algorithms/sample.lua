-- The class Sample: a sequence that describe or plot looks at, and the passes that reduce it to a few numbers.
-- The passes are compiled with the library (kernels/common/summary_job.h), and read only vectors. So a view is
-- computed into one, piece by piece if it is long.
local compat = require("gpuprim.compat")
local idiv = compat.idiv

-- As in summary_job.h.
local KINDS = { cells = 0, bins = 1, values = 2, offsets = 3, squares = 4 }
local SUM_BLOCKS, WORDS_OF_CELL = 64, 4

-- The lengths of a view's pieces. They are powers of two, so that each is a block of pairwise order.
local CPU_PIECE, GPU_PIECE, LEAST_PIECE = 0x100000, 0x2000000, 0x2000

local ON_CPU = { device = "cpu" }

--- How the rows or the columns are shared among the cells of a grid, as gp_summary_axis says.
---@alias gpuprim.GridAxis { steps: integer, cells: integer, unit: integer, overlap: integer }

--- Bins that divide the range of the elements. Floats need `span`, and integers `bin_size`.
---@alias gpuprim.Binning { bins: integer, span: number?, bin_size: integer? }

---@param shared gpuprim.Shared
---@return gpuprim.Sample
return function(shared)
  local gp, internal = shared.gp, shared.internal
  local op, _1 = gp.op, gp._1

  ---@class gpuprim.Sample
  ---@field private call gpuprim.Call
  ---@field private seq gpuprim.Sequence
  ---@field private piece integer the most elements that a pass takes at a time
  ---@field private buffer gpuprim.Sequence? for the pieces of a long view
  ---@field private counts_infinities boolean NaNs are always left out
  ---@field length integer
  ---@field type string
  ---@field is_float boolean
  ---@field count integer of the elements that are not left out
  ---@field least number of those; a bool is 0 or 1
  ---@field greatest number
  ---@field scale number a power of two that brings the largest to about 1, so that no sum or square overflows
  local Sample = {}
  Sample.__index = Sample

  --- One word of each cell's gp_cell_summary.
  ---@param cells gpuprim.Sequence
  ---@param word integer
  ---@return gpuprim.Sequence
  local function word_of(cells, word)
    return cells:slice(word, #cells):strided(WORDS_OF_CELL)
  end

  --- An axis of this length, whose cells do not overlap.
  ---@param length integer
  ---@param cells integer
  ---@return gpuprim.GridAxis
  function Sample.axis(length, cells)
    return { steps = length, cells = cells, unit = 1, overlap = 0 }
  end

  ---@private
  ---@param skipped integer
  ---@param length integer
  ---@return gpuprim.Sequence
  function Sample:stored_piece(skipped, length)
    if not self.buffer then
      return self.seq
    end
    return self.call:write(self.seq:slice(skipped + 1, skipped + length), self.buffer:slice(1, length))
  end

  --- Runs a pass on some of the elements.
  ---@private
  ---@param pass table the fields of the job that are particular to it
  ---@param skipped integer
  ---@param length integer
  ---@param out gpuprim.Sequence
  function Sample:run(pass, skipped, length, out)
    pass.length, pass.counts_infinities, pass.scale = length, self.counts_infinities, self.scale
    if self.least and self.is_float then
      pass.low = self.least * self.scale
    else
      pass.least = self.least
    end
    internal.summarise(self:stored_piece(skipped, length), out, pass, self.call:stream_option())
  end

  ---@private
  ---@param length integer
  ---@return gpuprim.Sequence i64
  function Sample:zeros(length)
    return self.call:vector("i64", length):fill(0, self.call:stream_option())
  end

  --- Summarises each cell of a grid that lies over the elements. These are one or more planes, and each piece of
  --- them is some whole planes, some whole rows, or a part of a row.
  ---@private
  ---@param rows table a gpuprim.GridAxis
  ---@param columns table likewise
  ---@param binning gpuprim.Binning?
  ---@return gpuprim.Sequence cells on the CPU, with the words of a gp_cell_summary for each
  function Sample:cells(rows, columns, binning)
    local pass = { kind = KINDS.cells, rows = rows, columns = columns }
    for name, value in pairs(binning or {}) do
      pass[name] = value
    end
    local height, width = rows.steps, columns.steps * columns.unit + columns.overlap
    local out, done = self:zeros(rows.cells * columns.cells * WORDS_OF_CELL), 0
    while done < self.length do
      rows.first, columns.first = idiv(done, width) % height, done % width
      rows.count = math.max(1, math.min(idiv(self.piece, width), height - rows.first))
      columns.count = math.min(self.piece, width - columns.first)
      local planes = math.max(1, idiv(math.min(self.piece, self.length - done), height * width))
      local length = planes * rows.count * columns.count
      self:run(pass, done, length, out)
      done = done + length
    end
    return gp.frombytes("i64", gp.tobytes(out, self.call:stream_option()), ON_CPU)
  end

  --- The least and the greatest element in each cell, as 64-bit numbers. Those of an empty cell mean nothing.
  ---@private
  ---@param cells gpuprim.Sequence
  ---@return gpuprim.Sequence lows
  ---@return gpuprim.Sequence highs
  function Sample:bounds(cells)
    local wide_type = self.is_float and "f64" or self.type == "u64" and "u64" or "i64"
    local flipped = _1:bxor(op.i64(1):shl(63))
    local bits = self.is_float and op.where(_1:lt(0), flipped, _1:bnot())
      or self.type:find("^i") and flipped
      or _1
    ---@param ranks gpuprim.Sequence
    local function elements_of(ranks)
      return gp.frombytes(wide_type, ranks:map(bits):tobytes(), ON_CPU)
    end
    return elements_of(word_of(cells, 1):map("bnot")), elements_of(word_of(cells, 2))
  end

  ---@private
  function Sample:find_range()
    local cell = self:cells(Sample.axis(1, 1), Sample.axis(self.length, 1))
    local lows, highs = self:bounds(cell)
    self.least, self.greatest, self.count = lows[1], highs[1], cell[3]
    local size = self.is_float and self.count > 0 and math.max(-self.least, self.greatest) or 0
    if size > 0 and size < math.huge then
      self.scale = 2.0 ^ -math.max(math.floor(math.log(size, 2)), -1022)
    end
  end

  --- Computes a short view once for all passes, and makes the buffer for a long one. The pieces shrink if memory is
  --- scarce.
  ---@private
  function Sample:prepare_view()
    local call = self.call
    -- The passes need some memory too, so the buffer may take only half of what there is.
    local function has_room()
      call:vector(self.type, 2 * math.min(self.length, self.piece)):free()
      return true
    end
    while self.piece > LEAST_PIECE and not internal.try_allocating(has_room) do
      self.piece = idiv(self.piece, 2)
    end
    local buffer = call:vector(self.type, math.min(self.length, self.piece))
    if self.length <= self.piece then
      self.seq = call:write(self.seq, buffer)
    else
      self.buffer = buffer
    end
  end

  --- Checks the argument, and finds its range.
  ---@param call gpuprim.Call
  ---@param seq any
  ---@param counts_infinities boolean
  ---@return gpuprim.Sample
  function Sample.new(call, seq, counts_infinities)
    local element_type = call:single(seq, "seq")
    if #seq <= CPU_PIECE and not call.options.stream and not internal.describe_input(seq, "seq") then
      -- The view reads no vector, and is short. The CPU computes it sooner than a GPU's kernel is compiled.
      call:input(gp.range(0, ON_CPU), "seq")
    end
    local self = setmetatable({ call = call, seq = seq, type = element_type, scale = 1.0 }, Sample)
    self.is_float, self.counts_infinities = element_type:find("^f") ~= nil, counts_infinities
    self.length, self.piece = #seq, call:begin().device == "cpu" and CPU_PIECE or GPU_PIECE
    if internal.is_stored(seq) then
      self.piece = self.length
    else
      self:prepare_view()
    end
    local succeeded, failure = pcall(self.find_range, self)
    if not succeeded and self.buffer then
      -- A fault would name its element's index in a piece. This meets the same fault in the whole view.
      gp.reduce(seq, "max", call:inner_options())
    end
    return succeeded and self or error(failure, 0)
  end

  --- Calls `work(skipped, length)` for each piece.
  ---@private
  ---@param work fun(skipped: integer, length: integer)
  function Sample:each_piece(work)
    for skipped = 0, self.length - 1, self.piece do
      work(skipped, math.min(self.piece, self.length - skipped))
    end
  end

  --- The mean of a term for each element, summed in pairwise order.
  ---@param term "values"|"offsets"|"squares" as summary_job.h describes them
  ---@param mean_offset number? for the squares
  ---@return number
  function Sample:mean(term, mean_offset)
    local out, blocks = self.call:vector("f64", SUM_BLOCKS):fill(0, self.call:stream_option()), {}
    self:each_piece(function(skipped, length)
      self:run({ kind = KINDS[term], mean_offset = mean_offset }, skipped, length, out)
      for level, sum in ipairs(gp.totable(out, self.call:stream_option())) do
        if length % 2 == 1 then
          local joined = level
          while blocks[joined] do
            sum, blocks[joined], joined = blocks[joined] + sum, nil, joined + 1
          end
          blocks[joined] = sum
        end
        length = idiv(length, 2)
      end
    end)
    local total
    for level = SUM_BLOCKS, 1, -1 do
      total = total and blocks[level] and total + blocks[level] or total or blocks[level]
    end
    return total / self.count
  end

  --- The least and the greatest element in each cell along one axis, as floats. An empty cell has NaNs.
  ---@param columns gpuprim.GridAxis
  ---@return number[] lows
  ---@return number[] highs
  function Sample:column_bounds(columns)
    local lows, highs = self:bounds(self:cells(Sample.axis(1, 1), columns))
    return lows:map("f64"):totable(), highs:map("f64"):totable()
  end

  --- Bins of equal width for the range, as many as possible. For integers, all bins span the same whole number
  --- of values; otherwise evenly spread data would give bars of alternating heights.
  ---@param most integer at least 2
  ---@return gpuprim.Binning
  function Sample:binning(most)
    if self.is_float then
      local span = self.greatest * self.scale - self.least * self.scale
      return { bins = span == 0 and 1 or most, span = span }
    end
    local span = op.i64(self.greatest):u64() - op.i64(self.least):u64()
    local size = (span:idiv(most) + 1)()
    return { bins = span:idiv(op.i64(size):u64())() + 1, bin_size = size }
  end

  ---@param binning gpuprim.Binning
  ---@return integer[]
  function Sample:bin_counts(binning)
    local pass = { kind = KINDS.bins, bins = binning.bins, span = binning.span, bin_size = binning.bin_size }
    local out = self:zeros(binning.bins)
    self:each_piece(function(skipped, length)
      self:run(pass, skipped, length, out)
    end)
    return gp.totable(out, self.call:stream_option())
  end

  --- The mean of the elements' bins in each cell of a grid, row by row. An empty cell has a NaN. Bins are
  --- integers, so their sums do not depend on the order of the additions.
  ---@param rows gpuprim.GridAxis
  ---@param columns gpuprim.GridAxis
  ---@param binning gpuprim.Binning
  ---@return number[]
  function Sample:mean_bins(rows, columns, binning)
    local cells = self:cells(rows, columns, binning)
    local counts, totals = word_of(cells, 3), word_of(cells, 4)
    return gp.zip(totals, counts):map(_1:f64() / gp._2:f64()):totable()
  end

  return Sample
end
