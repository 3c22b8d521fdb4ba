// A hash table with chaining, whose keys are the bytes of programs.
// Insertion is a compare-and-swap.
#include "ir/kernel_table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

typedef struct gp_kernel_entry {
  struct gp_kernel_entry *next;
  void *kernel;
  unsigned variant;
  size_t size;
  unsigned char program[];
} entry;

// Only the instructions are hashed. The fields before them are long,
// and rarely the only difference.
static entry *_Atomic *bucket_of(gp_kernel_table *table, const gp_program *program) {
  uint64_t hash = program->kind, word;
  _Static_assert(sizeof word == sizeof *program->code, "an instruction is one word");
  for (int id = 1; id < program->length; id++) {
    memcpy(&word, &program->code[id], sizeof word);
    hash = gp_mix_hash(hash, word);
  }
  return &table->bucket[hash % GP_KERNEL_BUCKETS];
}

void *gp_find_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant) {
  size_t size = gp_program_size(program);
  for (const entry *at = atomic_load(bucket_of(table, program)); at; at = at->next) {
    if (at->variant == variant && at->size == size && memcmp(at->program, program, size) == 0)
      return at->kernel;
  }
  return NULL;
}

bool gp_add_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant,
                   void *kernel) {
  size_t size = gp_program_size(program);
  entry *added = malloc(sizeof *added + size);
  if (!added) return gp_fail_host_memory();
  entry *_Atomic *bucket = bucket_of(table, program);
  *added = (entry){atomic_load(bucket), kernel, variant, size};
  memcpy(added->program, program, size);
  while (!atomic_compare_exchange_weak(bucket, &added->next, added)) {
  }
  return true;
}

void gp_clear_kernel_table(gp_kernel_table *table, void drop(void *kernel)) {
  for (int k = 0; k < GP_KERNEL_BUCKETS; k++) {
    for (entry *at = atomic_exchange(&table->bucket[k], NULL), *next; at; at = next) {
      next = at->next;
      if (drop) drop(at->kernel);
      free(at);
    }
  }
}
