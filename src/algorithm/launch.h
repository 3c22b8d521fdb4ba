// Runs the program that a builder holds. Calls behave as if they read all their
// inputs before writing any output, so where an output would overwrite an input
// too early, the smaller side goes through a copy.
#ifndef GPUPRIM_ALGORITHM_LAUNCH_H
#define GPUPRIM_ALGORITHM_LAUNCH_H

#include "compile/builder.h"
#include "compile/effects/accesses.h"

// What every call of an algorithm has.
typedef struct {
  gp_builder *builder;
  gp_stream *stream;
  const char *caller;     // the public function's name, for errors. It must be a static string
  int64_t max_iterations; // of a loop, for one element; 0 for the default
  gp_operator_options options;
} gp_call;

// A call with the default options.
static inline gp_call gp_plain_call(gp_builder *builder, gp_stream *stream, const char *caller) {
  return (gp_call){builder, stream, caller, .options = builder->context->defaults};
}

typedef struct {
  int64_t length;             // of the inputs
  int64_t capacity;           // the length of compacted or scattered outputs
  bool in_order;              // the CPU must take the elements one after another
  int64_t rejected_capacity;  // the length of a selection's outputs for the unmarked elements
  const gp_kernel_pass *pass; // if there are any, the job is issued once for each
  int pass_count;
} gp_launch_parameters;

static inline gp_builder *gp_begin_program_for(const gp_call *call, gp_kernel_kind kind) {
  gp_begin_program(call->builder, call->stream->device, kind);
  call->builder->options = call->options;
  return call->builder;
}

static inline int64_t gp_max_iterations_of(const gp_call *call) {
  return call->max_iterations > 0 ? call->max_iterations : GP_DEFAULT_MAX_ITERATIONS;
}

// Begins the program of a for_each.
static inline gp_builder *gp_begin_effects(const gp_call *call) {
  gp_begin_accesses(gp_begin_program_for(call, GP_KERNEL_FOR_EACH), gp_max_iterations_of(call));
  return call->builder;
}

// Makes `term`, cast to the span's type, the next output of a map.
void gp_add_map_output(gp_builder *builder, gp_span to, gp_term term);

// Likewise, with the elements of `from` as that output.
bool gp_add_map_copy(gp_builder *builder, gp_span to, gp_span from);

// builder->output must be set.
bool gp_launch(const gp_call *call, gp_launch_parameters parameters);

// Copies contiguous elements, casting if need be. Both spans are on the stream's device.
bool gp_launch_copy(gp_builder *builder, gp_stream *stream, gp_span to, gp_span from);

#endif
