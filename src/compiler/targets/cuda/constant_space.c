// Needs: parameters read from the launch.
// Leaves: no access in the constant address space, which to PTX is a bank of 64 KiB while Metal's
// is any buffer. Such pointers become generic, and LLVM then finds that they are global.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cuda/cuda.h"

static bool is_constant_pointer(LLVMValueRef value)
{
    return has_kind(value, LLVMPointerTypeKind) && space_of(value) == CONSTANT_SPACE;
}

static LLVMValueRef reinterpret(unit *u, LLVMValueRef pointer, LLVMTypeRef type)
{
    return LLVMBuildIntToPtr(u->builder, LLVMBuildPtrToInt(u->builder, pointer, u->i64, ""), type,
                             "");
}

static LLVMValueRef generic_constant(unit *u, LLVMValueRef pointer, map *twins)
{
    if (map_get(twins, pointer))
        return map_get(twins, pointer);
    if (opcode_of(pointer) == LLVMAddrSpaceCast)
        return operand(pointer, 0);
    if (opcode_of(pointer) != LLVMGetElementPtr)
        return LLVMConstIntToPtr(LLVMConstPtrToInt(pointer, u->i64), u->ptr);
    unsigned count;
    gep_step *steps = gep_steps(u, pointer, &count);
    int64_t offset = 0;
    for (unsigned i = 0; i < count; i++)
        offset += steps[i].constant;
    return LLVMConstGEP2(u->i8, generic_constant(u, operand(pointer, 0), twins),
                         VALUES(int64(u, offset)));
}

// The same address as a generic pointer, built beside the original.
static LLVMValueRef generic(unit *u, LLVMValueRef pointer, map *twins)
{
    if (LLVMIsAConstant(pointer))
        return generic_constant(u, pointer, twins);
    LLVMValueRef twin = map_get(twins, pointer);
    unsigned count = (unsigned)LLVMGetNumOperands(pointer);
    if (twin || LLVMIsAAddrSpaceCastInst(pointer))
        return twin ? twin : operand(pointer, 0);
    if (LLVMIsAPHINode(pointer)) {
        build_before(u, pointer);
        map_set(twins, pointer, twin = LLVMBuildPhi(u->builder, u->ptr, ""));
        for (unsigned i = 0; i < count; i++)
            LLVMAddIncoming(twin, (LLVMValueRef[]){generic(u, operand(pointer, i), twins)},
                            (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(pointer, i)}, 1);
        return twin;
    }
    bool derived = LLVMIsAGetElementPtrInst(pointer) || LLVMIsASelectInst(pointer);
    LLVMValueRef *in = NEW(LLVMValueRef, count);
    for (unsigned i = 0; derived && i < count; i++)
        in[i] = is_constant_pointer(operand(pointer, i)) ? generic(u, operand(pointer, i), twins)
                                                         : operand(pointer, i);
    build_before(u, LLVMGetNextInstruction(pointer));
    if (!derived)
        twin = reinterpret(u, pointer, u->ptr);
    else if (LLVMIsASelectInst(pointer))
        twin = LLVMBuildSelect(u->builder, in[0], in[1], in[2], "");
    else
        twin = LLVMBuildGEPWithNoWrapFlags(u->builder, LLVMGetGEPSourceElementType(pointer), in[0],
                                           in + 1, count - 1, "", LLVMGEPGetNoWrapFlags(pointer));
    map_set(twins, pointer, twin);
    return twin;
}

static LLVMValueRef move_to_device(unit *u, LLVMValueRef global)
{
    LLVMValueRef moved = LLVMAddGlobalInAddressSpace(u->module, LLVMGlobalGetValueType(global),
                                                     "table", DEVICE_SPACE);
    LLVMSetInitializer(moved, LLVMGetInitializer(global));
    LLVMSetGlobalConstant(moved, true);
    LLVMSetLinkage(moved, LLVMInternalLinkage);
    LLVMSetAlignment(moved, LLVMGetAlignment(global));
    return LLVMConstAddrSpaceCast(moved, u->ptr);
}

static void rewrite_uses(unit *u, LLVMValueRef instruction, map *twins)
{
    LLVMValueRef pointer = accessed_pointer(instruction);
    if (pointer && is_constant_pointer(pointer)) {
        if (LLVMIsALoadInst(instruction) && !LLVMIsAAllocaInst(root_of(pointer)) &&
            !LLVMGetVolatile(instruction))
            set_empty_metadata(u, instruction, "invariant.load");
        LLVMSetOperand(instruction, LLVMIsAStoreInst(instruction) != NULL,
                       generic(u, pointer, twins));
    } else if (LLVMIsAMemCpyInst(instruction) && (is_constant_pointer(operand(instruction, 0)) ||
                                                  is_constant_pointer(operand(instruction, 1)))) {
        LLVMValueRef ends[2];
        for (unsigned i = 0; i < 2; i++)
            ends[i] = is_constant_pointer(operand(instruction, i))
                          ? generic(u, operand(instruction, i), twins)
                          : operand(instruction, i);
        build_before(u, instruction);
        LLVMBuildMemCpy(u->builder, ends[0], (unsigned)claimed_alignment(instruction, 0), ends[1],
                        (unsigned)claimed_alignment(instruction, 1), operand(instruction, 2));
        replace(instruction, NULL);
    } else if (LLVMIsAAddrSpaceCastInst(instruction) &&
               is_constant_pointer(operand(instruction, 0))) {
        LLVMValueRef twin = generic(u, operand(instruction, 0), twins);
        build_before(u, instruction);
        replace(instruction, LLVMBuildPointerCast(u->builder, twin, LLVMTypeOf(instruction), ""));
    }
}

// Constant expressions that cast a table's address to generic would pass through the bank.
static void rewrite_constant_casts(unit *u, LLVMValueRef pointer, map *twins)
{
    FOR_LIST (LLVMValueRef, user, users_of(pointer)) {
        if (LLVMIsAConstantExpr(user) && opcode_of(user) == LLVMAddrSpaceCast)
            LLVMReplaceAllUsesWith(
                user, LLVMConstPointerCast(generic_constant(u, pointer, twins), LLVMTypeOf(user)));
        else if (LLVMIsAConstantExpr(user) && opcode_of(user) == LLVMGetElementPtr)
            rewrite_constant_casts(u, user, twins);
    }
}

void merge_constant_space(unit *u)
{
    map twins = {0};
    list tables = {0};
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        if (is_constant_pointer(global) && !LLVMIsDeclaration(global)) {
            map_set(&twins, global, move_to_device(u, global));
            list_add(&tables, global);
        }
    }
    FOR_LIST (LLVMValueRef, table, tables)
        rewrite_constant_casts(u, table, &twins);
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        rewrite_uses(u, instruction, &twins);

    // What is left of such pointers is compared or stored, and holds a generic address.
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (LLVMIsAAddrSpaceCastInst(instruction) && is_constant_pointer(instruction)) {
            build_before(u, instruction);
            replace(instruction,
                    reinterpret(
                        u, LLVMBuildPointerCast(u->builder, operand(instruction, 0), u->ptr, ""),
                        LLVMTypeOf(instruction)));
        }
    }
    FOR_LIST (LLVMValueRef, table, tables)
        LLVMReplaceAllUsesWith(table,
                               LLVMConstIntToPtr(LLVMConstPtrToInt(map_get(&twins, table), u->i64),
                                                 LLVMTypeOf(table)));
}
