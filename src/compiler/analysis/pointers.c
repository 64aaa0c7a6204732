#include "compiler/analysis/pointers.h"

LLVMValueRef accessed_pointer(LLVMValueRef instruction)
{
    switch (opcode_of(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return operand(instruction, 0);
    case LLVMStore:
        return operand(instruction, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef accessed_type(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return LLVMTypeOf(instruction);
    return LLVMTypeOf(operand(instruction, LLVMIsAStoreInst(instruction) ? 0 : 1));
}

bool is_atomic(LLVMValueRef access)
{
    return LLVMIsAtomic(access);
}

size_t claimed_alignment(LLVMValueRef call, unsigned argument)
{
    LLVMAttributeRef claim = LLVMGetCallSiteEnumAttribute(
        call, argument + 1, LLVMGetEnumAttributeKindForName("align", 5));
    return claim ? LLVMGetEnumAttributeValue(claim) : 1;
}

static bool find_root(LLVMValueRef pointer, map *seen, LLVMValueRef *root)
{
    while (opcode_of(pointer) == LLVMGetElementPtr || opcode_of(pointer) == LLVMAddrSpaceCast)
        pointer = operand(pointer, 0);
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        if (map_get(seen, pointer))
            return true;
        map_set(seen, pointer, pointer);
        for (unsigned i = LLVMIsASelectInst(pointer) != NULL;
             i < (unsigned)LLVMGetNumOperands(pointer); i++)
            if (!find_root(operand(pointer, i), seen, root))
                return false;
        return true;
    }
    if (LLVMIsUndef(pointer) || LLVMIsNull(pointer))
        return true;
    if (*root && *root != pointer)
        return false;
    *root = pointer;
    return LLVMIsAArgument(pointer) || LLVMIsAGlobalVariable(pointer) || LLVMIsAAllocaInst(pointer);
}

LLVMValueRef root_of(LLVMValueRef pointer)
{
    map seen = {0};
    LLVMValueRef root = NULL;
    return find_root(pointer, &seen, &root) ? root : NULL;
}

static void note_use(pointer_uses *uses, LLVMValueRef pointer, LLVMValueRef user)
{
    bool is_target = operand(user, 0) == pointer;
    if (LLVMIsAMemIntrinsic(user)) {
        uses->written |= is_target;
        uses->read |= operand(user, 1) == pointer;
    } else if (LLVMIsAStoreInst(user) ? !is_target : accessed_pointer(user) == pointer) {
        uses->written |= !LLVMIsALoadInst(user);
        uses->read |= !LLVMIsAStoreInst(user);
    } else {
        uses->escapes = uses->read = uses->written = true;
        return;
    }
    list_add(&uses->accesses, user);
}

pointer_uses uses_of_pointer(LLVMValueRef root)
{
    pointer_uses uses = {0};
    map seen = {0};
    list derived = {0};
    list_add(&derived, root);
    FOR_GROWING_LIST (LLVMValueRef, pointer, derived) {
        FOR_LIST (LLVMValueRef, user, users_of(pointer)) {
            LLVMOpcode opcode = opcode_of(user);
            bool merges = opcode == LLVMPHI || opcode == LLVMSelect;
            uses.merged |= merges;
            uses.compared |= opcode == LLVMICmp;
            if (merges || opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast) {
                if (!map_get(&seen, user))
                    list_add(&derived, user);
                map_set(&seen, user, user);
            } else if (opcode != LLVMICmp) {
                note_use(&uses, pointer, user);
            }
        }
    }
    return uses;
}

gep_step *gep_steps(const unit *u, LLVMValueRef gep, unsigned *count)
{
    *count = (unsigned)LLVMGetNumOperands(gep) - 1;
    gep_step *steps = NEW(gep_step, *count);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 0; i < *count; i++) {
        LLVMValueRef index = operand(gep, i + 1);
        if (i > 0 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            steps[i].constant =
                (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(u->module), type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = i > 0 ? LLVMGetElementType(type) : type;
        uint64_t scale = size_of(u, type);
        if (LLVMIsAConstantInt(index))
            steps[i].constant = (int64_t)((uint64_t)LLVMConstIntGetSExtValue(index) * scale);
        else
            steps[i] = (gep_step){index, (int64_t)scale, 0};
    }
    return steps;
}
