// Needs: a specialised kernel.
// Leaves: no memcpy or memset. They become scalar accesses, which can be vectorised across lanes.
#include "compiler/analysis/pointers.h"
#include "compiler/targets/cpu/cpu.h"

enum { LONGEST_UNROLLED = 16 };

// A thread's array is laid out best when every access to it has the size of its elements.
static size_t choose_step(const unit *u, LLVMValueRef call)
{
    size_t size = LLVMIsAConstantInt(operand(call, 2)) ? LLVMConstIntGetZExtValue(operand(call, 2))
                                                       : 1,
           step = 4;
    for (unsigned i = 0; i < (LLVMIsAMemSetInst(call) ? 1u : 2u); i++) {
        LLVMValueRef root = root_of(operand(call, i));
        if (!LLVMIsAAllocaInst(root))
            continue;
        FOR_LIST (LLVMValueRef, access, uses_of_pointer(root).accesses)
            if (accessed_pointer(access))
                step = size_of(u, element_of(accessed_type(access)));
    }
    while (step > 8 || size % step)
        step /= 2;
    return step;
}

static void copy_one(unit *u, LLVMValueRef call, LLVMValueRef offset, size_t step)
{
    LLVMTypeRef type = LLVMIntTypeInContext(u->context, 8 * (unsigned)step);
    size_t alignments[2];
    for (unsigned i = 0; i < 2; i++)
        alignments[i] = claimed_alignment(call, i) < step ? claimed_alignment(call, i) : step;
    LLVMValueRef value =
        LLVMIsAMemSetInst(call)
            ? LLVMBuildMul(u->builder, LLVMBuildZExt(u->builder, operand(call, 1), type, ""),
                           constant_of(type, 0x0101010101010101), "")
            : build_load(u, type, build_offset(u, operand(call, 1), offset), alignments[1]);
    build_store(u, value, build_offset(u, operand(call, 0), offset), alignments[0]);
}

static void expand(unit *u, LLVMValueRef call)
{
    LLVMBuilderRef b = u->builder;
    size_t step = choose_step(u, call);
    build_before(u, call);
    LLVMValueRef size = LLVMBuildZExt(b, operand(call, 2), u->i64, "");
    if (LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) <= LONGEST_UNROLLED * step) {
        for (size_t offset = 0; offset < LLVMConstIntGetZExtValue(size); offset += step)
            copy_one(u, call, int64(u, (int64_t)offset), step);
        return;
    }
    LLVMBasicBlockRef before = split_before(u, call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef loop = new_block(u, u->entry, "copy");
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, size, ""), after, loop);
    LLVMPositionBuilderAtEnd(b, loop);
    LLVMValueRef offset = build_phi(u, int64(u, 0), before, NULL, NULL);
    copy_one(u, call, offset, step);
    LLVMValueRef next = LLVMBuildAdd(b, offset, int64(u, (int64_t)step), "");
    LLVMAddIncoming(offset, &next, &loop, 1);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, size, ""), loop, after);
}

void expand_copies(unit *u)
{
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        if (LLVMIsAMemMoveInst(instruction))
            refuse_at(instruction, "memmove is not supported");
        if (LLVMIsAMemIntrinsic(instruction)) {
            expand(u, instruction);
            replace(instruction, NULL);
        }
    }
}
