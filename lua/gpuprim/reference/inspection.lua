-- The reference on help, summaries, plots and statistics. catalogue.lua explains the format.

---@type gpuprim.FamilyDescription
return {
  title = "Inspection",
  text = "These return text or figures for you to print. The library itself never prints.",
  {
    "gp.help(topic?: any): string",
    text = [[
      An overview, or the help on a topic. That is a name such as `"sort"`, `"gp.op.where"` or `"f:wait"`, the name
      of a family or a type, or the function itself.]],
    example = [[gp.help(gp.shuffle):match("%b()") --> (v: Sequence, seed: integer, options?)]],
  },
  {
    "describe(seq: Sequence): Summary",
    has_async = false,
    options = "max_iterations check float fast stream",
    text = [[
      The count, least, greatest, mean and standard deviation of the elements, in a table that prints as one line.
      It does not take a zip.]],
    example = [[
      summary = gp.vector("f64", { 1, 3, 0 / 0 }):describe()
      summary --> f64[3]  min 1  max 3  mean 2  sd 1  nans 1
      summary.mean --> 2.0]],
  },
  {
    "plot(seq: Sequence): string",
    has_async = false,
    options = "kind width height max_iterations check float fast stream",
    text = [[
      A chart of the elements, or of their distribution, as UTF-8 text. The elements are reduced on their device,
      so only a few numbers are downloaded. It does not take a zip.

      A shape is drawn as an image, with its first row at the top. Each character shows the mean of the elements
      under it, and `?` means that none of them is finite. The image keeps its aspect, and fits within `width` and
      `height`. With three or four axes, it shows the last two and averages over the others. But a last axis of up
      to 4, after two longer ones, is taken as the channels of each pixel, and is averaged over.]],
    example = [[
      chart = gp.range(4):plot({ kind = "histogram", width = 4 })
      chart:match("[^\n]*") --> 1 ┤████
      image = gp.range(10):reshape(2, 5):plot({ width = 10 })
      image:match("2 ┤[^\n]*") --> 2 ┤▒▒▓▓▓▓████]],
  },
  {
    "gp.stats(): Stats",
    text = "Counts of this Lua state's memory and work.",
    example = [[
      before = gp.stats().launches
      gp.range(3):transform(_1 * _1)
      gp.stats().launches - before --> 1]],
  },
  {
    "gp.info(): string",
    text = "A text with the versions, the devices, and why CUDA is not in use if it is not.",
    example = [[gp.info():match("default device: (%S+)") --> cpu]],
  },
  {
    "gp._VERSION: string",
    text = "The version of gpuprim, as three numbers with dots between.",
    example = [[gp.info():find(gp._VERSION, 1, true) ~= nil --> true]],
  },
}
