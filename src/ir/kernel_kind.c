// The traits of each kind of kernel.
#include "ir/kernel_kind.h"

const gp_kernel_traits gp_kernel_kinds[GP_KERNEL_KIND_COUNT] = {
    [GP_KERNEL_MAP] = {GP_WRITES_ELEMENTWISE, GP_LOAD, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_REDUCE] = {GP_WRITES_ONCE, GP_STORE, GP_LOAD, .runs_when_empty = true,
                          .reduces = true},
    [GP_KERNEL_SCAN] = {GP_WRITES_ELEMENTWISE, GP_STORE, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_SELECT] = {GP_WRITES_COMPACTED, GP_STORE, GP_COMBINE, .runs_when_empty = true},
    [GP_KERNEL_SCATTER] = {GP_WRITES_ANYWHERE, GP_STORE, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_HISTOGRAM] = {GP_WRITES_ANYWHERE, GP_STORE, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_FOR_EACH] = {GP_WRITES_TABLES, GP_LOAD, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_REDUCE_LINES] = {GP_WRITES_EACH_LINE, GP_STORE, GP_LOAD, .reduces = true},
    [GP_KERNEL_SCAN_LINES] = {GP_WRITES_ELEMENTWISE, GP_STORE, GP_LOAD, .runs_when_empty = false},
    [GP_KERNEL_MERGE_SORT] = {GP_WRITES_ELEMENTWISE, GP_STORE, GP_LOAD, .runs_when_empty = false},
};
