// The passes that every target shares, one per file. lowering.c lists them in order.
#pragma once

#include "compiler/ir/ir.h"

// From clang's module to one target-neutral kernel.
void build_entry(unit *u);
void isolate_entry(unit *u);
void check_globals(unit *u);
void relax_accesses(unit *u);
void define_arithmetic(unit *u);
void prune_recursion(unit *u);
void resolve_own_pointers(unit *u);
void localise_globals(unit *u);
void split_aggregates(unit *u);
void contract_products(unit *u);

// From that to one pipeline's code.
void define_constants(unit *u);
void link_functions(unit *u);
void specialise(unit *u);
void link_maths(unit *u);
void check_specialised(unit *u);
void order_lanes(unit *u);
void describe_pipeline(unit *u);

// Until order_lanes has run, no pass may move, copy or add a memory access that lanes could see, so
// these two of simplifycfg's transformations are off, and instcombine, GVN and LICM wait.
#define TIDY "sroa,early-cse,simplifycfg<no-speculate-blocks;no-simplify-cond-branch>"
#define INLINE_ALL "cgscc(devirt<4>(inline,function(" TIDY ",tailcallelim))),globaldce"

// Whether <metal_math> declared the function, rather than the user.
bool is_from_libclc(LLVMValueRef function);

// Marks the globals that are built-ins at program scope.
#define BUILTIN_SECTION "builtin"

// Makes every function but the entry internal and due to be inlined.
void prepare_for_inlining(unit *u);

// The size of the static threadgroup variables, laid out in order. `offsets` may be NULL.
size_t lay_out_threadgroup(const unit *u, map *offsets);
