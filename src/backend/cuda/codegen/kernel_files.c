// Embeds the text of the kernels' files with the assembler's .incbin.
#include "backend/cuda/codegen/kernel_files.h"

// A family of library functions, and its coefficients.
#define FAMILY_HEADER(name) "common/math/" #name ".h"
#define FAMILY(X, name)                                                                            \
  X(name, FAMILY_HEADER(name)) X(name##_coefficients, "common/math/coefficients/" #name ".h")

// Each is an identifier for the text, and the file's name.
#define FILES(X)                                                                                   \
  X(arguments, "common/arguments.h")                                                               \
  X(fault, "common/fault.h")                                                                       \
  X(float_sum, "common/float_sum.h")                                                               \
  X(lines, "common/lines.h")                                                                       \
  X(pass, "common/pass.h")                                                                         \
  X(order, "common/order.h")                                                                       \
  X(quotient, "common/quotient.h")                                                                 \
  X(scalar, "common/scalar.h")                                                                     \
  X(scalar_types, "common/scalar_types.h")                                                         \
  X(scatter_mode, "common/scatter_mode.h")                                                         \
  X(each_type, "common/math/each_type.h")                                                          \
  X(parts, "common/math/parts.h")                                                                  \
  FAMILY(X, erf)                                                                                   \
  FAMILY(X, exponential)                                                                           \
  FAMILY(X, hyperbolic)                                                                            \
  FAMILY(X, inverse_trigonometric)                                                                 \
  FAMILY(X, logarithm)                                                                             \
  FAMILY(X, power)                                                                                 \
  FAMILY(X, roots)                                                                                 \
  FAMILY(X, trigonometric)                                                                         \
  X(approximate, "common/approximate.cuh")                                                         \
  X(counted_loop, "common/counted_loop.cuh")                                                       \
  X(dependent_launch, "common/dependent_launch.cuh")                                               \
  X(reporting, "common/fault.cuh")                                                                 \
  X(loop, "common/loop.cuh")                                                                       \
  X(ordered, "common/ordered.cuh")                                                                 \
  X(pack, "common/pack.cuh")                                                                       \
  X(predicated_store, "common/predicated_store.cuh")                                               \
  X(program, "common/program.cuh")                                                                 \
  X(square_root, "common/square_root.cuh")                                                         \
  X(stop, "common/stop.cuh")                                                                       \
  X(shared_memory, "common/shared_memory.h")                                                       \
  X(utility, "common/utility.cuh")                                                                 \
  X(access, "block/access.cuh")                                                                    \
  X(line_fold, "block/line_fold.cuh")                                                              \
  X(lookback, "block/lookback.cuh")                                                                \
  X(scan_pipeline, "block/scan_pipeline.cuh")                                                      \
  X(shared_tile, "block/shared_tile.cuh")                                                          \
  X(tile_state, "block/tile_state.cuh")                                                            \
  X(tree, "block/tree.cuh")                                                                        \
  X(atomic_scatter, "device/atomic_scatter.cuh")                                                   \
  X(columns, "device/columns.cuh")                                                                 \
  X(for_each, "device/for_each.cuh")                                                               \
  X(histogram, "device/histogram.cuh")                                                             \
  X(map, "device/map.cuh")                                                                         \
  X(merge_sort, "device/merge_sort.cuh")                                                           \
  X(narrow_scan, "device/narrow_scan.cuh")                                                         \
  X(reduce, "device/reduce.cuh")                                                                   \
  X(rows, "device/rows.cuh")                                                                       \
  X(scan, "device/scan.cuh")                                                                       \
  X(scatter, "device/scatter.cuh")                                                                 \
  X(short_scatter_sum, "device/short_scatter_sum.cuh")                                             \
  X(short_scatter, "device/short_scatter.cuh")                                                     \
  X(select, "device/select.cuh")                                                                   \
  X(short_scan, "device/short_scan.cuh")

#define EMBED(id, name)                                                                            \
  extern const char gp_text_of_##id[];                                                             \
  __asm__(".pushsection .rodata\n.globl gp_text_of_" #id "\n.hidden gp_text_of_" #id "\n"          \
          "gp_text_of_" #id ":\n.incbin \"kernels/" name "\"\n.byte 0\n.popsection");
FILES(EMBED)

#define NAME(id, name) name,
#define TEXT(id, name) gp_text_of_##id,
const char *const gp_kernel_file_names[] = {FILES(NAME)};
const char *const gp_kernel_file_texts[] = {FILES(TEXT)};

enum { COUNT = sizeof gp_kernel_file_names / sizeof *gp_kernel_file_names };
_Static_assert(COUNT <= (int)GP_MAX_KERNEL_FILES, "raise GP_MAX_KERNEL_FILES");
const int gp_kernel_file_count = COUNT;

#define SCALAR_NAME(id, name, scalar, kind) #scalar,
const char *const gp_scalar_names[GP_TYPE_COUNT] = {GP_TYPES(SCALAR_NAME)};

const char *gp_header_for(const gp_instruction *instruction) {
  if (gp_is_approximate(instruction)) return "common/approximate.cuh";
  if (gp_is_ordered(instruction->op)) return "common/ordered.cuh";
  switch (instruction->op) {
  case GP_OP_LOOP: return "common/loop.cuh";
  case GP_OP_FOR: return "common/counted_loop.cuh";
  case GP_OP_QUOTIENT: return "common/quotient.h";
  case GP_OP_SQRT: return "common/square_root.cuh";
  case GP_OP_ERF: return FAMILY_HEADER(erf);
  case GP_OP_EXP:
  case GP_OP_EXP2:
  case GP_OP_EXPM1: return FAMILY_HEADER(exponential);
  case GP_OP_SINH:
  case GP_OP_COSH:
  case GP_OP_TANH: return FAMILY_HEADER(hyperbolic);
  case GP_OP_ASIN:
  case GP_OP_ACOS:
  case GP_OP_ATAN:
  case GP_OP_ATAN2: return FAMILY_HEADER(inverse_trigonometric);
  case GP_OP_LOG:
  case GP_OP_LOG2:
  case GP_OP_LOG10:
  case GP_OP_LOG1P: return FAMILY_HEADER(logarithm);
  case GP_OP_POW: return FAMILY_HEADER(power);
  case GP_OP_RSQRT:
  case GP_OP_HYPOT: return FAMILY_HEADER(roots);
  case GP_OP_SIN:
  case GP_OP_COS:
  case GP_OP_TAN: return FAMILY_HEADER(trigonometric);
  default: return NULL;
  }
}
