-- The verifier, on the programs of spec/verifier/programs.c.
local helpers = require("spec.support.helpers")

describe("the verifier", function()
  it("accepts a valid program, and names the first wrong instruction of others", function()
    local expected = {
      "valid",
      "instruction 11 of a program uses a value that is not defined before it",
      "instruction 11 of a program uses an instruction that has no value",
      "instruction 11 of a program uses a value of a loop that has ended",
      "instruction 8 of a program uses a value of a branch that may not be taken",
      "instruction 6 of a program has an operand of the wrong type",
      "instruction 1 of a program names a vector or constant that the job lacks",
      "instruction 9 of a program assigns to what is no variable of its loop",
      "instruction 10 of a program follows an assignment",
      "instruction 6 of a program is a loop within a counted loop",
      "instruction 7 of a program ends another region than the open one",
      "instruction 11 of a program is not one that a back end runs",
      "a program's region 12 does not end",
      "instruction 11 of a program names a vector or constant that the job lacks",
      "instruction 11 of a program has an operand of the wrong type",
    }
    local output = helpers.shell(helpers.build .. "/verify-programs"):gsub("a bug in gpuprim: ", "")
    assert.equal(table.concat(expected, "\n") .. "\n", output)
  end)
end)
