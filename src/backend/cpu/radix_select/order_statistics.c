// Runs a radix select for each row and position of a gp_order_statistics_job.
#include "backend/cpu/precompiled.h"
#include "backend/cpu/radix_select/search.h"
#include "backend/cpu/sizes.h"
#include "runtime/context.h"

GP_FOR_EACH_SIZE void write_keys(const gp_order_statistics_job *job, int64_t number,
                                 gp_found_ranks found, size_t size) {
  uint64_t ranks[GP_KEYS_FOR_POSITION] = {[GP_AT_POSITION] = found.wanted,
                                          [GP_SUCCESSOR] = found.successor,
                                          [GP_LAST_KEY] = found.greatest};
  for (int k = 0; k < GP_KEYS_FOR_POSITION; k++) {
    gp_set_bits_at(job->found, number * GP_KEYS_FOR_POSITION + k,
                   gp_key_of_rank(job->rows.order, ranks[k], size), size);
  }
}

static void find_statistic(const void *data, int64_t number, const gp_row_team *team) {
  const gp_order_statistics_job *job = data;
  gp_key_rows row = gp_one_row(job->rows, number / job->position_count);
  int64_t position = job->positions[number % job->position_count];
  if (position < 0 || position >= row.length) position = row.length - 1;
  GP_WITH_SIZE(row.key_size, write_keys, job, number, gp_radix_select(&row, position, team));
}

bool gp_cpu_order_statistics(gp_stream *stream, const gp_order_statistics_job *job,
                             gp_workspace *workspace) {
  gp_row_work work = {find_statistic, job, job->rows.count * job->position_count, job->rows.length,
                      0};
  return gp_work_on_rows(work, workspace, gp_interrupt_of(stream));
}
