#include "runtime/interop/export.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/deferred_release.h"

// Never held while memory is released, since a deleter's callback may return another loan.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

// A child must not inherit the lock from a thread that it does not have.
__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(take_lock, drop_lock, drop_lock);
}

bool gp_lend(gp_loan *loan, gp_vector *vector) {
  if (!gp_share(vector)) return false;
  *loan = (gp_loan){gp_device_of(vector)->context, vector->block, NULL};
  loan->block->loans++;
  loan->context->loan_count++;
  return true;
}

// The borrower's work may still be queued on the main stream.
static void end_loan(gp_loan *loan) {
  gp_block *block = loan->block;
  gp_stream **stream = gp_stream_of_block(block);
  gp_device *device = (*stream)->device;
  if (device->has_host_stream) (void)gp_switch_stream(stream, device->main_stream);
  block->loans--;
  loan->context->loan_count--;
  gp_review_block(block);
  free(loan);
}

void gp_take_back_loans(gp_context *context) {
  take_lock();
  gp_loan *loan = context->returned_loans;
  context->returned_loans = NULL;
  drop_lock();
  for (gp_loan *next; loan; loan = next) {
    next = loan->next;
    end_loan(loan);
  }
}

// Called with the lock. One thread at a time stands in for the owner of a closed context.
static void settle(gp_context *context) {
  context->is_settling = true;
  while (context->returned_loans) {
    drop_lock();
    gp_take_back_loans(context);
    gp_finish_partings(context);
    take_lock();
  }
  context->is_settling = false;
  bool is_needed = context->loan_count > 0;
  drop_lock();
  if (!is_needed) gp_destroy_context(context);
}

void gp_return_loan(gp_loan *loan) {
  gp_context *context = loan->context;
  take_lock();
  loan->next = context->returned_loans;
  context->returned_loans = loan;
  if (context->is_closed && !context->is_settling) {
    settle(context);
  } else {
    drop_lock();
  }
}

void gp_leave_to_borrowers(gp_context *context) {
  take_lock();
  context->is_closed = true;
  settle(context);
}
