-- The examples that show the primitives: what each prints, and that its own check notices a wrong result.
local examples = require("spec.support.examples")
local helpers = require("spec.support.helpers")

--- What each example prints on any device. Each of `spoiled` is a method, some damage to its results,
--- and the complaint that must follow.
local EXAMPLES = {
  {
    name = "box_blur",
    prints = "Their greys now go from 38 to 217.",
    spoiled = { { "inclusive_scan", "results[1]:flat()[5] = 0", "pixel %d+" } },
  },
  {
    name = "neighbour_search",
    prints = "3278 pairs are neighbours, and 22 points are alone.",
    spoiled = {
      { "sort_by_key", "results[2]:slice(1, 2):swap_ranges(results[2]:slice(-2))", "count %d+" },
      { "lower_bound", "results[1][500] = results[1][510]", "count %d+" },
    },
  },
  {
    name = "weld_vertices",
    prints = "Their 9600 corners share 1681 vertices.",
    spoiled = {
      {
        "unique",
        "for _, part in ipairs(results) do part:append(part[#part]) end",
        "the number of vertices",
      },
      { "lower_bound", "results[1][7] = results[1][8]", "corner 7" },
    },
  },
  {
    name = "run_length",
    prints = "950 runs take 1900 bytes.",
    spoiled = {
      { "run_length_encode", "results[1][2] = 9", "shade 2" },
      { "run_length_encode", "results[3][2] = 0", "length 2" },
      { "expand", "results[1][3] = 9", "pixel 3" },
      { "expand", "results[1]:resize(99999)", "the number of pixels" },
    },
  },
  {
    name = "mean_variance",
    prints = "The mean is 999999999.995 and the variance 4.015.",
    spoiled = {
      { "transform_reduce", "results[2] = results[2] + 1e-4", "the mean" },
      { "transform_reduce", "results[3] = results[3] * 1.0001", "the variance" },
      { "transform_reduce", "results[3] = 0 / 0", "the variance" },
    },
  },
  {
    name = "monte_carlo_pi",
    prints = "314031 hit, so pi is 3.1403, give or take 0.0026.",
    spoiled = {
      { "count_if", "results[1] = results[1] + 1", "the number of hits" },
      { "map", "results[1] = gp.map(results[1], gp._1 * 0.99)", "pi" },
    },
  },
  {
    name = "sparse_matrix",
    prints = "It has 57824 entries, and 1772 empty rows.\nThe product's norm is 81.067106.",
    spoiled = {
      { "reduce_segments", "results[1][results[1]:find(0)] = 1e-9", "row %d+" },
      { "gather", "results[1] = results[1]:reversed()", "row %d+" },
    },
  },
  {
    name = "resample",
    prints = "5530 survive, with up to 9 copies each.\nTheir mean moved from 5.01 to 6.50.",
    spoiled = {
      { "inclusive_scan", "results[1]:slice(1, 100):fill(0)", "parent %d+" },
      { "upper_bound", "results[1][4] = results[1][4] + 1", "parent 4" },
    },
  },
  {
    name = "mode",
    prints = "The commonest is 4.99, on 133 of them.",
    spoiled = {
      { "sorted", "results[1][results[1]:find(499)] = 498", "its count" },
      { "max_element", "results[1] = results[1] + 1", "the mode" },
    },
  },
}

for _, example in ipairs(EXAMPLES) do
  helpers.on_each_device("the example " .. example.name, function(it, device)
    local function run(expected_status, prelude)
      return helpers.in_folder(function(folder)
        local output, status = examples.run(example.name, device, folder, "", prelude)
        assert.equal(expected_status, status, output)
        assert.equal("", (helpers.shell("ls -A " .. folder)))
        return output
      end)
    end

    it("passes its own check, and writes no file", function()
      local output = run(0)
      assert.matches(" on " .. device, output, 1, true)
      assert.matches(example.prints, output, 1, true)
    end)

    it("notices a wrong result", function()
      for _, case in ipairs(example.spoiled) do
        local method, damage, complaint = case[1], case[2], case[3]
        local output = run(1, examples.spoiling(method, damage))
        assert.matches(("^%s: %s is [^\n]*\n$"):format(example.name, complaint), output)
      end
    end)
  end)
end
