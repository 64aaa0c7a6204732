// The vectoriser's loads, stores and atomics. By the shape of its address, an access is one scalar
// access, one for each row, a block of memory for each row, or a gather. Inactive lanes touch
// nothing.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cpu/vectorizer.h"

enum { MOST_COMPONENTS = 32, WIDEST_PERIOD = 16, WIDEST_GAPPED_PERIOD = 4 };

typedef struct access {
    LLVMValueRef old, pointer;
    bool stores;
    LLVMTypeRef element;
    size_t element_size;
    unsigned count;  // of components in each lane's value
    unsigned period; // elements from one lane to the next, if its rows are blocks; else zero
    LLVMValueRef components[MOST_COMPONENTS];
} access;

static LLVMValueRef old_component(LLVMValueRef value, unsigned index)
{
    if (!has_kind(value, LLVMVectorTypeKind))
        return value;
    while (LLVMIsAInsertElementInst(value) && LLVMConstIntGetZExtValue(operand(value, 2)) != index)
        value = operand(value, 0);
    return LLVMIsAInsertElementInst(value) ? operand(value, 1)
                                           : LLVMGetAggregateElement(value, index);
}

static LLVMValueRef build_scalar_access(vectorizer *v, LLVMValueRef old, LLVMValueRef pointer,
                                        LLVMValueRef value)
{
    LLVMValueRef result =
        value ? build_store(v->unit, value, pointer, LLVMGetAlignment(old))
              : build_load(v->unit, lane_type(v, LLVMTypeOf(old)), pointer, LLVMGetAlignment(old));
    LLVMSetVolatile(result, LLVMGetVolatile(old));
    LLVMSetOrdering(result, LLVMGetOrdering(old));
    return result;
}

// ---- One lane at a time

static LLVMValueRef element_address(vectorizer *v, LLVMValueRef array, LLVMTypeRef type,
                                    LLVMValueRef index)
{
    return LLVMBuildGEP2(v->builder, type, array, &index, 1, "");
}

// In memory, a vector of i1 or i24 is packed, so its lanes are widened to be indexed.
static LLVMTypeRef indexable(const vectorizer *v, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind
               ? LLVMIntTypeInContext(v->unit->context, 8 * (unsigned)size_of(v->unit, type))
               : type;
}

static LLVMValueRef resized(vectorizer *v, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value
                                     : LLVMBuildIntCast2(v->builder, value, type, false, "");
}

static void spill(vectorizer *v, LLVMValueRef vector, unsigned temporary)
{
    LLVMTypeRef type =
        LLVMVectorType(indexable(v, element_of(LLVMTypeOf(vector))), length_of(LLVMTypeOf(vector)));
    build_store(v->unit, resized(v, vector, type), v->temporaries[temporary], 64);
}

static LLVMValueRef spilled_lane(vectorizer *v, LLVMTypeRef type, unsigned temporary,
                                 LLVMValueRef lane)
{
    LLVMTypeRef wide = indexable(v, type);
    return resized(
        v, build_load(v->unit, wide, element_address(v, v->temporaries[temporary], wide, lane), 1),
        type);
}

void translate_serially(vectorizer *v, LLVMValueRef old)
{
    unit *u = v->unit;
    unsigned count =
        LLVMIsACallInst(old) ? LLVMGetNumArgOperands(old) : (unsigned)LLVMGetNumOperands(old);
    if (count >= TEMPORARY_COUNT)
        fail("internal error: cannot vectorise %s", LLVMPrintValueToString(old));
    LLVMValueRef in[TEMPORARY_COUNT] = {0}, copy;
    for (unsigned i = 0; i < count; i++) {
        if (shape_of(v->shapes, operand(old, i)).kind == UNIFORM_SHAPE)
            in[i] = part_of(v, operand(old, i), 0);
        else
            spill(v, part_of(v, operand(old, i), VECTOR), i);
    }
    lane_loop loop = begin_lane_loop(v);
    for (unsigned i = 0; i < count; i++)
        in[i] = in[i] ? in[i]
                      : spilled_lane(v, lane_type(v, LLVMTypeOf(operand(old, i))), i, loop.lane);
    if (LLVMIsALoadInst(old) || LLVMIsAStoreInst(old)) {
        copy = build_scalar_access(v, old, in[count - 1], count == 2 ? in[0] : NULL);
    } else {
        LLVMInsertIntoBuilder(v->builder, copy = LLVMInstructionClone(old));
        for (unsigned i = 0; i < count; i++)
            LLVMSetOperand(copy, i, in[i]);
    }

    // The results, of which a struct has two, take the halves of the last temporary.
    bool is_pair = has_kind(old, LLVMStructTypeKind);
    unsigned result_count = !LLVMGetFirstUse(old) ? 0 : is_pair ? 2 : 1;
    LLVMValueRef results[2], arrays[2];
    for (unsigned i = 0; i < result_count; i++) {
        results[i] = is_pair ? LLVMBuildExtractValue(v->builder, copy, i, "") : copy;
        LLVMTypeRef wide = indexable(v, LLVMTypeOf(results[i]));
        arrays[i] =
            build_offset(u, v->temporaries[TEMPORARY_COUNT - 1], int64(u, i * TEMPORARY_SIZE / 2));
        build_store(u, resized(v, results[i], wide), element_address(v, arrays[i], wide, loop.lane),
                    1);
    }
    end_lane_loop(v, loop);
    for (unsigned i = 0; i < result_count; i++) {
        LLVMTypeRef type = LLVMTypeOf(results[i]);
        results[i] = resized(v, build_load(u, vector_type(v, indexable(v, type)), arrays[i], 64),
                             vector_type(v, type));
    }
    if (result_count)
        define_components(v, old, results);
}

// ---- Blocks of memory

// Lays `lanes` lanes from `first` out as they lie in memory, `period` elements apart.
static LLVMValueRef interleave(vectorizer *v, access *a, unsigned first, unsigned lanes,
                               unsigned period)
{
    LLVMValueRef all = concatenate(v, a->components, a->count),
                 *indices = NEW(LLVMValueRef, lanes * period);
    for (unsigned i = 0; i < lanes * period; i++)
        indices[i] = i % period < a->count
                         ? int32(v->unit, i % period * SIMD_WIDTH + first + i / period)
                         : LLVMGetPoison(v->unit->i32);
    return LLVMBuildShuffleVector(v->builder, all, LLVMGetPoison(LLVMTypeOf(all)),
                                  LLVMConstVector(indices, lanes * period), "");
}

static bool has_masked_accesses(const vectorizer *v, const access *a)
{
    return v->has_avx512 || a->element_size >= 4;
}

// Only this kind of block access can follow the mask; the others need every lane active.
static bool is_maskable(const vectorizer *v, const access *a)
{
    return a->period == 1 && has_masked_accesses(v, a);
}

static LLVMValueRef block_mask(vectorizer *v, const access *a, unsigned row)
{
    if (is_maskable(v, a))
        return slice(v, v->mask, v->row_width, row * v->row_width, 1);
    if (a->period == a->count)
        return NULL;
    // A load may take in the gaps between lanes, but not the one after the last.
    unsigned length = v->row_width * a->period;
    LLVMValueRef *bits = NEW(LLVMValueRef, length);
    for (unsigned i = 0; i < length; i++)
        bits[i] = constant_of(v->unit->i1,
                              i % a->period < a->count || (!a->stores && i < length - a->period));
    return LLVMConstVector(bits, length);
}

static void access_blocks(vectorizer *v, access *a, LLVMValueRef *results)
{
    unit *u = v->unit;
    LLVMTypeRef type = LLVMVectorType(a->element, v->row_width * a->period);
    LLVMValueRef blocks[MOST_ROWS];
    for (unsigned row = 0; row < v->row_count; row++) {
        LLVMValueRef address = part_of(v, a->pointer, row), mask = block_mask(v, a, row);
        LLVMValueRef value =
            a->stores ? interleave(v, a, row * v->row_width, v->row_width, a->period) : NULL;
        if (value && mask)
            build_intrinsic(u, "llvm.masked.store", TYPES(type, u->ptr),
                            VALUES(value, address, mask));
        else if (value)
            build_store(u, value, address, 1);
        else if (mask)
            blocks[row] = build_intrinsic(u, "llvm.masked.load", TYPES(type, u->ptr),
                                          VALUES(address, mask, LLVMConstNull(type)));
        else
            blocks[row] = build_load(u, type, address, 1);
    }
    LLVMValueRef all = a->stores ? NULL : concatenate(v, blocks, v->row_count);
    for (unsigned i = 0; all && i < a->count; i++)
        results[i] = slice(v, all, SIMD_WIDTH, i, a->period);
}

// ---- Any addresses

static void access_anywhere(vectorizer *v, access *a, LLVMValueRef *results)
{
    unit *u = v->unit;
    LLVMValueRef addresses = part_of(v, a->pointer, VECTOR);
    if (v->has_avx512 && a->count == 1 && (a->element_size == 4 || a->element_size == 8)) {
        LLVMTypeRef type = LLVMVectorType(a->element, SIMD_WIDTH),
                    *overloads = TYPES(type, LLVMTypeOf(addresses));
        if (a->stores)
            build_intrinsic(u, "llvm.masked.scatter", overloads,
                            VALUES(a->components[0], addresses, v->mask));
        else
            results[0] = build_intrinsic(u, "llvm.masked.gather", overloads,
                                         VALUES(addresses, v->mask, LLVMConstNull(type)));
        return;
    }
    // Each lane's value moves whole, to or from a block. This is also far less code than LLVM
    // makes of a gather that the processor lacks.
    spill(v, addresses, 0);
    if (a->stores)
        spill(v, interleave(v, a, 0, SIMD_WIDTH, a->count), 1);
    lane_loop loop = begin_lane_loop(v);
    LLVMValueRef remote = spilled_lane(v, u->ptr, 0, loop.lane);
    LLVMValueRef local =
        element_address(v, v->temporaries[1], LLVMArrayType2(a->element, a->count), loop.lane);
    LLVMTypeRef whole = LLVMIntTypeInContext(u->context, 8 * (unsigned)a->element_size * a->count);
    if (a->element_size * a->count > 8)
        whole = LLVMVectorType(a->element, a->count);
    build_store(u, build_load(u, whole, a->stores ? local : remote, 1), a->stores ? remote : local,
                1);
    end_lane_loop(v, loop);
    LLVMValueRef all = a->stores ? NULL
                                 : build_load(u, LLVMVectorType(a->element, SIMD_WIDTH * a->count),
                                              v->temporaries[1], 64);
    for (unsigned i = 0; all && i < a->count; i++)
        results[i] = slice(v, all, SIMD_WIDTH, i, a->count);
}

static void access_either_way(vectorizer *v, access *a, LLVMValueRef *results)
{
    LLVMBuilderRef b = v->builder;
    LLVMValueRef fits = part_of(v, a->pointer, VALID), others[MOST_COMPONENTS] = {0};
    if (!is_maskable(v, a))
        fits = LLVMBuildAnd(
            b, LLVMBuildICmp(b, LLVMIntEQ, mask_bits(v, v->mask), int32(v->unit, -1), ""), fits,
            "");
    if (fits == constant_of(v->unit->i1, true)) {
        access_blocks(v, a, results);
        return;
    }
    LLVMBasicBlockRef ways[2] = {new_block(v->unit, v->function, "blocks"),
                                 new_block(v->unit, v->function, "anywhere")};
    LLVMBasicBlockRef after = new_block(v->unit, v->function, "");
    mark_likely(v->unit, LLVMBuildCondBr(b, fits, ways[0], ways[1]));
    for (int i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(b, ways[i]);
        (i ? access_anywhere : access_blocks)(v, a, i ? others : results);
        ways[i] = LLVMGetInsertBlock(b);
        LLVMBuildBr(b, after);
    }
    LLVMPositionBuilderAtEnd(b, after);
    for (unsigned i = 0; !a->stores && i < a->count; i++)
        results[i] = build_phi(v->unit, results[i], ways[0], others[i], ways[1]);
}

// ---- One address for many lanes

// A row may have no active lane, and then no valid address. Constant offsets are added after the
// choice, so that an unrolled loop makes it once.
static LLVMValueRef readable_row_address(vectorizer *v, LLVMValueRef pointer, unsigned row)
{
    LLVMBuilderRef b = v->builder;
    int64_t offset = 0;
    while (LLVMIsAGetElementPtrInst(pointer)) {
        unsigned count;
        gep_step *steps = gep_steps(v->unit, pointer, &count);
        int64_t sum = offset;
        for (unsigned i = 0; i < count && sum >= 0; i++)
            sum = steps[i].index || steps[i].constant > CPU_READABLE_AFTER_GROUP
                      ? -1
                      : sum + steps[i].constant;
        if (sum < 0 || sum > CPU_READABLE_AFTER_GROUP)
            break;
        offset = sum;
        pointer = operand(pointer, 0);
    }
    LLVMValueRef idle = LLVMBuildIsNull(
        b, mask_bits(v, slice(v, v->mask, v->row_width, row * v->row_width, 1)), "");
    LLVMValueRef base = LLVMBuildSelect(b, idle, LLVMGetParam(v->function, STEP_GROUP),
                                        part_of(v, pointer, row), "");
    return build_offset(v->unit, base, int64(v->unit, offset));
}

// Of lanes that store to one address, the last wins.
static void store_once(vectorizer *v, access *a)
{
    unit *u = v->unit;
    LLVMValueRef value = LLVMGetPoison(lane_type(v, accessed_type(a->old)));
    LLVMValueRef leading = build_intrinsic(u, "llvm.ctlz", TYPES(u->i32),
                                           VALUES(mask_bits(v, v->mask), constant_of(u->i1, true)));
    LLVMValueRef last = LLVMBuildXor(v->builder, leading, int32(u, SIMD_WIDTH - 1), "");
    for (unsigned i = 0; i < a->count; i++) {
        LLVMValueRef old = old_component(operand(a->old, 0), i);
        LLVMValueRef component =
            shape_of(v->shapes, old).kind == UNIFORM_SHAPE
                ? part_of(v, old, 0)
                : LLVMBuildExtractElement(v->builder, a->components[i], last, "");
        value = has_kind(value, LLVMVectorTypeKind)
                    ? LLVMBuildInsertElement(v->builder, value, component, int32(u, i), "")
                    : component;
    }
    build_scalar_access(v, a->old, part_of(v, a->pointer, 0), value);
}

static unsigned choose_period(const vectorizer *v, const access *a, shape address)
{
    int64_t size = (int64_t)a->element_size, period = address.stride / size;
    if (address.kind != STRIDED_SHAPE || address.stride % size || period < a->count ||
        period > WIDEST_PERIOD)
        return 0;
    bool fits = period == a->count ||
                (period <= WIDEST_GAPPED_PERIOD * (int64_t)a->count && has_masked_accesses(v, a));
    return fits ? (unsigned)period : 0;
}

void translate_access(vectorizer *v, LLVMValueRef old)
{
    LLVMTypeRef type = lane_type(v, accessed_type(old));
    access a = {old,
                accessed_pointer(old),
                LLVMIsAStoreInst(old) != NULL,
                element_of(type),
                size_of(v->unit, element_of(type)),
                length_of(type)};
    shape address = shape_of(v->shapes, a.pointer), result = shape_of(v->shapes, old);
    if (LLVMIsALoadInst(old) && result.kind != VARYING_SHAPE) {
        LLVMValueRef *parts = define(v, old);
        for (unsigned row = 0; has_part(v, result, row) && row < v->row_count; row++)
            parts[row] = build_scalar_access(v, old,
                                             result.kind == UNIFORM_SHAPE
                                                 ? part_of(v, a.pointer, 0)
                                                 : readable_row_address(v, a.pointer, row),
                                             NULL);
        return;
    }
    if (is_atomic(old) || indexable(v, a.element) != a.element) {
        translate_serially(v, old);
        return;
    }
    LLVMValueRef results[MOST_COMPONENTS] = {0};
    for (unsigned i = 0; a.stores && i < a.count; i++)
        a.components[i] = part_of(v, old_component(operand(old, 0), i), VECTOR);
    a.period = choose_period(v, &a, address);
    if (a.stores && address.kind == UNIFORM_SHAPE)
        store_once(v, &a);
    else
        (a.period ? access_either_way : access_anywhere)(v, &a, results);
    if (!a.stores)
        define_components(v, old, results);
}
