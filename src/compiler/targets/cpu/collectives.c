// The vectoriser's primitives: parameters, positions, and what the lanes of a SIMD-group do
// together.
#include "compiler/ir/primitives.h"
#include "compiler/targets/cpu/vectorizer.h"

#include <math.h>

static LLVMValueRef group_field(vectorizer *v, size_t offset, unsigned index)
{
    LLVMValueRef group = LLVMGetParam(v->function, STEP_GROUP);
    return build_load(
        v->unit, v->unit->i32,
        build_offset(v->unit, group, int64(v->unit, (int64_t)(offset + sizeof(uint32_t) * index))),
        4);
}

// Makes a scalar fit to be combined with `other`, which may be a vector.
static LLVMValueRef like(vectorizer *v, LLVMValueRef scalar, LLVMValueRef other)
{
    return has_kind(other, LLVMVectorTypeKind) ? splat(v, scalar, SIMD_WIDTH) : scalar;
}

static LLVMValueRef position_in_group(vectorizer *v, LLVMValueRef index, unsigned axis)
{
    LLVMBuilderRef b = v->builder;
    LLVMTypeRef type = LLVMTypeOf(index);
    for (unsigned i = 0; i <= axis && i < 2; i++) {
        LLVMValueRef reciprocal =
            like(v, group_field(v, offsetof(cpu_group, reciprocal), i), index);
        LLVMValueRef quotient = LLVMBuildLShr(b, LLVMBuildMul(b, index, reciprocal, ""),
                                              constant_of(type, CPU_RECIPROCAL_BITS), "");
        LLVMValueRef size = like(v, group_field(v, offsetof(cpu_group, size), i), index);
        index =
            i < axis ? quotient : LLVMBuildSub(b, index, LLVMBuildMul(b, quotient, size, ""), "");
    }
    // This changes nothing, but lets LLVM prove that indices made from it do not wrap.
    bool starts_row = axis == 0 && !has_kind(index, LLVMVectorTypeKind);
    return LLVMBuildAnd(b, index,
                        constant_of(type, MAX_GROUP_THREADS - (starts_row ? v->row_width : 1)), "");
}

static LLVMValueRef first_index(vectorizer *v)
{
    return LLVMBuildMul(v->builder, LLVMGetParam(v->function, STEP_SIMD_INDEX),
                        int32(v->unit, SIMD_WIDTH), "");
}

static LLVMValueRef lane_numbers(vectorizer *v, unsigned part)
{
    return part == VECTOR ? sequence(v->unit->i32, SIMD_WIDTH, 0, 1, SIMD_WIDTH)
                          : int32(v->unit, (int64_t)part * v->row_width);
}

static LLVMValueRef build_position(vectorizer *v, position which, unsigned axis, unsigned part)
{
    if (which == GROUP_IN_GRID || which == GROUP_SIZE)
        return group_field(
            v, which == GROUP_SIZE ? offsetof(cpu_group, size) : offsetof(cpu_group, position),
            axis);
    if (which >= GRID_THREADS)
        return group_field(v, offsetof(cpu_group, grid), 3 * (which - GRID_THREADS) + axis);
    LLVMValueRef lanes = lane_numbers(v, part);
    LLVMValueRef local = position_in_group(
        v, LLVMBuildAdd(v->builder, like(v, first_index(v), lanes), lanes, ""), axis);
    return which == THREAD_IN_GROUP
               ? local
               : LLVMBuildAdd(v->builder,
                              like(v, group_field(v, offsetof(cpu_group, origin), axis), local),
                              local, "");
}

// Returns NULL if the call is to none of the primitives that the prologue can answer.
static LLVMValueRef build_in_prologue(vectorizer *v, LLVMValueRef call, unsigned part)
{
    if (calls(call, POSITION))
        return build_position(v, constant_operand(call, 0), constant_operand(call, 1), part);
    if (calls(call, LANE))
        return lane_numbers(v, part);
    if (calls(call, SIMD_INDEX))
        return LLVMBuildAnd(v->builder, LLVMGetParam(v->function, STEP_SIMD_INDEX),
                            int32(v->unit, MAX_GROUP_THREADS / SIMD_WIDTH - 1), "");
    if (calls(call, THREADGROUP_BASE) || calls(call, FRAME_BASE))
        return LLVMGetParam(v->function, calls(call, FRAME_BASE) ? STEP_FRAME : STEP_THREADGROUP);
    return NULL;
}

LLVMValueRef translate_prologue(vectorizer *v)
{
    unit *u = v->unit;
    size_t static_size = align_up(json_size(u->reply, "threadgroup_size"), 64);
    for (unsigned i = 0; i < LLVMCountParams(u->entry); i++) {
        LLVMValueRef old = LLVMGetParam(u->entry, i);
        LLVMValueRef slot =
            build_offset(u, LLVMGetParam(v->function, STEP_SLOTS), int64(u, 8 * (int64_t)i));
        LLVMValueRef dynamic = build_offset(u, LLVMGetParam(v->function, STEP_THREADGROUP),
                                            int64(u, (int64_t)static_size));
        define(v, old)[0] = space_of(old) == THREADGROUP_SPACE
                                ? build_offset(u, dynamic, build_load(u, u->i64, slot, 8))
                                : build_load(u, u->ptr, slot, 8);
    }
    FOR_LIST (LLVMValueRef, old, instructions_of(u->entry)) {
        if (!LLVMIsACallInst(old) || !build_in_prologue(v, old, 0))
            continue;
        LLVMValueRef *parts = define(v, old);
        for (unsigned part = 0; part <= VECTOR; part++)
            parts[part] = has_part(v, shape_of(v->shapes, old), part)
                              ? build_in_prologue(v, old, part)
                              : NULL;
    }
    LLVMValueRef remaining = LLVMBuildSub(
        v->builder, group_field(v, offsetof(cpu_group, thread_count), 0), first_index(v), "");
    return LLVMBuildICmp(v->builder, LLVMIntSLT, lane_numbers(v, VECTOR),
                         splat(v, remaining, SIMD_WIDTH), "");
}

static LLVMValueRef first_active(vectorizer *v, LLVMValueRef old)
{
    if (shape_of(v->shapes, old).kind == UNIFORM_SHAPE)
        return part_of(v, old, 0);
    LLVMValueRef lane =
        build_intrinsic(v->unit, "llvm.cttz", TYPES(v->unit->i32),
                        VALUES(mask_bits(v, v->mask), constant_of(v->unit->i1, true)));
    return LLVMBuildExtractElement(v->builder, part_of(v, old, VECTOR), lane, "");
}

static LLVMValueRef build_permute(vectorizer *v, LLVMValueRef values, LLVMValueRef sources)
{
    unit *u = v->unit;
    LLVMTypeRef type = LLVMTypeOf(values);
    if (LLVMIsAConstant(sources) && !LLVMIsAConstantExpr(sources))
        return LLVMBuildShuffleVector(v->builder, values, values, sources, "");
    if (v->has_avx512) {
        LLVMValueRef low = slice(v, values, 16, 0, 1), high = slice(v, values, 16, 16, 1),
                     halves[2];
        for (unsigned i = 0; i < 2; i++)
            halves[i] = build_intrinsic(u, "llvm.x86.avx512.vpermi2var.d.512", NULL,
                                        VALUES(low, slice(v, sources, 16, 16 * i, 1), high));
        return concatenate(v, halves, 2);
    }
    // AVX2 permutes within eight lanes, so each quarter of the result chooses among four tries.
    LLVMValueRef quarters[4];
    for (unsigned i = 0; i < 4; i++) {
        LLVMValueRef indices = slice(v, sources, 8, 8 * i, 1);
        for (unsigned from = 0; from < 4; from++) {
            LLVMValueRef picked = build_intrinsic(
                u, "llvm.x86.avx2.permd", NULL, VALUES(slice(v, values, 8, 8 * from, 1), indices));
            LLVMValueRef here =
                LLVMBuildICmp(v->builder, LLVMIntSGE, indices,
                              constant_of(LLVMTypeOf(indices), 8 * (int64_t)from), "");
            quarters[i] =
                from ? LLVMBuildSelect(v->builder, here, picked, quarters[i], "") : picked;
        }
    }
    return LLVMBuildBitCast(v->builder, concatenate(v, quarters, 4), type, "");
}

static const struct fold {
    LLVMOpcode integer, real;
    const char *intrinsics[3]; // by number_kind, where there is no opcode
    int64_t identities[2];     // unsigned and signed
    double real_identity;
} folds[] = {
    [SUM] = {LLVMAdd, LLVMFAdd, .real_identity = -0.0},
    [PRODUCT] = {LLVMMul, LLVMFMul, .identities = {1, 1}, 1},
    [MINIMUM] = {.intrinsics = {"llvm.umin", "llvm.smin", "llvm.minnum"},
                 {UINT32_MAX, INT32_MAX},
                 NAN},
    [MAXIMUM] = {.intrinsics = {"llvm.umax", "llvm.smax", "llvm.maxnum"}, {0, INT32_MIN}, NAN},
    [BIT_AND] = {LLVMAnd, .identities = {-1, -1}},
    [BIT_OR] = {LLVMOr},
    [BIT_XOR] = {LLVMXor},
};

// Halves the vector five times: the order of <metal_simdgroup>, and so its bits.
static LLVMValueRef build_reduction(vectorizer *v, LLVMValueRef values, reduction which,
                                    number_kind kind)
{
    LLVMBuilderRef b = v->builder;
    const struct fold *fold = &folds[which];
    bool is_real = kind == REAL_NUMBER && which < BIT_AND;
    LLVMTypeRef type = LLVMVectorType(is_real ? v->unit->f32 : v->unit->i32, SIMD_WIDTH);
    LLVMValueRef identity = is_real ? real_of(type, fold->real_identity)
                                    : constant_of(type, fold->identities[kind == SIGNED_NUMBER]);
    values = LLVMBuildSelect(b, v->mask, LLVMBuildBitCast(b, values, type, ""), identity, "");
    for (unsigned half = SIMD_WIDTH / 2; half; half /= 2) {
        LLVMValueRef low = slice(v, values, half, 0, 1), high = slice(v, values, half, half, 1);
        values = fold->integer
                     ? LLVMBuildBinOp(b, is_real ? fold->real : fold->integer, low, high, "")
                     : build_intrinsic(v->unit, fold->intrinsics[kind], TYPES(LLVMTypeOf(low)),
                                       VALUES(low, high));
    }
    return LLVMBuildBitCast(b, values, v->unit->i32, "");
}

bool translate_primitive(vectorizer *v, LLVMValueRef old)
{
    if (!starts_with(callee_of(old), "__wz_"))
        return false;
    LLVMValueRef first = operand(old, 0);
    if (calls(old, BARRIER)) {
        build_call(v->unit, BARRIER, v->unit->none, NULL, 0);
    } else if (calls(old, BALLOT)) {
        define(v, old)[0] = mask_bits(v, where_active(v, part_of(v, first, VECTOR)));
    } else if (calls(old, UNIFORM) ||
               (calls(old, PERMUTE) && shape_of(v->shapes, first).kind == UNIFORM_SHAPE)) {
        define(v, old)[0] = first_active(v, first);
    } else if (calls(old, REDUCE)) {
        unsigned operation = constant_operand(old, 1);
        define(v, old)[0] =
            build_reduction(v, part_of(v, first, VECTOR), operation / 3, operation % 3);
    } else if (calls(old, PERMUTE)) {
        // The source lane may be inactive, and its value must then be arbitrary but not poison.
        LLVMValueRef values = LLVMBuildFreeze(v->builder, part_of(v, first, VECTOR), "");
        if (shape_of(v->shapes, old).kind == UNIFORM_SHAPE)
            define(v, old)[0] =
                LLVMBuildExtractElement(v->builder, values, part_of(v, operand(old, 1), 0), "");
        else
            define(v, old)[VECTOR] = build_permute(v, values, part_of(v, operand(old, 1), VECTOR));
    }
    return true;
}
