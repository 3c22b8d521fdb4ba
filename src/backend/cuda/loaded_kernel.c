// Unloads a kernel.
#include "backend/cuda/loaded_kernel.h"

#include <stdlib.h>

void gp_drop_kernel(void *kernel) {
  (void)gp_cu.cuModuleUnload(((gp_kernel *)kernel)->module);
  free(kernel);
}
