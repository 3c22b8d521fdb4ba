// The Makefile compiles the files of loops once for each level of vector instructions: the
// baseline and, on x86-64, AVX2 and AVX-512. GP_AT_LEVEL gives each compilation's table its own
// name, and choice.c chooses among the tables at run time.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_LEVEL_H
#define GPUPRIM_BACKEND_CPU_SIMD_LEVEL_H

#ifndef GP_AT_LEVEL
#define GP_AT_LEVEL(name) name##_baseline
#endif

#endif
