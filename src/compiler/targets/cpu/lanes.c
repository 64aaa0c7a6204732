// Building blocks for code on vectors of lanes.
#include "compiler/targets/cpu/vectorizer.h"

LLVMValueRef splat(vectorizer *v, LLVMValueRef scalar, unsigned count)
{
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), count));
    return slice(v, LLVMBuildInsertElement(v->builder, none, scalar, int32(v->unit, 0), ""), count,
                 0, 0);
}

// Element i is first + step * (i % period).
LLVMValueRef sequence(LLVMTypeRef element, unsigned count, int64_t first, int64_t step,
                      unsigned period)
{
    LLVMValueRef *values = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = constant_of(element, first + step * (i % period));
    return LLVMConstVector(values, count);
}

LLVMValueRef slice(vectorizer *v, LLVMValueRef vector, unsigned count, unsigned first,
                   unsigned step)
{
    if (count == length_of(LLVMTypeOf(vector)) && step == 1)
        return vector;
    return LLVMBuildShuffleVector(v->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  sequence(v->unit->i32, count, first, step, count), "");
}

// The result is padded to a power of two of the parts.
LLVMValueRef concatenate(vectorizer *v, LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    LLVMValueRef *pairs = NEW(LLVMValueRef, count);
    unsigned length = 2 * length_of(LLVMTypeOf(vectors[0]));
    for (unsigned i = 0; i < count; i += 2)
        pairs[i / 2] = LLVMBuildShuffleVector(v->builder, vectors[i],
                                              i + 1 < count ? vectors[i + 1]
                                                            : LLVMGetPoison(LLVMTypeOf(vectors[i])),
                                              sequence(v->unit->i32, length, 0, 1, length), "");
    return concatenate(v, pairs, (count + 1) / 2);
}

LLVMValueRef mask_bits(vectorizer *v, LLVMValueRef mask)
{
    return LLVMBuildBitCast(
        v->builder, mask, LLVMIntTypeInContext(v->unit->context, length_of(LLVMTypeOf(mask))), "");
}

// A select, as an `and` would pass on poison from inactive lanes.
LLVMValueRef where_active(vectorizer *v, LLVMValueRef condition)
{
    return LLVMBuildSelect(v->builder, v->mask, condition, LLVMConstNull(LLVMTypeOf(condition)),
                           "");
}

lane_loop begin_lane_loop(vectorizer *v)
{
    unit *u = v->unit;
    LLVMValueRef bits = mask_bits(v, v->mask);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(v->builder);
    lane_loop loop = {.start = new_block(u, v->function, "each_lane")};
    LLVMBuildBr(v->builder, loop.start);
    LLVMPositionBuilderAtEnd(v->builder, loop.start);
    loop.remaining = build_phi(u, bits, before, NULL, NULL);
    LLVMValueRef lane = build_intrinsic(u, "llvm.cttz", TYPES(u->i32),
                                        VALUES(loop.remaining, constant_of(u->i1, true)));
    loop.lane = LLVMBuildZExt(v->builder, lane, u->i64, "");
    return loop;
}

void end_lane_loop(vectorizer *v, lane_loop loop)
{
    LLVMBuilderRef b = v->builder;
    LLVMBasicBlockRef last = LLVMGetInsertBlock(b), after = new_block(v->unit, v->function, "");
    LLVMValueRef rest =
        LLVMBuildAnd(b, loop.remaining, LLVMBuildSub(b, loop.remaining, int32(v->unit, 1), ""), "");
    LLVMAddIncoming(loop.remaining, &rest, &last, 1);
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, rest, ""), after, loop.start);
    LLVMPositionBuilderAtEnd(b, after);
}
