// Finds the folders of this process's control groups, and reads their limits. /proc/self/cgroup
// names a group in each hierarchy, and /proc/self/mountinfo says where that hierarchy is mounted.
// Version 1 has a hierarchy for each controller, version 2 has one for all, and both may be in use.
#include "base/cgroup.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

typedef int64_t limit_reader(const char *folder);

static FILE *open_in(const char *folder, const char *name) {
  char *path;
  if (asprintf(&path, "%s/%s", folder, name) < 0) return NULL;
  FILE *file = fopen(path, "re");
  free(path);
  return file;
}

// The number after the first `label` in a file. It is INT64_MAX if there is no positive one, since
// "max" and -1 mean no limit.
static int64_t read_number(const char *folder, const char *name, const char *label) {
  FILE *file = open_in(folder, name);
  if (!file) return INT64_MAX;
  char line[128];
  const char *found = NULL;
  while (!found && fgets(line, sizeof line, file)) found = strstr(line, label);
  (void)fclose(file);
  int64_t number = found ? strtoll(found + strlen(label), NULL, 10) : 0;
  return number > 0 ? number : INT64_MAX;
}

// In version 1, memory.stat also reports the limits of ancestors that a container cannot see.
static int64_t read_memory_limit(const char *folder) {
  return gp_lesser(read_number(folder, "memory.max", ""),
                   gp_lesser(read_number(folder, "memory.limit_in_bytes", ""),
                             read_number(folder, "memory.stat", "hierarchical_memory_limit ")));
}

static int64_t cores_in(int64_t quota, int64_t period) {
  return quota < INT64_MAX && period < INT64_MAX ? (quota - 1) / period + 1 : INT64_MAX;
}

static int64_t read_core_limit(const char *folder) {
  return gp_lesser(
      cores_in(read_number(folder, "cpu.max", ""), read_number(folder, "cpu.max", " ")),
      cores_in(read_number(folder, "cpu.cfs_quota_us", ""),
               read_number(folder, "cpu.cfs_period_us", "")));
}

// Whether a list such as "rw,cpu,cpuacct" has this entry.
static bool is_listed(const char *list, const char *entry) {
  size_t length = strlen(entry);
  for (const char *at = list; (at = strstr(at, entry)); at += length) {
    if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length])) return true;
  }
  return false;
}

// Cuts the next field from a line. It is empty if there are no more.
static char *next_field(char **line, const char *separators) {
  char *field = *line, *end = field + strcspn(field, separators);
  *line = *end ? end + 1 : end;
  *end = '\0';
  return field;
}

// A path in mountinfo has its spaces and backslashes in octal, as in \040.
static char *unescape(char *path) {
  char *to = path;
  for (const char *from = path; *from; from++) {
    if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
      *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
      from += 3;
    } else {
      *to++ = *from;
    }
  }
  *to = '\0';
  return path;
}

typedef struct {
  const char *top; // the group that is mounted, which in a container is often not the root
  const char *folder, *type, *options;
} mount;

static mount parse_mount(char *line) {
  mount parsed;
  for (int skipped = 0; skipped < 3; skipped++) next_field(&line, " ");
  parsed.top = unescape(next_field(&line, " "));
  parsed.folder = unescape(next_field(&line, " "));
  // A lone dash ends a varying number of fields.
  while (*line && strcmp(next_field(&line, " "), "-") != 0) continue;
  parsed.type = next_field(&line, " ");
  next_field(&line, " ");
  parsed.options = next_field(&line, " \n");
  return parsed;
}

// The least limit from the group up to the top of the mount, if the mount holds the group. One
// outside the process's cgroup namespace has a path that starts with "/..".
static int64_t limit_in_mount(const char *root, mount mounted, const char *group,
                              limit_reader *read_limit) {
  size_t top = strcmp(mounted.top, "/") == 0 ? 0 : strlen(mounted.top);
  if (strncmp(group, mounted.top, top) != 0) return INT64_MAX;
  const char *below = group + top;
  char *folder;
  if ((*below && *below != '/') || strncmp(below, "/..", 3) == 0 ||
      asprintf(&folder, "%s%s%s", root, mounted.folder, below) < 0)
    return INT64_MAX;
  int64_t least = read_limit(folder);
  for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(mounted.folder), '/'));) {
    *slash = '\0';
    least = gp_lesser(least, read_limit(folder));
  }
  free(folder);
  return least;
}

// `controller` is NULL for the hierarchy of version 2.
static int64_t limit_of_group(const char *root, const char *controller, const char *group,
                              limit_reader *read_limit) {
  FILE *mounts = open_in(root, "proc/self/mountinfo");
  if (!mounts) return INT64_MAX;
  int64_t least = INT64_MAX;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
    mount mounted = parse_mount(line);
    if (controller ? strcmp(mounted.type, "cgroup") == 0 && is_listed(mounted.options, controller)
                   : strcmp(mounted.type, "cgroup2") == 0)
      least = gp_lesser(least, limit_in_mount(root, mounted, group, read_limit));
  }
  free(line);
  (void)fclose(mounts);
  return least;
}

static int64_t find_limit(const char *root, const char *controller, limit_reader *read_limit) {
  FILE *groups = open_in(root, "proc/self/cgroup");
  if (!groups) return INT64_MAX;
  int64_t least = INT64_MAX;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, groups) > 0;) {
    char *rest = line; // "number:controllers:group", with no controllers in version 2
    next_field(&rest, ":");
    const char *controllers = next_field(&rest, ":"), *group = next_field(&rest, "\n");
    if (!*controllers || is_listed(controllers, controller))
      least = gp_lesser(least,
                        limit_of_group(root, *controllers ? controller : NULL, group, read_limit));
  }
  free(line);
  (void)fclose(groups);
  return least;
}

int64_t gp_cgroup_memory_limit(const char *root) {
  return find_limit(root, "memory", read_memory_limit);
}

int64_t gp_cgroup_core_limit(const char *root) { return find_limit(root, "cpu", read_core_limit); }
