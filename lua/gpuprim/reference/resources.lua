---@type gpuprim.FamilyDescription
return {
  title = "Resources",
  text = [[
    A device is named `"cpu"`, `"cuda"` or `"cuda:N"`. All vectors and the stream of a call must be on one; only
    `to` and `copy` cross between them. Settings and counts belong to one Lua state.]],
  {
    "gp.device(): Device",
    text = [[The default device: `"cuda:0"` if a GPU works and has NVRTC or stored kernels, else `"cpu"`.]],
    example = [[gp.vector("u8", 1):device() == gp.device() --> true]],
  },
  {
    "gp.set_device(name: Device)",
    text = "Sets the default device. One that cannot be had is an error with the reason, never a fallback.",
    example = [[
      gp.set_device("cpu")
      gp.device() --> cpu]],
  },
  {
    "gp.devices(): Device[]",
    text = "The names of the usable devices.",
    example = "gp.devices()[1] --> cpu",
  },
  {
    "gp.set_memory_limit(bytes?: number)",
    text = [[
      Bounds `bytes_in_use`, together with about 2 KiB for each kernel in a recording; nil lifts the bound. It
      never passes a limit that the host has set.]],
    example = [[
      gp.set_memory_limit(1 << 20)
      fits = pcall(gp.vector, "f64", 1 << 20)
      gp.set_memory_limit(nil)
      fits --> false]],
  },
  {
    "gp.trim()",
    text = "Waits, and gives back the GPU memory and the pinned memory that are kept for reuse.",
    example = [[
      gp.vector("f32", 1 << 20):free()
      pooled = gp.stats().bytes_pooled
      gp.trim()
      gp.stats().bytes_pooled <= pooled --> true]],
  },
  {
    "gp.precompile(fn: function): integer",
    options = "arch",
    text = [[
      Calls `fn`, puts each kernel that its calls would use on a GPU into the kernel cache, and returns how many
      those are. It needs NVRTC but no GPU or driver: `fn` really runs, on the CPU if need be. It raises if a
      kernel cannot be stored, or if together they pass the cache's bound.]],
    needs_nvrtc = true,
    example = [[
      function warm_up() gp.range(3):transform(_1 * _1) end
      gp.precompile(warm_up, { arch = 90 }) --> 1]],
  },
}
