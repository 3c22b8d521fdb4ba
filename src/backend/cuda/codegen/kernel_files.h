// The text of the files in kernels/.
#ifndef GPUPRIM_CODEGEN_KERNEL_FILES_H
#define GPUPRIM_CODEGEN_KERNEL_FILES_H

// clang-format off
#define GP_KERNEL_FILES(X) \
  X(scalar_types, h, "kernels/common/scalar_types.h") X(order, h, "kernels/common/order.h") X(scalar, h, "kernels/common/scalar.h") X(arguments, h, "kernels/common/arguments.h") X(turns, cuh, "kernels/common/loop.cuh") X(access, cuh, "kernels/block/access.cuh") X(tree, cuh, "kernels/block/tree.cuh") X(map, cuh, "kernels/device/map.cuh") X(reduce, cuh, "kernels/device/reduce.cuh") \
  X(exchange, cuh, "kernels/block/tile_state.cuh") X(lookback, cuh, "kernels/block/lookback.cuh") X(tile, cuh, "kernels/device/scan.cuh") X(scan, cuh, "kernels/block/scan_pipeline.cuh") X(stores, cuh, "kernels/common/predicated_store.cuh") X(select, cuh, "kernels/device/select.cuh") \
  X(scatter, cuh, "kernels/device/scatter.cuh") X(tally, cuh, "kernels/device/histogram.cuh") X(chain, cuh, "kernels/common/dependent_launch.cuh") X(short_scan, cuh, "kernels/device/short_scan.cuh") X(pack, cuh, "kernels/common/pack.cuh") X(shelf, cuh, "kernels/block/shared_tile.cuh") X(grains, cuh, "kernels/device/narrow_scan.cuh")
// clang-format on

#define GP_DECLARE_FILE(name, extension, path) extern const char gp_file_##name##_##extension[];
GP_KERNEL_FILES(GP_DECLARE_FILE)

// NVRTC's options for them, after the one that names the architecture. Contracting a * b + c would
// give other bits than the CPU's. Warnings of unused functions would bury an error in the log.
#define GP_NVRTC_OPTIONS "--std=c++17", "--fmad=false", "--disable-warnings", "--minimal"

#endif
