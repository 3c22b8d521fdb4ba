// The folder of the kernel cache: where it is, which of its files count, and how it stays bounded.
#ifndef GPUPRIM_CUDA_CACHE_FOLDER_H
#define GPUPRIM_CUDA_CACHE_FOLDER_H

#include <limits.h>
#include <sys/stat.h>

#include "runtime/context.h"

// A format, from the architecture and CUDA's version. A hash and ".kernel" follow.
#define GP_KERNEL_FILE_START "sm%d-cuda%d-"

// Fails if the cache is off, or nothing names a folder.
bool gp_find_cache_folder(const gp_cache_settings *settings, char folder[PATH_MAX]);

// Fails for a bad GPUPRIM_CACHE_MIB, and then gives the default.
bool gp_find_cache_bound(size_t *bytes);

// A kernel is code that will run, so a file that another user could have written is passed over.
bool gp_is_trusted(const struct stat *file, bool is_shipped);

bool gp_holds_kernels(const char *folder, bool is_shipped, int architecture);

// New folders are the user's alone.
void gp_make_folders_of(char *path);

// Removes the least recently used kernels and drafts, and no other files, until the rest fit.
void gp_evict_kernels(const char *folder, size_t bound);

#endif
