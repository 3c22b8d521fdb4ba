// The text of the files in kernels/.
#ifndef GPUPRIM_CODEGEN_KERNEL_FILES_H
#define GPUPRIM_CODEGEN_KERNEL_FILES_H

// clang-format off
#define GP_KERNEL_FILES(X) \
  X(scalar, h) X(arguments, h) X(turns, cuh) X(access, cuh) X(tree, cuh) X(map, cuh) X(reduce, cuh) \
  X(exchange, cuh) X(lookback, cuh) X(tile, cuh) X(scan, cuh) X(stores, cuh) X(select, cuh) \
  X(scatter, cuh) X(tally, cuh) X(chain, cuh) X(short_scan, cuh) X(pack, cuh) X(shelf, cuh) X(grains, cuh)
// clang-format on

#define GP_DECLARE_FILE(name, extension) extern const char gp_file_##name##_##extension[];
GP_KERNEL_FILES(GP_DECLARE_FILE)

// NVRTC's options for them, after the one that names the architecture. Contracting a * b + c would
// give other bits than the CPU's. Warnings of unused functions would bury an error in the log.
#define GP_NVRTC_OPTIONS "--std=c++17", "--fmad=false", "--disable-warnings", "--minimal"

#endif
