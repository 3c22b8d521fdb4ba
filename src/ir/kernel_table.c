// A hash table with chaining, whose keys are the bytes of programs, and a queue for eviction.
#include "ir/kernel_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

// The bound on a table's bytes is BYTES_PER_KERNEL for each kernel that it may hold.
enum {
  BUCKETS = 1024,
  DEFAULT_MAX_KERNELS = 1024,
  GREATEST_MAX_KERNELS = 1 << 20,
  BYTES_PER_KERNEL = 64 << 10
};

// Only the instructions are hashed. The fields before them are long,
// and rarely the only difference.
static inline struct gp_kernel_bucket *bucket_of(const gp_kernel_table *table,
                                                 const gp_program *program) {
  uint64_t hash = program->kind;
  for (int id = 1; id < program->length; id++)
    hash = gp_mix_hash(hash, gp_first_word_of(&program->code[id]));
  return &table->bucket[hash % BUCKETS];
}

static void enqueue(gp_kernel_table *table, gp_kernel_entry *entry) {
  TAILQ_INSERT_TAIL(&table->queue, entry, in_queue);
  table->queued_count++;
  table->queued_bytes += entry->bytes;
}

static void dequeue(gp_kernel_table *table, gp_kernel_entry *entry) {
  TAILQ_REMOVE(&table->queue, entry, in_queue);
  table->queued_count--;
  table->queued_bytes -= entry->bytes;
}

gp_kernel_entry *gp_find_kernel(gp_kernel_table *table, const gp_program *program,
                                unsigned variant) {
  if (!table->bucket) return NULL;
  size_t size = gp_program_size(program);
  gp_kernel_entry *at = LIST_FIRST(bucket_of(table, program));
  while (at && !(at->variant == variant && at->program_size == size &&
                 memcmp(at->program, program, size) == 0))
    at = LIST_NEXT(at, in_bucket);
  if (at && TAILQ_NEXT(at, in_queue) && at->pins == 0) {
    TAILQ_REMOVE(&table->queue, at, in_queue);
    TAILQ_INSERT_TAIL(&table->queue, at, in_queue);
  }
  return at;
}

gp_kernel_entry *gp_add_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant,
                               void *kernel, size_t kernel_bytes) {
  size_t size = gp_program_size(program);
  gp_kernel_entry *added = malloc(sizeof *added + size);
  if (added && !table->bucket) {
    table->bucket = calloc(BUCKETS, sizeof *table->bucket);
    TAILQ_INIT(&table->queue);
  }
  if (!added || !table->bucket) {
    free(added);
    (void)gp_fail_host_memory();
    return NULL;
  }
  *added = (gp_kernel_entry){kernel, .bytes = sizeof *added + size + kernel_bytes,
                             .program_size = size, .variant = variant};
  memcpy(added->program, program, size);
  struct gp_kernel_bucket *bucket = bucket_of(table, program);
  LIST_INSERT_HEAD(bucket, added, in_bucket);
  table->count++;
  enqueue(table, added);
  return added;
}

void gp_remove_kernel(gp_kernel_table *table, gp_kernel_entry *entry) {
  dequeue(table, entry);
  LIST_REMOVE(entry, in_bucket);
  free(entry);
  if (--table->count > 0) return;
  free(table->bucket);
  *table = (gp_kernel_table){0};
}

void gp_pin_kernel(gp_kernel_table *table, gp_kernel_entry *entry) {
  if (entry->pins++ == 0) dequeue(table, entry);
}

void gp_unpin_kernel(gp_kernel_table *table, gp_kernel_entry *entry) {
  if (--entry->pins == 0) enqueue(table, entry);
}

static bool find_max_kernels(size_t *most) {
  const char *text = getenv("GPUPRIM_MAX_KERNELS");
  char *end = NULL;
  long number = text && *text ? strtol(text, &end, 10) : DEFAULT_MAX_KERNELS;
  *most = (size_t)number;
  return (!(end && *end) && number >= 1 && number <= GREATEST_MAX_KERNELS) ||
         gp_fail("GPUPRIM_MAX_KERNELS must be a whole number from 1 to %d", GREATEST_MAX_KERNELS);
}

bool gp_count_surplus_kernels(const gp_kernel_table *table, size_t *count) {
  size_t most, left = table->queued_count, bytes = table->queued_bytes;
  *count = 0;
  if (!find_max_kernels(&most)) return false;
  if (left < most && bytes < most * BYTES_PER_KERNEL) return true;
  const gp_kernel_entry *oldest = TAILQ_FIRST(&table->queue);
  for (; left > most * 3 / 4 || bytes > most * BYTES_PER_KERNEL * 3 / 4; left--) {
    bytes -= oldest->bytes;
    oldest = TAILQ_NEXT(oldest, in_queue);
  }
  *count = table->queued_count - left;
  return true;
}

void gp_drop_oldest_kernels(gp_kernel_table *table, size_t count, void drop(void *kernel)) {
  for (gp_kernel_entry *oldest = TAILQ_FIRST(&table->queue), *next; count > 0;
       count--, oldest = next) {
    next = TAILQ_NEXT(oldest, in_queue);
    if (drop) drop(oldest->kernel);
    gp_remove_kernel(table, oldest);
  }
}

void gp_clear_kernel_table(gp_kernel_table *table, void drop(void *kernel)) {
  gp_drop_oldest_kernels(table, table->queued_count, drop);
}

bool gp_make_room_for_kernel(gp_kernel_table *table, void drop(void *kernel)) {
  size_t surplus;
  if (!gp_count_surplus_kernels(table, &surplus)) return false;
  gp_drop_oldest_kernels(table, surplus, drop);
  return true;
}
