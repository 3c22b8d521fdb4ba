// Memory that is lent to the host, which may return it on any thread, even once the context is
// closed.
#ifndef GPUPRIM_CORE_LOAN_H
#define GPUPRIM_CORE_LOAN_H

#include "runtime/buffer.h"

// The start of something from malloc, which is freed after the return.
typedef struct gp_loan {
  gp_context *context;
  gp_block *block;
  struct gp_loan *next; // among the returned
} gp_loan;

bool gp_lend(gp_loan *loan, gp_vector *vector);

// Any thread may call this. While the context is open, that thread only leaves word for its owner.
void gp_return_loan(gp_loan *loan);
void gp_take_back_loans(gp_context *context);

// The owner's last use of the context, which is destroyed once nothing is lent.
void gp_leave_to_borrowers(gp_context *context);

#endif
