// Starts a thread for each compilation, and keeps a list of those that nobody waits for.
#include "backend/cuda/compiler_thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/threads.h"

typedef struct compilation {
  struct compilation *next;
  pthread_t thread;
  gp_target target;
  bool has_succeeded;
  gp_binary binary;
  gp_error error;
  char source[];
} compilation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static compilation *abandoned;

static void *compile(void *data) {
  compilation *job = data;
  job->has_succeeded = gp_compile(job->source, job->target, &job->binary);
  job->error = *gp_last_error();
  return NULL;
}

static bool start(const char *source, gp_target target, compilation **started) {
  size_t size = strlen(source) + 1;
  compilation *job = *started = malloc(sizeof *job + size);
  if (!job) return gp_fail_host_memory();
  job->target = target;
  memcpy(job->source, source, size);
  if (gp_start_thread(&job->thread, compile, job)) return true;
  free(job);
  return gp_fail_memory("the host cannot start a thread to compile a kernel");
}

static void discard(compilation *job) {
  if (job->has_succeeded) free(job->binary.bytes);
  free(job);
}

static compilation *take_abandoned(void) {
  pthread_mutex_lock(&lock);
  compilation *job = abandoned;
  if (job) abandoned = job->next;
  pthread_mutex_unlock(&lock);
  return job;
}

// NVRTC's destructors, which run later in the exit, would pull its data from under the thread.
static void finish_abandoned(void) {
  for (compilation *job; (job = take_abandoned()); discard(job)) pthread_join(job->thread, NULL);
}

// Threads do not survive a fork.
static void forget_abandoned(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  abandoned = NULL;
}

static void register_handlers(void) {
  (void)atexit(finish_abandoned);
  pthread_atfork(NULL, NULL, forget_abandoned);
}

// The C++ ABI's way to run a function when the calling thread ends, or calls exit.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_thread_atexit(void run(void *), void *data, void *module);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void finish_with_thread(void *unused) {
  (void)unused;
  finish_abandoned();
}

// NVRTC registers destructors as it compiles, and exit runs those before any earlier handler. A
// thread's own come before them all. The handler of atexit is for an exit from another thread.
static void abandon(compilation *job) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local bool is_registered;
  pthread_once(&once, register_handlers);
  if (!is_registered)
    is_registered = __cxa_thread_atexit(finish_with_thread, NULL, &__dso_handle) == 0;
  pthread_mutex_lock(&lock);
  job->next = abandoned;
  abandoned = job;
  pthread_mutex_unlock(&lock);
}

static bool join_or_abandon(compilation *job, gp_interrupt *interrupt) {
  enum { SECOND = 1000 * 1000 * 1000 };
  while (!gp_poll_interrupt(interrupt)) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += GP_POLL_NANOSECONDS;
    until = (struct timespec){until.tv_sec + until.tv_nsec / SECOND, until.tv_nsec % SECOND};
    if (pthread_timedjoin_np(job->thread, NULL, &until) != ETIMEDOUT) return true;
  }
  abandon(job);
  return gp_fail_interrupted(interrupt);
}

static bool is_for(const compilation *job, const char *source, gp_target target) {
  return job->target.architecture == target.architecture && job->target.is_ptx == target.is_ptx &&
         strcmp(job->source, source) == 0;
}

// An abandoned compilation is waited for even if it is of another kernel. Otherwise a script under
// a time limit could start threads without end.
bool gp_compile_on_thread(const char *source, gp_target target, gp_interrupt *interrupt,
                          gp_binary *binary) {
  compilation *job = take_abandoned();
  if (job && !join_or_abandon(job, interrupt)) return false;
  if (!job || !job->has_succeeded || !is_for(job, source, target)) {
    if (job) discard(job);
    if (!start(source, target, &job) || !join_or_abandon(job, interrupt)) return false;
  }
  bool has_succeeded = job->has_succeeded;
  *binary = job->binary;
  if (!has_succeeded) gp_set_error(job->error.out_of_memory, "%s", job->error.message);
  free(job);
  return has_succeeded;
}
