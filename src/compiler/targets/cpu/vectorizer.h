// The state of vectorize(), shared by its parts: control.c for branches and masks, values.c for
// arithmetic, memory.c for accesses, collectives.c for the primitives, and lanes.c for helpers.
#pragma once

#include "base/abi.h"
#include "compiler/analysis/shapes.h"
#include "compiler/targets/cpu/cpu.h"

// A scalar value's counterparts. Which it has depends on its shape:
//   uniform   row 0
//   strided   the first lane of each row; if assumed, also VALID, and VECTOR unless cheap to redo
//   varying   VECTOR
enum { MOST_ROWS = 4, VECTOR = MOST_ROWS, VALID, PART_COUNT };

enum { TEMPORARY_COUNT = 4, TEMPORARY_SIZE = SIMD_WIDTH * 32 };

typedef struct vectorizer {
    unit *unit;
    LLVMBuilderRef builder;
    const shapes *shapes;
    unsigned row_width, row_count;
    bool has_avx512;

    LLVMValueRef function;
    LLVMBasicBlockRef prologue; // runs on every step, so what it defines is available everywhere
    LLVMBasicBlockRef *starts;  // for each node
    map parts;                  // old value -> LLVMValueRef[PART_COUNT]
    map variables;              // new value -> the alloca that takes it to other nodes
    LLVMValueRef temporaries[TEMPORARY_COUNT];

    const node *node;  // being translated
    LLVMValueRef mask; // its active lanes, of which there is at least one
} vectorizer;

// ---- values.c

// Pointers lose their address space, and bfloat becomes i16.
LLVMTypeRef lane_type(const vectorizer *v, LLVMTypeRef old);
LLVMTypeRef vector_type(const vectorizer *v, LLVMTypeRef old);

LLVMValueRef *define(vectorizer *v, LLVMValueRef old); // returns the parts to fill
bool has_part(const vectorizer *v, shape s, unsigned part);
LLVMValueRef part_of(vectorizer *v, LLVMValueRef old, unsigned part);

// An alloca that starts undefined in each round of the loop.
LLVMValueRef new_variable(vectorizer *v, LLVMTypeRef type, const node *loop);

void translate_operation(vectorizer *v, LLVMValueRef old);

// Defines a varying value, or the extractions from it if it is a short vector or a struct.
void define_components(vectorizer *v, LLVMValueRef old, LLVMValueRef *components);

// ---- memory.c

void translate_access(vectorizer *v, LLVMValueRef old);

// Runs a copy of the instruction for each active lane in turn.
void translate_serially(vectorizer *v, LLVMValueRef old);

// ---- collectives.c

// Fills the prologue, and returns the lanes that exist.
LLVMValueRef translate_prologue(vectorizer *v);
bool translate_primitive(vectorizer *v, LLVMValueRef old); // false if it is none

// ---- lanes.c

LLVMValueRef splat(vectorizer *v, LLVMValueRef scalar, unsigned count);
LLVMValueRef sequence(LLVMTypeRef element, unsigned count, int64_t first, int64_t step,
                      unsigned period);
LLVMValueRef slice(vectorizer *v, LLVMValueRef vector, unsigned count, unsigned first,
                   unsigned step);
LLVMValueRef concatenate(vectorizer *v, LLVMValueRef *vectors, unsigned count);
LLVMValueRef mask_bits(vectorizer *v, LLVMValueRef mask);
LLVMValueRef where_active(vectorizer *v, LLVMValueRef condition);

// A loop over the active lanes, from the lowest. Its body is built between the two calls.
typedef struct lane_loop {
    LLVMBasicBlockRef start;
    LLVMValueRef remaining, lane;
} lane_loop;
lane_loop begin_lane_loop(vectorizer *v);
void end_lane_loop(vectorizer *v, lane_loop loop);
