// Needs: everything inlined.
// Leaves: no value of struct or array type, bar the result of a call or a compare-and-swap. clang
// returns structs, and so all of Metal's vectors, as such values, and LLVM does not always see
// through nested ones.
#include "compiler/passes/passes.h"

// The position, among its operand's leaves, of the first that an extractvalue or insertvalue names.
static size_t first_leaf(const unit *u, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(operand(instruction, 0));
    size_t position = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
        unsigned index = LLVMGetIndices(instruction)[depth];
        for (unsigned i = 0; i < index; i++)
            position += leaves_of(u, member_type(type, i)).count;
        type = member_type(type, index);
    }
    return position;
}

static void extract_all(unit *u, LLVMValueRef value, list *scalars)
{
    if (!is_aggregate(LLVMTypeOf(value)))
        list_add(scalars, value);
    for (unsigned i = 0; is_aggregate(LLVMTypeOf(value)) && i < member_count(LLVMTypeOf(value));
         i++)
        extract_all(u, LLVMBuildExtractValue(u->builder, value, i, ""), scalars);
}

static LLVMValueRef access_leaf(unit *u, LLVMValueRef access, const leaf *l, LLVMValueRef stored)
{
    size_t alignment = LLVMGetAlignment(access) | l->offset;
    LLVMValueRef address =
        build_offset(u, operand(access, stored != NULL), int64(u, (int64_t)l->offset));
    LLVMValueRef result = stored ? build_store(u, stored, address, alignment & -alignment)
                                 : build_load(u, l->type, address, alignment & -alignment);
    LLVMSetVolatile(result, LLVMGetVolatile(access));
    return result;
}

static const list *scalars_of(unit *u, LLVMValueRef value, map *known);

static void split_phi(unit *u, LLVMValueRef phi, list *scalars, map *known)
{
    build_before(u, phi);
    FOR_LIST (const leaf *, l, leaves_of(u, LLVMTypeOf(phi)))
        list_add(scalars, LLVMBuildPhi(u->builder, l->type, ""));
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, edge);
        FOR_LIST (LLVMValueRef, incoming, *scalars_of(u, operand(phi, edge), known))
            LLVMAddIncoming(scalars->items[incoming_index], &incoming, &from, 1);
    }
}

static const list *scalars_of(unit *u, LLVMValueRef value, map *known)
{
    list *scalars = map_get(known, value);
    if (scalars)
        return scalars;
    map_set(known, value, scalars = NEW(list, 1));
    LLVMOpcode opcode =
        is_aggregate(LLVMTypeOf(value)) || LLVMIsAExtractValueInst(value) ? opcode_of(value) : 0;
    if (opcode == LLVMPHI) {
        split_phi(u, value, scalars, known);
    } else if (opcode == LLVMExtractValue) {
        const list *whole = scalars_of(u, operand(value, 0), known);
        for (size_t i = 0, first = first_leaf(u, value),
                    count = leaves_of(u, LLVMTypeOf(value)).count;
             i < count; i++)
            list_add(scalars, whole->items[first + i]);
    } else if (opcode == LLVMInsertValue) {
        const list *part = scalars_of(u, operand(value, 1), known);
        size_t first = first_leaf(u, value);
        FOR_LIST (LLVMValueRef, old, *scalars_of(u, operand(value, 0), known))
            list_add(scalars,
                     old_index - first < part->count ? part->items[old_index - first] : old);
    } else if (opcode == LLVMSelect) {
        const list *a = scalars_of(u, operand(value, 1), known),
                   *b = scalars_of(u, operand(value, 2), known);
        build_before(u, value);
        for (size_t i = 0; i < a->count; i++)
            list_add(scalars,
                     LLVMBuildSelect(u->builder, operand(value, 0), a->items[i], b->items[i], ""));
    } else if (opcode == LLVMLoad) {
        build_before(u, value);
        FOR_LIST (const leaf *, l, leaves_of(u, LLVMTypeOf(value)))
            list_add(scalars, access_leaf(u, value, l, NULL));
    } else {
        if (opcode)
            build_before(u, LLVMGetNextInstruction(value));
        extract_all(u, value, scalars);
    }
    return scalars;
}

// What this makes unused is left for dead code elimination.
void split_aggregates(unit *u)
{
    map known = {0};
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (LLVMIsAExtractValueInst(instruction) && !is_aggregate(LLVMTypeOf(instruction))) {
            LLVMReplaceAllUsesWith(instruction, scalars_of(u, instruction, &known)->items[0]);
        } else if (LLVMIsAStoreInst(instruction) &&
                   is_aggregate(LLVMTypeOf(operand(instruction, 0)))) {
            const list *scalars = scalars_of(u, operand(instruction, 0), &known);
            build_before(u, instruction);
            FOR_LIST (const leaf *, l, leaves_of(u, LLVMTypeOf(operand(instruction, 0))))
                access_leaf(u, instruction, l, scalars->items[l_index]);
            replace(instruction, NULL);
        }
    }
}
