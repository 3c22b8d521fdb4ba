-- The reference on devices, memory and precompiling. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Resources",
  text = [[
    A device is named `"cpu"` or `"cuda:N"`, and `"cuda"` is the first GPU that gpuprim supports. A call's vectors and
    stream must all be on the same device. Only `to` and `copy` move data between devices. Each Lua state has its own
    settings and statistics.]],
  {
    "gp.device(): Device",
    text = [[
      The device on which new vectors are made. At first this is the first usable GPU, or `"cpu"` if there is none. To
      be usable, a GPU needs NVRTC or precompiled kernels.]],
    example = [[gp.vector("u8", 1):device() == gp.device() --> true]],
  },
  {
    "gp.set_device(name: Device)",
    text = [[
      Sets the default device. If it is not available, this raises an error that says why.]],
    example = [[
      gp.set_device("cpu")
      gp.device() --> cpu]],
  },
  {
    "gp.devices(): Devices",
    text = [[
      The names of the usable devices. If a GPU is present but cannot be used, the list's field `problem` says why and
      what to install, in a line for each such GPU. Printing the list shows that too.]],
    example = "gp.devices()[1] --> cpu",
  },
  {
    "gp.configure(settings?: Settings): Settings",
    text = [[
      Sets the defaults of the options `check`, `float` and `fast`, for this Lua state. Returns the former defaults;
      pass them in again to restore them.]],
    example = [[
      former = gp.configure({ check = true })
      fits = pcall(gp.sum, gp.vector("i32", { 50000 }):map(_1 * _1))
      gp.configure(former)
      fits --> false]],
  },
  {
    "gp.set_memory_limit(bytes?: number)",
    text = [[
      Limits the memory that gpuprim may use for this Lua state. Pass nil to remove the limit. It applies to
      `gp.stats().bytes_in_use`, plus about 2 KiB for each kernel in a recording. A limit that the host has set still
      holds.]],
    example = [[
      gp.set_memory_limit(2 ^ 20)
      fits = pcall(gp.vector, "f64", 2 ^ 20)
      gp.set_memory_limit(nil)
      fits --> false]],
  },
  {
    "gp.trim()",
    text = "Waits for all queued work, and gives back the GPU memory and pinned memory that were kept for reuse.",
    example = [[
      gp.vector("f32", 2 ^ 20):free()
      pooled = gp.stats().bytes_pooled
      gp.trim()
      gp.stats().bytes_pooled <= pooled --> true]],
  },
  {
    "gp.precompile(fn: function): integer",
    options = "arch",
    text = [[
      Compiles kernels ahead of time. It calls `fn`, and stores in the kernel cache each kernel that those calls would
      use on a GPU. Returns the number of kernels.

      It needs NVRTC, but no GPU or driver. `fn` really runs, on the CPU if there is no GPU. It raises an error if a
      kernel cannot be stored, or if the kernels do not all fit in the cache.]],
    needs_nvrtc = true,
    example = [[
      function warm_up() gp.range(3):transform(_1 * _1) end
      gp.precompile(warm_up, { arch = 90 }) --> 1]],
  },
}
