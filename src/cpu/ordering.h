// The CPU back end's sort and merge. The functions are those of gp_backend.
#ifndef GPUPRIM_CPU_ORDERING_H
#define GPUPRIM_CPU_ORDERING_H

#include "core/stream.h"
#include "cpu/sizes.h"

bool gp_cpu_sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);
bool gp_cpu_merge(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace);

GP_FOR_EACH_SIZE uint64_t gp_rank_of(gp_order order, uint64_t key, size_t size) {
  return size == 1   ? gp_rank_8(order, gp_encode_8(order, (uint8_t)key))
         : size == 2 ? gp_rank_16(order, gp_encode_16(order, (uint16_t)key))
         : size == 4 ? gp_rank_32(order, gp_encode_32(order, (uint32_t)key))
                     : gp_rank_64(order, gp_encode_64(order, key));
}

#endif
