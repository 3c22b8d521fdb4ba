// Compiles only if src/runtime/interop/dlpack.h agrees with DLPack's own header, version 1.
#include <dlpack/dlpack.h>

#include "runtime/interop/dlpack.h"

#define SAME_FIELD(ours, theirs)                                                                   \
  _Static_assert(offsetof(gp_tensor, ours) == offsetof(DLManagedTensorVersioned, theirs) &&        \
                     sizeof(__typeof__(((gp_tensor *)0)->ours)) ==                                 \
                         sizeof(__typeof__(((DLManagedTensorVersioned *)0)->theirs)),              \
                 #ours)
#define SAME_NUMBER(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)

SAME_NUMBER(sizeof(gp_tensor), sizeof(DLManagedTensorVersioned));
SAME_FIELD(major, version.major);
SAME_FIELD(minor, version.minor);
SAME_FIELD(manager, manager_ctx);
SAME_FIELD(deleter, deleter);
SAME_FIELD(flags, flags);
SAME_FIELD(data, dl_tensor.data);
SAME_FIELD(device_kind, dl_tensor.device.device_type);
SAME_FIELD(device_number, dl_tensor.device.device_id);
SAME_FIELD(dimensions, dl_tensor.ndim);
SAME_FIELD(code, dl_tensor.dtype.code);
SAME_FIELD(bits, dl_tensor.dtype.bits);
SAME_FIELD(lanes, dl_tensor.dtype.lanes);
SAME_FIELD(shape, dl_tensor.shape);
SAME_FIELD(strides, dl_tensor.strides);
SAME_FIELD(byte_offset, dl_tensor.byte_offset);

SAME_NUMBER(GP_DL_MAJOR, DLPACK_MAJOR_VERSION);
SAME_NUMBER(GP_DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY);
SAME_NUMBER(GP_DL_CPU, kDLCPU);
SAME_NUMBER(GP_DL_CUDA, kDLCUDA);
SAME_NUMBER(GP_DL_CUDA_HOST, kDLCUDAHost);
SAME_NUMBER(GP_DL_CUDA_MANAGED, kDLCUDAManaged);
SAME_NUMBER(GP_DL_INT, kDLInt);
SAME_NUMBER(GP_DL_UINT, kDLUInt);
SAME_NUMBER(GP_DL_FLOAT, kDLFloat);
SAME_NUMBER(GP_DL_BOOL, kDLBool);
