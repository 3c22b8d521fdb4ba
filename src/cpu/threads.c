// Not OpenMP: its pools hang in a forked child, and end the process when a thread cannot start.
#include "cpu/threads.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "core/error.h"

enum { MAX_THREADS = 1024, SPIN_NANOSECONDS = 50000 };

typedef struct {
  gp_task *run;
  void *data;
  int64_t tasks;
  int workers, joined, active; // guarded by the pool's lock
  _Atomic int64_t next_task;
} batch;

typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t posted, drained;
  batch *current;
  int started;
} thread_pool;

#define EMPTY_POOL                                                                                 \
  { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }
static thread_pool pool = EMPTY_POOL;
static int thread_count; // 0 if GPUPRIM_THREADS is not a good count

// Threads do not survive a fork, so the child starts its own.
static void forget_threads(void) { pool = (thread_pool)EMPTY_POOL; }

static void configure(void) {
  const char *wanted = getenv("GPUPRIM_THREADS");
  cpu_set_t allowed;
  if (wanted && *wanted) {
    char *end;
    long count = strtol(wanted, &end, 10);
    thread_count = !*end && count >= 1 && count <= MAX_THREADS ? (int)count : 0;
  } else {
    thread_count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }
  pthread_atfork(NULL, NULL, forget_threads);
}

bool gp_thread_count(int *count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, configure);
  *count = thread_count;
  return thread_count > 0 ||
         gp_fail("GPUPRIM_THREADS must be a whole number from 1 to %d", MAX_THREADS);
}

int gp_workers_for(int64_t tasks) {
  int count;
  if (tasks < 2 || !gp_thread_count(&count)) return 1;
  return tasks < count ? (int)tasks : count;
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool gp_spin_until(const _Atomic bool *flag) {
  if (atomic_load(flag)) return true;
  for (int64_t deadline = nanoseconds() + SPIN_NANOSECONDS; nanoseconds() < deadline; relax()) {
    if (atomic_load(flag)) return true;
  }
  return false;
}

// A worker takes several neighbouring tasks while many are left, which keeps its reads sequential.
static void take_tasks(batch *work, int worker) {
  for (;;) {
    int64_t left = work->tasks - atomic_load(&work->next_task);
    int64_t count = left > 0 ? 1 + left / (4 * (int64_t)work->workers) : 1;
    int64_t task = atomic_fetch_add(&work->next_task, count);
    if (task >= work->tasks) return;
    for (; count > 0 && task < work->tasks; count--) work->run(work->data, worker, task++);
  }
}

static void *serve(void *unused) {
  (void)fesetenv(FE_DFL_ENV);
  pthread_mutex_lock(&pool.lock);
  for (;;) {
    batch *work = pool.current;
    if (!work || work->joined == work->workers) {
      pthread_cond_wait(&pool.posted, &pool.lock);
      continue;
    }
    int worker = work->joined++;
    work->active++;
    pthread_mutex_unlock(&pool.lock);
    take_tasks(work, worker);
    pthread_mutex_lock(&pool.lock);
    if (--work->active == 0) pthread_cond_signal(&pool.drained);
  }
  return unused;
}

static void start_threads(int count) {
  if (pool.started >= count) return;
  // The host's signals are for the host's threads.
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  for (pthread_t thread; pool.started < count && pthread_create(&thread, NULL, serve, NULL) == 0;
       pool.started++)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static bool post(batch *work) {
  pthread_mutex_lock(&pool.lock);
  bool is_free = !pool.current;
  if (is_free) {
    start_threads(work->workers - 1);
    pool.current = work;
    for (int k = 1; k < work->workers; k++) pthread_cond_signal(&pool.posted);
  }
  pthread_mutex_unlock(&pool.lock);
  return is_free;
}

static void withdraw(batch *work) {
  pthread_mutex_lock(&pool.lock);
  work->joined = work->workers;
  while (work->active > 0) pthread_cond_wait(&pool.drained, &pool.lock);
  pool.current = NULL;
  pthread_mutex_unlock(&pool.lock);
}

void gp_run_tasks(gp_task *run, void *data, int workers, int64_t tasks) {
  batch work = {.run = run, .data = data, .tasks = tasks, .workers = workers, .joined = 1};
  bool is_shared = workers > 1 && post(&work);
  take_tasks(&work, 0);
  if (is_shared) withdraw(&work);
}
