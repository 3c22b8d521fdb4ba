// A stable merge. Each thread takes a chunk of the output, and finds by binary search where that
// starts in the two inputs. A pass before that checks that the inputs are sorted.
#include "backend/cpu/merge.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/merging/merge_path.h"
#include "backend/cpu/merging/set_operation.h"
#include "base/threads.h"
#include "runtime/context.h"

// Decides from the keys which input each of the next `count` elements comes from, and returns the
// position after them. Every column is then moved by those choices.
GP_FOR_EACH_SIZE gp_merge_position choose_sides(const gp_merge_job *job, gp_merge_position at,
                                                size_t count, bool *restrict from_b, size_t size) {
  for (size_t i = 0; i < count; i++) {
    from_b[i] = at.a == job->a_length || (at.b < job->b_length && gp_takes_b(job, at, size));
    at = (gp_merge_position){at.a + !from_b[i], at.b + from_b[i]};
  }
  return at;
}

GP_FOR_EACH_SIZE void move_column(const gp_merge_job *job, int k, gp_merge_position at,
                                  size_t count, const bool *from_b, size_t size) {
  const void *side[] = {job->column[k].a, job->column[k].b};
  void *merged = job->column[k].merged;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = gp_bits_at(side[from_b[i]], from_b[i] ? at.b : at.a, size);
    gp_set_bits_at(merged, at.a + at.b, bits, size);
    at = (gp_merge_position){at.a + !from_b[i], at.b + from_b[i]};
  }
}

static void merge_chunk(void *data, int worker, int64_t chunk) {
  (void)worker;
  const gp_merge_job *job = data;
  size_t key_size = job->column[0].size;
  int64_t end = gp_chunk_end(chunk, job->a_length + job->b_length);
  gp_merge_position at = GP_WITH_SIZE(key_size, gp_position_after, job, chunk * GP_CHUNK);
  while (at.a + at.b < end) {
    bool from_b[GP_BLOCK];
    size_t count = gp_block_length(at.a + at.b, end);
    gp_merge_position next = GP_WITH_SIZE(key_size, choose_sides, job, at, count, from_b);
    for (int k = 0; k < job->column_count; k++)
      GP_WITH_SIZE(job->column[k].size, move_column, job, k, at, count, from_b);
    at = next;
  }
}

bool gp_cpu_merge(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace) {
  gp_interrupt *interrupt = gp_interrupt_of(stream);
  if (job->keeps) return gp_cpu_set_operation(job, workspace, interrupt);
  workspace->bytes = 1; // none is needed, but without data this call only asks for the size
  if (!workspace->data) return true;
  if (!gp_check_inputs_sorted(job, interrupt)) return false;
  int64_t length = job->a_length + job->b_length;
  gp_run_tasks(merge_chunk, (void *)job, gp_workers_for(length / GP_CHUNK), gp_chunk_count(length),
               interrupt);
  return gp_check_uninterrupted(interrupt);
}
