// The passes that every target shares, one per file. lowering.c lists them in order.
#pragma once

#include "compiler/ir/ir.h"

// From clang's module to one target-neutral kernel.
void build_entry(unit *u);
void isolate_entry(unit *u);
void check_globals(unit *u);
void relax_accesses(unit *u);
void define_arithmetic(unit *u);
void localise_globals(unit *u);
void split_aggregates(unit *u);
void contract_products(unit *u);

// From that to one pipeline's code.
void specialise(unit *u);
void link_maths(unit *u);
void check_specialised(unit *u);
void order_lanes(unit *u);
void describe_pipeline(unit *u);

// Marks the globals that are built-ins at program scope.
#define BUILTIN_SECTION "builtin"

// Makes every function but the entry internal and due to be inlined.
void prepare_for_inlining(unit *u);

// The size of the static threadgroup variables, laid out in order. `offsets` may be NULL.
size_t lay_out_threadgroup(const unit *u, map *offsets);
