// Needs: an entry that steps one SIMD-group.
// Leaves: a cpu_kernel, which steps each of a group's SIMD-groups in turn, and goes round again
// while any has stopped at a barrier. Without barriers they share one frame.
#include "base/abi.h"
#include "compiler/targets/cpu/cpu.h"

static LLVMValueRef declare_kernel(unit *u)
{
    LLVMTypeRef parameters[] = {u->ptr, u->ptr, u->ptr, u->ptr};
    LLVMValueRef kernel =
        LLVMAddFunction(u->module, KERNEL_SYMBOL,
                        LLVMFunctionType(u->none, parameters, COUNT_OF(parameters), false));
    for (unsigned i = 1; i <= COUNT_OF(parameters); i++)
        add_attribute(u, kernel, i, "noalias", 0);
    add_attribute(u, kernel, 1 + STEP_THREADGROUP, "align", 64);
    add_attribute(u, kernel, 1 + STEP_FRAME, "align", 64);
    add_attribute(u, kernel, 1 + STEP_GROUP, "dereferenceable", sizeof(cpu_group));
    add_attribute(u, kernel, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMAddTargetDependentFunctionAttr(kernel, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(kernel, "probe-stack", "inline-asm");
    return kernel;
}

void build_group_loop(unit *u)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef step = u->entry;
    LLVMSetLinkage(step, LLVMInternalLinkage);
    add_attribute(u, step, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    size_t frame_size = align_up(reserve_in_frame(u, 0), 64);
    bool has_barriers = json_flag(u->reply, "has_barriers");
    json_object_set_new(u->reply, "frame_size", json_integer((json_int_t)frame_size));

    LLVMValueRef kernel = u->entry = declare_kernel(u);
    LLVMBasicBlockRef start = new_block(u, kernel, "start"), round = new_block(u, kernel, "round"),
                      each = new_block(u, kernel, "each"), run = new_block(u, kernel, "run"),
                      next = new_block(u, kernel, "next"), again = new_block(u, kernel, "again"),
                      done = new_block(u, kernel, "done");
    LLVMPositionBuilderAtEnd(b, start);
    LLVMValueRef threads = build_load(u, u->i32,
                                      build_offset(u, LLVMGetParam(kernel, STEP_GROUP),
                                                   int64(u, offsetof(cpu_group, thread_count))),
                                      4);
    LLVMValueRef count = LLVMBuildUDiv(b, LLVMBuildAdd(b, threads, int32(u, SIMD_WIDTH - 1), ""),
                                       int32(u, SIMD_WIDTH), "");
    LLVMBuildBr(b, round);

    LLVMPositionBuilderAtEnd(b, round);
    LLVMValueRef first =
        build_phi(u, constant_of(u->i1, true), start, constant_of(u->i1, !has_barriers), again);
    LLVMBuildBr(b, each);

    LLVMPositionBuilderAtEnd(b, each);
    LLVMValueRef index = build_phi(u, int32(u, 0), round, NULL, NULL),
                 stopped = build_phi(u, int32(u, 0), round, NULL, NULL);
    LLVMValueRef offset = LLVMBuildMul(b, LLVMBuildZExt(b, index, u->i64, ""),
                                       int64(u, has_barriers ? (int64_t)frame_size : 0), "");
    LLVMValueRef frame = build_offset(u, LLVMGetParam(kernel, STEP_FRAME), offset);
    LLVMValueRef state =
        LLVMBuildSelect(b, first, int32(u, 0), build_load(u, u->i32, frame, 4), "");
    LLVMBuildCondBr(b, LLVMBuildOr(b, first, LLVMBuildIsNotNull(b, state, ""), ""), run, next);

    LLVMPositionBuilderAtEnd(b, run);
    state = build_call(u, name_of(step), u->i32,
                       VALUES(LLVMGetParam(kernel, STEP_SLOTS), LLVMGetParam(kernel, STEP_GROUP),
                              LLVMGetParam(kernel, STEP_THREADGROUP), frame, index, state));
    if (has_barriers)
        build_store(u, state, frame, 4);
    LLVMBuildBr(b, next);

    LLVMPositionBuilderAtEnd(b, next);
    LLVMValueRef any_stopped =
        LLVMBuildOr(b, stopped, build_phi(u, state, run, int32(u, 0), each), "");
    LLVMValueRef following = LLVMBuildNUWAdd(b, index, int32(u, 1), "");
    LLVMAddIncoming(index, &following, &next, 1);
    LLVMAddIncoming(stopped, &any_stopped, &next, 1);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, following, count, ""), each, again);

    LLVMPositionBuilderAtEnd(b, again);
    LLVMBuildCondBr(
        b, has_barriers ? LLVMBuildIsNotNull(b, any_stopped, "") : constant_of(u->i1, false), round,
        done);
    LLVMPositionBuilderAtEnd(b, done);
    LLVMBuildRetVoid(b);
}
