// The two halves of a compile after clang.
#pragma once

#include "compiler/ir/ir.h"

// Turns `u->kernel` into a target-neutral entry function, alone in its module.
void extract_kernel(unit *u);

// Specialises that for the request and, unless its target is `null`, leaves code in `u->code`.
void lower_pipeline(unit *u);
