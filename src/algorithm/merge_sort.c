// Launches the passes of a merge sort, which go back and forth between the result and a spare copy.
#include "algorithm/merge_sort.h"

#include "base/error.h"
#include "compile/expansion.h"

// The comparison is the program's load routine, so it is optimised, and its faults have their
// details. Each column is an input twice: for the left element, and for the right one.
static bool launch(const gp_merge_sort_request *request, const gp_span *from, const gp_span *to,
                   gp_kernel_pass pass) {
  gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_MERGE_SORT);
  gp_term term[GP_MAX_ARGUMENTS] = {0};
  gp_hide_elements(builder);
  for (int k = 0; k < 2 * request->count; k++) {
    if (!gp_add_input(builder, from[k % request->count], false, &term[k])) return false;
  }
  if (!gp_expand(builder, request->precedes, term, 2 * request->count, GP_MAX_OPERATIONS, term))
    return gp_blame("comparison");
  gp_add_result(builder, GP_LOAD, term[0], GP_BOOL);
  for (int k = 0; k < request->count; k++) { // these only declare the outputs
    gp_type type = to[k].vector->type;
    builder->output[k] = to[k];
    gp_add_result(builder, GP_STORE, gp_immediate(builder, type, 0), type);
  }
  gp_kernel_pass passes[] = {pass, pass};
  passes[0].kind = GP_FIND_SPLITS;
  bool has_splits = pass.kind == GP_MERGE_RUNS && !gp_is_cpu(builder->device);
  return gp_launch(&request->call, (gp_launch_parameters){.length = to->length,
                                                          .pass = passes + !has_splits,
                                                          .pass_count = 1 + has_splits});
}

// The length of the runs that the first pass gives.
static int64_t first_run(const gp_merge_sort_request *request) {
  if (gp_is_cpu(request->call.stream->device)) return 2;
  int bytes = 0;
  for (int k = 0; k < request->count; k++)
    bytes += (int)gp_type_size(request->sorted[k].vector->type);
  return (int64_t)GP_SORT_THREADS * GP_SORT_ITEMS(bytes);
}

static bool run_passes(const gp_merge_sort_request *request, const gp_span *spare, void *splits) {
  int64_t length = request->sorted->length, tile = first_run(request);
  const gp_span *const copy[] = {request->sorted, spare};
  int merges = 0; // still to come. The last one must write to copy[0]
  while (tile << merges < length) merges++;
  gp_kernel_pass pass = {.piece = 1, .workspace = splits, .kind = GP_SORT_TILES};
  if (gp_is_cpu(request->call.stream->device)) pass.kind = GP_MERGE_RUNS;
  bool done = launch(request, request->unsorted, copy[merges % 2], pass);
  pass.kind = GP_MERGE_RUNS;
  for (pass.piece = tile; done && merges > 0; pass.piece *= 2, merges--) {
    pass.pieces = (int)(2 * pass.piece / tile);
    done = launch(request, copy[merges % 2], copy[1 - merges % 2], pass);
  }
  return done;
}

bool gp_merge_sort(const gp_merge_sort_request *request) {
  gp_stream *stream = request->call.stream;
  int64_t length = request->sorted->length, tile = first_run(request);
  gp_vector storage[GP_MAX_RESULTS] = {0}, splits = {0};
  gp_span spare[GP_MAX_RESULTS] = {0};
  bool done = length <= tile || gp_is_cpu(stream->device) ||
              (gp_new_vector(&splits, stream, GP_I64, length / tile + 2) &&
               gp_acquire_for_writing(&splits, stream));
  for (int k = 0; k < request->count; k++) {
    done = done && (length <= tile ||
                    gp_new_vector(&storage[k], stream, request->sorted[k].vector->type, length));
    spare[k] = gp_whole(&storage[k]);
  }
  done = done && run_passes(request, spare, splits.data);
  for (int k = 0; k < request->count; k++) gp_free_vector(&storage[k]);
  gp_free_vector(&splits);
  return done;
}
