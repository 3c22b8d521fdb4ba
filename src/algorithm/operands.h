// One call of an algorithm, as the binding describes it, and the steps that all algorithms share.
#ifndef GPUPRIM_CORE_REQUEST_H
#define GPUPRIM_CORE_REQUEST_H

#include "compile/builder.h"
#include "compile/view.h"

// A sequence, with the name that errors give it.
typedef struct {
  const gp_sequence *sequence;
  const char *name;
} gp_argument;

// Counts say how much of each array is set.
typedef struct {
  const char *caller; // a static string
  gp_stream *stream;
  int64_t max_iterations; // 0 for the default

  int input_count; // with none, the input is the index over `out`
  gp_argument input[2];
  const gp_expr *transform; // NULL passes the inputs' parts on
  const char *transform_name;
  bool is_predicate; // the transform must give one bool
  bool negates;      // and that is inverted

  const gp_expr *combine;
  const gp_sequence *keys;
  bool is_partwise; // `combine` is a named operator, for each part on its own
  bool exclusive, reverse, assume_associative;
  int init_count, type_count;

  const gp_span *out_spans;        // where a selection has found its share of `out` to be
  gp_argument out;                 // if it has no sequence, the results go to:
  gp_vector *made[GP_MAX_RESULTS]; // vectors without memory, which are then created

  const gp_expr *init[GP_MAX_RESULTS];
  gp_type type[GP_MAX_RESULTS];
} gp_request;

// The transformed inputs, and where the results go if `out` was given.
typedef struct {
  gp_progression elements;
  int count;
  gp_term term[GP_MAX_ARGUMENTS];
  gp_span out[GP_MAX_RESULTS];
} gp_values;

// How many arguments the transform gets, and how many values it gives.
int gp_argument_count(const gp_request *request);
int gp_value_count(const gp_request *request);

bool gp_check_result_count(int count);
bool gp_check_value_count(const gp_request *request);
bool gp_check_out_parts(const gp_argument *out, int result_count);

gp_builder *gp_begin_program_for(const gp_request *request, gp_kernel_kind kind);

// Begins the program, up to the transformed inputs, and checks `out`.
bool gp_load_values(const gp_request *request, gp_kernel_kind kind, gp_builder **builder,
                    gp_values *values);

// The type of part k of `out`, or `otherwise` if there is none.
gp_type gp_output_type(const gp_request *request, const gp_values *values, int k,
                       gp_type otherwise);

// Makes `term` result k, unless that is discarded.
void gp_add_output(const gp_request *request, gp_builder *builder, const gp_values *values, int k,
                   gp_term term);

// Creates the outputs if need be, and launches. After a failure none is left created.
bool gp_run_request(const gp_request *request, gp_builder *builder, const gp_values *values);

#endif
