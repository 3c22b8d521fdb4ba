// Implements gp.precompile, by watching a context's jobs and storing the kernel
// of each.
#include "backend/cuda/precompile.h"

#include <stdlib.h>

#include "backend/cuda/cache_folder.h"
#include "backend/cuda/codegen/kinds.h"
#include "backend/cuda/codegen/source.h"
#include "backend/cuda/codegen/variant.h"
#include "backend/cuda/compiler_thread.h"
#include "backend/cuda/disk_cache.h"
#include "backend/cuda/gpu.h"
#include "backend/cuda/nvrtc_library.h"
#include "base/error.h"
#include "common/scatter_mode.h"

enum { MAX_TARGETS = GP_MAX_GPUS + 32 }; // more than are present, or known to gp_shared_bytes_of

typedef struct {
  gp_target target[MAX_TARGETS];
  int target_count;
  int64_t kernel_count;
  size_t bytes, bound;  // of the kernels so far, and the cache's limit
  gp_kernel_table done; // used as a set; the cache's limit bounds it
} precompiler;

static bool store(gp_context *context, gp_kernel_key key) {
  precompiler *p = context->observers.precompiler;
  gp_binary binary;
  bool was_there = gp_read_cached_kernel(&context->cache, key, &binary);
  if (!was_there && !gp_compile_on_thread(key.source, key.target, &context->interrupt, &binary))
    return false;
  context->stats.compiles += !was_there;
  size_t bytes = p->bytes + gp_cached_size(key, binary);
  bool stored = (bytes <= p->bound ||
                 gp_fail("the kernels need more than the cache's %zu MiB; raise GPUPRIM_CACHE_MIB",
                         p->bound >> 20)) &&
                (was_there || gp_write_cached_kernel(&context->cache, key, binary));
  free(binary.bytes);
  if (stored) p->bytes = bytes;
  return stored;
}

static bool store_variant(gp_context *context, const gp_program *program, unsigned variant) {
  precompiler *p = context->observers.precompiler;
  if (gp_find_kernel(&p->done, program, variant)) return true;
  for (int k = 0; k < p->target_count; k++) {
    gp_kernel_plan plan = gp_plan_kernel(program, variant, p->target[k].shared_bytes);
    char *source = gp_kernel_source(program, &plan);
    bool stored = source && store(context, (gp_kernel_key){source, p->target[k], gp_nvrtc.version});
    free(source);
    if (!stored) return false;
  }
  if (!gp_add_kernel(&p->done, program, variant, NULL, 0)) return false;
  p->kernel_count += p->target_count;
  return true;
}

// A GPU would take other steps, with kernels that cannot be derived from this job.
static bool is_scatter_for_cpu(const gp_job *job) {
  const gp_program *program = job->program;
  if (program->kind != GP_KERNEL_SCATTER) return false;
  return job->in_order ||
         (program->scatter_mode == GP_SCATTER_PAIRWISE_ADD &&
          job->length > GP_LONGEST_SHORT_SCATTER) ||
         (program->scatter_mode >= GP_SCATTER_ADD &&
          gp_type_size(gp_result_type(program, gp_output_routine(program), 0)) < 4);
}

static bool observe(gp_context *context, const gp_job *job) {
  if (is_scatter_for_cpu(job))
    return gp_fail(
        "a GPU takes other steps for this recording's scatter; record it within gp.precompile");
  unsigned variant = gp_variant_of(job);
  return store_variant(context, job->program, variant) &&
         store_variant(context, job->program, gp_variant_for_other_lengths(job->program, variant));
}

static void add_target(precompiler *p, gp_target target) {
  for (int k = 0; k < p->target_count; k++) {
    if (p->target[k].architecture == target.architecture &&
        p->target[k].shared_bytes == target.shared_bytes)
      return;
  }
  p->target[p->target_count++] = target;
}

static bool add_architecture(precompiler *p, int architecture) {
  gp_target target;
  if (gp_shared_bytes_of(architecture) == 0)
    return gp_fail("argument 'arch': sm_%d is not an architecture that gpuprim knows",
                   architecture);
  if (!gp_find_target(architecture, gp_shared_bytes_of(architecture), &target)) return false;
  add_target(p, target);
  return true;
}

// GPUs that cannot be used are passed over. If that leaves none, the error is the last one's.
static bool add_present_gpus(precompiler *p) {
  int count;
  gp_target target;
  if (!gp_count_gpus(&count))
    return gp_fail("argument 'arch': it is needed without a GPU, as in { arch = \"sm_90\" }");
  for (int ordinal = 0; ordinal < count && ordinal < GP_MAX_GPUS; ordinal++) {
    if (gp_find_gpu_target(ordinal, &target)) add_target(p, target);
  }
  return p->target_count > 0;
}

bool gp_begin_precompiling(gp_context *context, const int *architectures, int count) {
  char folder[PATH_MAX];
  if (context->observers.precompiler) return gp_fail("another precompile is under way");
  precompiler *p = calloc(1, sizeof *p);
  if (!p) return gp_fail_host_memory();
  bool is_ready = gp_find_cache_folder(&context->cache, folder) && gp_find_cache_bound(&p->bound) &&
                  (count > 0 || add_present_gpus(p));
  for (int k = 0; is_ready && k < count; k++) is_ready = add_architecture(p, architectures[k]);
  if (!is_ready || !gp_load_nvrtc()) {
    free(p);
    return false;
  }
  context->observers.precompiler = p;
  context->observers.precompile_job = observe;
  return true;
}

int64_t gp_end_precompiling(gp_context *context) {
  precompiler *p = context->observers.precompiler;
  int64_t count = p->kernel_count;
  gp_clear_kernel_table(&p->done, NULL);
  free(p);
  context->observers.precompiler = NULL;
  context->observers.precompile_job = NULL;
  return count;
}
