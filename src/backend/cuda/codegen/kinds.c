// The table of CUDA kernels. Each gp_kernel_kind has a row, and some have more.
#include "backend/cuda/codegen/kinds.h"

#include "common/scatter_mode.h"
#include "ir/kernel_kind.h"

enum {
  SHORT_SCAN = GP_KERNEL_KIND_COUNT,
  NARROW_SCAN,
  TILED_MAP,
  SHORT_SCATTER,
  SHORT_SCATTER_SUM,
  ATOMIC_SCATTER,
  REDUCE_COLUMNS,
  SCAN_COLUMNS,
  REDUCE_INTERLEAVED,
  SCAN_INTERLEAVED,
  ROW_COUNT
};

static const gp_cuda_kind kinds[ROW_COUNT] = {
    [GP_KERNEL_MAP] = {"device/map.cuh", "MapKernel", "gpuprim_map",
                       .variant_flags = GP_UNALIGNED_INPUTS | GP_UNALIGNED_OUTPUTS,
                       .tune = gp_tune_map},

    [GP_KERNEL_REDUCE] = {"device/reduce.cuh", "ReduceKernel", "gpuprim_reduce", .combines = true,
                          .variant_flags = GP_UNALIGNED_INPUTS | GP_LONG_REDUCTION,
                          .tune = gp_tune_reduce, .scratch = GP_REDUCE_SCRATCH},

    [GP_KERNEL_SCAN] = {"device/scan.cuh", "ScanKernel", "gpuprim_scan", .combines = true,
                        .variant_flags = GP_UNALIGNED_INPUTS | GP_UNALIGNED_OUTPUTS | GP_SHORT_SCAN,
                        .tune = gp_tune_scan, .grid = GP_RESIDENT_BLOCKS,
                        .scratch = GP_SCAN_SCRATCH},

    [GP_KERNEL_SELECT] = {"device/select.cuh", "SelectKernel", "gpuprim_scan", "_select",
                          .combines = true, .last_field = "Count",
                          .variant_flags = GP_UNALIGNED_INPUTS, .tune = gp_tune_select,
                          .grid = GP_RESIDENT_BLOCKS, .scratch = GP_SCAN_SCRATCH,
                          .has_end_element = true},

    [GP_KERNEL_SCATTER] = {"device/scatter.cuh", "ScatterKernel", "gpuprim_scatter",
                           .last_field = "Offset", .tune = gp_tune_scatter},

    [SHORT_SCATTER] = {"device/short_scatter.cuh", "ShortScatterKernel", "gpuprim_scatter",
                       "_short", .last_field = "Offset", .tune = gp_tune_short_scatter},

    [SHORT_SCATTER_SUM] = {"device/short_scatter_sum.cuh", "ShortScatterSumKernel",
                           "gpuprim_scatter", "_short_sum", .last_field = "Offset",
                           .tune = gp_tune_short_scatter},

    [ATOMIC_SCATTER] = {"device/atomic_scatter.cuh", "AtomicScatterKernel", "gpuprim_scatter",
                        "_atomic", .last_field = "Offset", .tune = gp_tune_atomic_scatter,
                        .grid = GP_RESIDENT_BLOCKS},

    [GP_KERNEL_HISTOGRAM] = {"device/histogram.cuh", "HistogramKernel", "gpuprim_histogram",
                             .last_field = "Offset", .variant_flags = GP_UNALIGNED_INPUTS,
                             .tune = gp_tune_histogram, .grid = GP_COUNTING_BLOCKS},

    [GP_KERNEL_FOR_EACH] = {"device/for_each.cuh", "ForEachKernel", "gpuprim_for_each",
                            .tune = gp_tune_for_each},

    [GP_KERNEL_REDUCE_LINES] = {"device/rows.cuh", "ReduceRowsKernel", "gpuprim_reduce_rows",
                                .combines = true, .variant_flags = GP_LINE_FLAGS,
                                .tune = gp_tune_rows, .grid = GP_BLOCKS_OF_LINES},

    [GP_KERNEL_SCAN_LINES] = {"device/rows.cuh", "ScanRowsKernel", "gpuprim_scan_rows",
                              .combines = true, .variant_flags = GP_LINE_FLAGS,
                              .tune = gp_tune_rows, .grid = GP_BLOCKS_OF_LINES},

    [GP_KERNEL_MERGE_SORT] = {"device/merge_sort.cuh", "MergeSortKernel", "gpuprim_merge_sort",
                              .compares = true, .tune = gp_tune_merge_sort,
                              .grid = GP_BLOCKS_OF_SORT},

    [REDUCE_COLUMNS] = {"device/columns.cuh", "ReduceColumnsKernel", "gpuprim_reduce_columns",
                        .combines = true, .tune = gp_tune_columns, .grid = GP_BLOCKS_OF_LINES},

    [SCAN_COLUMNS] = {"device/columns.cuh", "ScanColumnsKernel", "gpuprim_scan_columns",
                      .combines = true, .tune = gp_tune_columns, .grid = GP_BLOCKS_OF_LINES},

    [REDUCE_INTERLEAVED] = {"device/rows.cuh", "ReduceInterleavedKernel",
                            "gpuprim_reduce_interleaved", .combines = true, .tune = gp_tune_rows,
                            .grid = GP_BLOCKS_OF_LINES},

    [SCAN_INTERLEAVED] = {"device/rows.cuh", "ScanInterleavedKernel", "gpuprim_scan_interleaved",
                          .combines = true, .tune = gp_tune_rows, .grid = GP_BLOCKS_OF_LINES},

    [TILED_MAP] = {"device/for_each.cuh", "ForEachKernel", "gpuprim_map", "_tiled",
                   .tune = gp_tune_for_each},

    // These are chosen once the variant is known, so the scan's own row has their flags.
    [SHORT_SCAN] = {"device/short_scan.cuh", "ShortScanKernel", "gpuprim_scan", "_short",
                    .combines = true, .tune = gp_tune_short_scan, .scratch = GP_SCAN_SCRATCH,
                    .shrinks_single_tile = true},

    [NARROW_SCAN] = {"device/narrow_scan.cuh", "NarrowScanKernel", "gpuprim_scan", .combines = true,
                     .tune = gp_tune_narrow_scan, .grid = GP_RESIDENT_BLOCKS,
                     .scratch = GP_SCAN_SCRATCH},
};

static int row_of_scatter(gp_scatter_mode mode) {
  switch (mode) {
  case GP_SCATTER_ANY: return GP_KERNEL_SCATTER;
  case GP_SCATTER_LAST: return SHORT_SCATTER;
  case GP_SCATTER_PAIRWISE_ADD: return SHORT_SCATTER_SUM;
  default: return ATOMIC_SCATTER;
  }
}

static const gp_cuda_kind *kind_for(const gp_program *program, unsigned variant) {
  if (variant & GP_COLUMNS)
    return &kinds[gp_traits_of(program)->reduces ? REDUCE_COLUMNS : SCAN_COLUMNS];
  if (variant & GP_INTERLEAVED)
    return &kinds[gp_traits_of(program)->reduces ? REDUCE_INTERLEAVED : SCAN_INTERLEAVED];
  if (variant & GP_SHORT_SCAN) return &kinds[SHORT_SCAN];
  if (program->kind == GP_KERNEL_SCAN && gp_suits_narrow_scan(program)) return &kinds[NARROW_SCAN];
  if (program->kind == GP_KERNEL_SCATTER) return &kinds[row_of_scatter(program->scatter_mode)];
  bool is_tiled_map = program->kind == GP_KERNEL_MAP && gp_runs_in_rectangles(program);
  return &kinds[is_tiled_map ? TILED_MAP : program->kind];
}

unsigned gp_variant_flags_of(const gp_program *program) {
  return gp_runs_in_rectangles(program) ? 0 : kinds[program->kind].variant_flags;
}

gp_kernel_plan gp_plan_kernel(const gp_program *program, unsigned variant, int max_shared_bytes) {
  const gp_cuda_kind *kind = kind_for(program, variant);
  return (gp_kernel_plan){kind, gp_choose_layout(kind->tune, program, variant, max_shared_bytes)};
}
