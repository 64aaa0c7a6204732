// What is done with the IR that clang leaves.
#pragma once

#include "compiler/ir/ir.h"

// Turns `u->kernel`, which may be a [[visible]] function, into a target-neutral entry function,
// alone in its module.
void extract_kernel(unit *u);

// Makes the entry of an empty unit from the request's graph of functions.
void stitch_functions(unit *u);

// Specialises that for the request and, unless its target is `null`, leaves code in `u->code`.
void lower_pipeline(unit *u);
