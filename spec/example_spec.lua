local helpers = require("spec.support.helpers")

helpers.on_each_device("the text index", function(it, device)
  local function run(path)
    return helpers.shell(
      ("GPUPRIM_DEVICE=%s %s examples/text_index.lua %s"):format(device, helpers.lua, path)
    )
  end

  local function index(text)
    return helpers.in_folder(function(folder)
      helpers.write_file(folder .. "/text", text)
      local output, status = run(folder .. "/text")
      assert.equal(0, status, output)
      return output:match("gpuprim: ([^\n]*)")
    end)
  end

  it("counts empty files, other line ends and a missing last one", function()
    assert.equal("0 lines, 0 words, 0 bytes", index(""))
    assert.equal("0 lines, 1 words, 1 bytes", index("x"))
    assert.equal("2 lines, 4 words, 16 bytes", index(" a b\r\n\r\nc\tdef\v\f "))
  end)

  it("agrees with wc on arbitrary bytes", function()
    local model = require("spec.support.model")
    assert.matches(" 200000 bytes", index(model.pack("u8", model.random("u8", 200000, 61))))
  end)

  it("says why a file cannot be read", function()
    assert.same({ "text_index: no/such/file: No such file or directory\n", 1 }, { run("no/such/file") })
    assert.same({ "text_index: spec: Is a directory\n", 1 }, { run("spec") })
  end)
end)
