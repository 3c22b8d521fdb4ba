// Stands in for the functions of the C library that allocate.
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocations.h"

STAND_IN_FOR(malloc);
STAND_IN_FOR(calloc);
STAND_IN_FOR(realloc);
STAND_IN_FOR(posix_memalign);
STAND_IN_FOR(aligned_alloc);
STAND_IN_FOR(strdup);
STAND_IN_FOR(open_memstream);
STAND_IN_FOR(vfprintf);
STAND_IN_FOR(scandirat);
STAND_IN_FOR(pthread_create);
STAND_IN_FOR(free);

static const char BLOCKS[] = "blocks of the library";

static bool has_room(void) {
  if (!is_refused(BY_LIBRARY)) return true;
  errno = ENOMEM;
  return false;
}

static void *counted(void *block) {
  count_held(BLOCKS, block != NULL);
  return block;
}

void *wrapped_malloc(size_t size) { return has_room() ? counted(malloc(size)) : NULL; }

void *wrapped_calloc(size_t count, size_t size) {
  return has_room() ? counted(calloc(count, size)) : NULL;
}

void *wrapped_realloc(void *block, size_t size) {
  if (!block) return wrapped_malloc(size);
  return has_room() ? realloc(block, size) : NULL;
}

int wrapped_posix_memalign(void **block, size_t alignment, size_t size) {
  int error = has_room() ? posix_memalign(block, alignment, size) : ENOMEM;
  count_held(BLOCKS, error == 0);
  return error;
}

void *wrapped_aligned_alloc(size_t alignment, size_t size) {
  return has_room() ? counted(aligned_alloc(alignment, size)) : NULL;
}

char *wrapped_strdup(const char *text) { return has_room() ? counted(strdup(text)) : NULL; }

// The block is the text, which the caller frees once the stream is closed.
FILE *wrapped_open_memstream(char **text, size_t *size) {
  return has_room() ? counted(open_memstream(text, size)) : NULL;
}

// Such a stream grows as it is written to. If it cannot, glibc drops text and sets no error flag.
int wrapped_vfprintf(FILE *stream, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  long start = ftell(stream), end = start + vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  return start / BUFSIZ == end / BUFSIZ || has_room() ? vfprintf(stream, format, arguments) : -1;
}

int wrapped_scandirat(int folder, const char *path, struct dirent ***entries,
                      int (*accept)(const struct dirent *),
                      int (*compare)(const struct dirent **, const struct dirent **)) {
  int count = has_room() ? scandirat(folder, path, entries, accept, compare) : -1;
  if (count >= 0) count_held(BLOCKS, count + (*entries != NULL));
  return count;
}

// Threads are kept for good, and so not counted.
int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *data) {
  return has_room() ? pthread_create(thread, attributes, run, data) : EAGAIN;
}

void wrapped_free(void *block) {
  if (block) count_held(BLOCKS, -1);
  free(block);
}
