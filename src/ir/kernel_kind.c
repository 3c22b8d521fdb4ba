// The traits of each kind of kernel.
#include "ir/kernel_kind.h"

const gp_kernel_traits gp_kernel_kinds[GP_KERNEL_KIND_COUNT] = {
    [GP_KERNEL_MAP] = {"map", GP_WRITES_ELEMENTWISE, GP_LOAD, GP_LOAD, .scans = false},
    [GP_KERNEL_REDUCE] = {"reduce", GP_WRITES_ONCE, GP_STORE, GP_LOAD, .runs_when_empty = true},
    [GP_KERNEL_SCAN] = {"scan", GP_WRITES_ELEMENTWISE, GP_STORE, GP_LOAD, .scans = true},
    [GP_KERNEL_SELECT] = {"select", GP_WRITES_COMPACTED, GP_STORE, GP_COMBINE, .scans = true,
                          .runs_when_empty = true},
    [GP_KERNEL_SCATTER] = {"scatter", GP_WRITES_ANYWHERE, GP_STORE, GP_LOAD, .scans = false},
    [GP_KERNEL_HISTOGRAM] = {"histogram", GP_WRITES_ANYWHERE, GP_STORE, GP_LOAD, .scans = false},
};
