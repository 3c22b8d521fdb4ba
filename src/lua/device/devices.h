// The module's functions that concern devices and memory as a whole: gp.device, gp.set_device,
// gp.devices, gp.info, gp.synchronize, gp.trim, gp.set_memory_limit and gp.stats.
#ifndef GPUPRIM_LUA_DEVICE_DEVICES_H
#define GPUPRIM_LUA_DEVICE_DEVICES_H

#include "lua/base/binding.h"

extern const gpl_function gpl_device_functions[];

#endif
