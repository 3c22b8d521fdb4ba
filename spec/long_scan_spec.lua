-- Most specs' scans are short enough for a GPU's short kernel, so they run again with the long one.
local helpers = require("spec.support.helpers")

helpers.on_gpu("the kernel for long scans", function(it)
  for _, name in ipairs({ "access", "errors", "fold", "fold_types", "order", "segment" }) do
    it("passes the " .. name .. " specs", function()
      local command = "GPUPRIM_LONG_SCANS=1 %s spec/support/run.lua --filter='on cuda' spec/%s_spec.lua"
      local output, status = helpers.shell(command:format(helpers.lua, name))
      assert.equal(0, status, output)
      assert.matches("[1-9]%d* passed", output)
    end)
  end
end)
