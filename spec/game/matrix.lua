-- Square matrices as lists of rows.
local Matrix = {}
Matrix.__index = Matrix

function Matrix.new(size, entry)
  local rows = setmetatable({}, Matrix)
  for row = 1, size do
    rows[row] = {}
    for column = 1, size do
      rows[row][column] = entry and entry(row, column) or (row == column and 1 or 0)
    end
  end
  return rows
end

function Matrix.of(rows)
  return setmetatable(rows, Matrix)
end

function Matrix.__mul(a, b)
  assert(#a == #b, "the sizes differ: " .. #a .. " and " .. #b)
  return Matrix.new(#a, function(row, column)
    local sum = 0
    for k = 1, #a do
      sum = sum + a[row][k] * b[k][column]
    end
    return sum
  end)
end

function Matrix:__call(...)
  local point, image = { ... }, {}
  for _, row in ipairs(self) do
    local sum = 0
    for column, entry in ipairs(row) do
      sum = sum + entry * (point[column] or 1)
    end
    table.insert(image, sum)
  end
  return (table.unpack or unpack)(image) -- luacheck: read globals unpack table.unpack
end

function Matrix:transposed()
  return Matrix.new(#self, function(row, column)
    return self[column][row]
  end)
end

--- By elimination. Which rows are swapped depends on the entries.
function Matrix:determinant()
  local rows, product = self:transposed(), 1
  for column = 1, #rows do
    local pivot = column
    for row = column + 1, #rows do
      if math.abs(rows[row][column]) > math.abs(rows[pivot][column]) then
        pivot = row
      end
    end
    if pivot ~= column then
      rows[pivot], rows[column], product = rows[column], rows[pivot], -product
    end
    product = product * rows[column][column]
    if product == 0 then
      return 0
    end
    for row = column + 1, #rows do
      local factor = rows[row][column] / rows[column][column]
      for k = column, #rows do
        rows[row][k] = rows[row][k] - factor * rows[column][k]
      end
    end
  end
  return product
end

return Matrix
