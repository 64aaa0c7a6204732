// Needs: a specialised kernel with its lanes ordered.
// Leaves: in the reply, what the runtime must know to validate, order and launch its dispatches.
// Debug information is dropped, as nothing after this refuses by file and line.
#include "base/abi.h"
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>

enum { LARGEST_PRIVATE_MEMORY = 1 << 18 };

size_t lay_out_threadgroup(const unit *u, map *offsets)
{
    size_t size = 0;
    FOR_LIST (LLVMValueRef, global, globals_of(u)) {
        if (space_of(global) != THREADGROUP_SPACE)
            continue;
        size_t length = size_of(u, LLVMGlobalGetValueType(global));
        size = align_up(size, length >= 64 ? 64 : THREADGROUP_ALIGNMENT);
        if (offsets)
            map_set(offsets, global, int64(u, (int64_t)size));
        size += length;
    }
    return size;
}

static json_t *describe_slots(unit *u)
{
    json_t *slots = json_array();
    for (unsigned i = 0; i < LLVMCountParams(u->entry); i++) {
        LLVMValueRef parameter = LLVMGetParam(u->entry, i);
        pointer_uses uses = uses_of_pointer(parameter);
        // A pointer that is only compared still has to be bound.
        bool read = uses.read || (uses.compared && !uses.written);
        json_array_append_new(slots,
                              json_pack("{s:b, s:b, s:b}", "present", true, "read", read, "written",
                                        uses.written && space_of(parameter) != CONSTANT_SPACE));
    }
    FOR_LIST (LLVMValueRef, call, calls_of(u, PRESENT)) {
        if (!LLVMIsAConstantInt(operand(call, 1)))
            refuse_at(call, "whether a parameter exists must follow from the function constants");
        if (!constant_operand(call, 1))
            json_object_set_new(json_array_get(slots, constant_operand(call, 0)), "present",
                                json_false());
        replace(call, NULL);
    }
    return slots;
}

void describe_pipeline(unit *u)
{
    json_t *slots = describe_slots(u);
    size_t threadgroup_size = lay_out_threadgroup(u, NULL), private_size = 0;
    // Threads that share nothing may be packed into SIMD-groups in any way. If they do not know
    // their groups either, those may be redrawn too.
    bool cooperates = threadgroup_size > 0, knows_groups = false;
    for (unsigned i = 0; i < LLVMCountParams(u->entry); i++)
        cooperates |= space_of(LLVMGetParam(u->entry, i)) == THREADGROUP_SPACE;
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry)) {
        cooperates |= is_collective(instruction) || calls(instruction, LANE) ||
                      calls(instruction, SIMD_INDEX);
        knows_groups |= calls(instruction, POSITION) &&
                        constant_operand(instruction, 0) != THREAD_IN_GRID &&
                        constant_operand(instruction, 0) != GRID_THREADS;
        if (LLVMIsAAllocaInst(instruction))
            private_size += size_of(u, LLVMGetAllocatedType(instruction));
    }
    if (private_size > LARGEST_PRIVATE_MEMORY)
        refuse_at(u->entry, format("each thread has %zu bytes of variables, and the limit is %d",
                                   private_size, LARGEST_PRIVATE_MEMORY));
    json_object_update_new(u->reply,
                           json_pack("{s:o, s:I, s:b, s:b}", "slots", slots, "threadgroup_size",
                                     (json_int_t)threadgroup_size, "cooperates", cooperates,
                                     "knows_groups", cooperates || knows_groups));
    LLVMStripModuleDebugInfo(u->module);
    LLVMSetCurrentDebugLocation2(u->builder, NULL);
}
