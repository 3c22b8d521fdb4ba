// The module's functions about devices and memory as a whole.
#ifndef GPUPRIM_LUA_DEVICE_DEVICES_H
#define GPUPRIM_LUA_DEVICE_DEVICES_H

#include "lua/base/binding.h"

extern const gpl_function gpl_device_functions[];

#endif
