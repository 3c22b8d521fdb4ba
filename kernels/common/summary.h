// What the passes of common/summary_job.h compute for each element, on both devices.
#ifndef GPUPRIM_KERNELS_COMMON_SUMMARY_H
#define GPUPRIM_KERNELS_COMMON_SUMMARY_H

#include "common/summary_job.h"

// nvcc would fuse a product with the next addition, and so round differently from the CPU.
#ifdef __CUDACC__
#define GP_ROUNDED_PRODUCT(a, b) __dmul_rn(a, b)
#else
#define GP_ROUNDED_PRODUCT(a, b) ((a) * (b))
#endif

#define GP_TOP_BIT (1ULL << 63)

typedef struct {
  int size, is_float;
} gp_element_format;

GP_INLINE gp_element_format gp_element_format_of(int size, int is_float) {
  gp_element_format format = {size, is_float};
  return format;
}

// Calls an inline function with the job's format as a constant last argument, so that its loops are
// compiled for each format.
#define GP_WITH_FORMAT(job, function, ...)                                                         \
  ((job)->is_float    ? (job)->size == 4 ? function(__VA_ARGS__, gp_element_format_of(4, 1))       \
                                         : function(__VA_ARGS__, gp_element_format_of(8, 1))       \
      : (job)->size == 1 ? function(__VA_ARGS__, gp_element_format_of(1, 0))                       \
   : (job)->size == 2 ? function(__VA_ARGS__, gp_element_format_of(2, 0))                          \
   : (job)->size == 4 ? function(__VA_ARGS__, gp_element_format_of(4, 0))                          \
                      : function(__VA_ARGS__, gp_element_format_of(8, 0)))

// A float as an f64, or an integer in 64 bits.
typedef union {
  gp_u64 bits;
  gp_f64 number;
} gp_wide_element;

GP_INLINE gp_wide_element gp_wide_element_at(const gp_summary_job *job, gp_i64 index,
                                             gp_element_format f) {
  const void *elements = job->elements;
  gp_wide_element x;
  if (f.is_float) {
    x.number = f.size == 4 ? ((const gp_f32 *)elements)[index] : ((const gp_f64 *)elements)[index];
    return x;
  }
  gp_u64 sign = job->is_signed ? 1ULL << (8 * f.size - 1) : 0;
  gp_u64 bits = f.size == 1   ? ((const gp_u8 *)elements)[index]
                : f.size == 2 ? ((const gp_u16 *)elements)[index]
                : f.size == 4 ? ((const gp_u32 *)elements)[index]
                              : ((const gp_u64 *)elements)[index];
  x.bits = (bits ^ sign) - sign;
  return x;
}

GP_INLINE int gp_is_counted(const gp_summary_job *job, gp_wide_element x, gp_element_format f) {
  return !f.is_float || (x.bits & ~GP_TOP_BIT) <= job->greatest_magnitude;
}

// As with the operations min and max, -0 is less than +0.
GP_INLINE gp_u64 gp_summary_rank(const gp_summary_job *job, gp_wide_element x,
                                 gp_element_format f) {
  if (f.is_float) return x.bits ^ ((gp_u64)((gp_i64)x.bits >> 63) | GP_TOP_BIT);
  return job->is_signed ? x.bits ^ GP_TOP_BIT : x.bits;
}

GP_INLINE gp_f64 gp_scaled_value(const gp_summary_job *job, gp_wide_element x,
                                 gp_element_format f) {
  if (f.is_float) return GP_ROUNDED_PRODUCT(x.number, job->scale);
  return f.size < 8 || job->is_signed ? (gp_f64)(gp_i64)x.bits : (gp_f64)x.bits;
}

// An integer's offset is exact, and often fits a float where the integer itself does not.
GP_INLINE gp_f64 gp_offset_from_least(const gp_summary_job *job, gp_wide_element x,
                                      gp_element_format f) {
  if (f.is_float) return gp_scaled_value(job, x, f) - job->low;
  return f.size < 8 ? (gp_f64)(gp_i64)(x.bits - job->least) : (gp_f64)(x.bits - job->least);
}

// From 0. It is less than job->bins even if something has changed the elements since their range
// was found.
GP_INLINE gp_u64 gp_bin_of(const gp_summary_job *job, gp_wide_element x, gp_element_format f) {
  gp_i64 last = job->bins - 1;
  if (f.is_float) {
    gp_f64 bin = GP_ROUNDED_PRODUCT(gp_offset_from_least(job, x, f), (gp_f64)job->bins) / job->span;
    return (gp_u64)(bin >= 0 && bin < (gp_f64)last ? (gp_i64)bin : last);
  }
  gp_u64 bin = job->bin_size <= 1 ? x.bits - job->least : (x.bits - job->least) / job->bin_size;
  return bin < (gp_u64)last ? bin : (gp_u64)last;
}

// What an element adds to a sum.
GP_INLINE gp_f64 gp_term_of(const gp_summary_job *job, gp_wide_element x, gp_element_format f) {
  if (!gp_is_counted(job, x, f)) return 0;
  if (job->kind == GP_SUMMARY_VALUES) return gp_scaled_value(job, x, f);
  gp_f64 offset = gp_offset_from_least(job, x, f), deviation = offset - job->mean_offset;
  return job->kind == GP_SUMMARY_OFFSETS ? offset : GP_ROUNDED_PRODUCT(deviation, deviation);
}

GP_INLINE gp_cell_summary gp_join_cells(gp_cell_summary a, gp_cell_summary b) {
  if (b.inverted_least_rank > a.inverted_least_rank) a.inverted_least_rank = b.inverted_least_rank;
  if (b.greatest_rank > a.greatest_rank) a.greatest_rank = b.greatest_rank;
  a.count += b.count;
  a.bin_total += b.bin_total;
  return a;
}

typedef struct {
  gp_i64 first, count;
} gp_stretch;

// The rows or columns of the job's elements that belong to cell k along that axis.
GP_INLINE gp_stretch gp_stretch_of_cell(gp_summary_axis axis, gp_i64 k) {
  gp_i64 first = axis.steps * k / axis.cells * axis.unit - axis.first;
  gp_i64 end = axis.steps * (k + 1) / axis.cells * axis.unit + axis.overlap - axis.first;
  if (first < 0) first = 0;
  if (end > axis.count) end = axis.count;
  gp_stretch stretch = {first, end > first ? end - first : 0};
  return stretch;
}

// The elements that a thread takes. A cell's are cut into `parts`, and of each row in its part the
// thread takes one element in every `lanes`.
typedef struct {
  gp_i64 cell, part, parts;
  int lane, lanes;
} gp_cell_share;

GP_INLINE gp_cell_summary gp_summarise_share(const gp_summary_job *job, gp_cell_share share,
                                             gp_element_format f) {
  gp_stretch rows = gp_stretch_of_cell(job->rows, share.cell / job->columns.cells);
  gp_stretch columns = gp_stretch_of_cell(job->columns, share.cell % job->columns.cells);
  gp_cell_summary all = {0, 0, 0, 0};
  if (rows.count == 0 || columns.count == 0) return all;
  gp_i64 planes = job->length / (job->rows.count * job->columns.count);
  gp_i64 size = planes * rows.count * columns.count, each = (size + share.parts - 1) / share.parts;
  gp_i64 at = each * share.part, end = at + each < size ? at + each : size;
  while (at < end) {
    gp_i64 line = at / columns.count, column = at % columns.count;
    gp_i64 row = line / rows.count * job->rows.count + rows.first + line % rows.count;
    gp_i64 first = row * job->columns.count + columns.first + column;
    gp_i64 count = columns.count - column < end - at ? columns.count - column : end - at;
    for (gp_i64 i = share.lane; i < count; i += share.lanes) {
      gp_wide_element x = gp_wide_element_at(job, first + i, f);
      gp_u64 rank = gp_summary_rank(job, x, f);
      gp_cell_summary own = {~rank, rank, 1, job->bins ? gp_bin_of(job, x, f) : 0};
      if (gp_is_counted(job, x, f)) all = gp_join_cells(all, own);
    }
    at += count;
  }
  return all;
}

#endif
