// Defines the steps of groups.h for both types.
#include "backend/cpu/scatter/groups.h"

#define T float
#define TYPED(name) name##_of_f32
#define STEPS gp_f32_group_steps
#include "backend/cpu/scatter/typed_groups.h"

#define T double
#define TYPED(name) name##_of_f64
#define STEPS gp_f64_group_steps
#include "backend/cpu/scatter/typed_groups.h"
