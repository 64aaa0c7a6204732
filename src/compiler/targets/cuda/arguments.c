// Needs: warps synchronised, and a request with "inline_sizes": for each slot, the size of a
// constant reference, zero for a constant pointer, or null.
// Leaves: a CUDA kernel whose one parameter is the launch of base/abi.h. The reply's slots get
// "inline_offset" and "inline_size" where their bytes may be in it, and it gets "slots_offset",
// "launch_size", "dynamic_start" and "starts_early".
#include "base/abi.h"
#include "compiler/ir/calls.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/cuda/cuda.h"
#include "compiler/targets/targets.h"

// Every launch copies all of its bytes, and the driver takes at most 4,096.
enum { LARGEST_INLINE_TOTAL = 3072 };
enum { PARAMETER_SPACE = 101, LARGEST_STATIC_THREADGROUP = 47 << 10 };

static LLVMValueRef dynamic_threadgroup_memory(unit *u)
{
    LLVMValueRef memory = LLVMGetNamedGlobal(u->module, "dynamic_threadgroup");
    if (!memory) {
        memory = LLVMAddGlobalInAddressSpace(u->module, LLVMArrayType2(u->i8, 0),
                                             "dynamic_threadgroup", THREADGROUP_SPACE);
        LLVMSetAlignment(memory, THREADGROUP_ALIGNMENT);
    }
    return memory;
}

// Only dynamic shared memory may pass 48 KiB, so larger static variables go at its start.
static void place_static_threadgroup(unit *u)
{
    map offsets = {0};
    size_t size = align_up(lay_out_threadgroup(u, &offsets), THREADGROUP_ALIGNMENT);
    if (size <= LARGEST_STATIC_THREADGROUP)
        return;
    FOR_LIST (LLVMValueRef, global, globals_of(u))
        if (map_get(&offsets, global))
            LLVMReplaceAllUsesWith(global, LLVMConstGEP2(u->i8, dynamic_threadgroup_memory(u),
                                                         VALUES(map_get(&offsets, global))));
    json_object_set_new(u->reply, "dynamic_start", json_integer((json_int_t)size));
}

static LLVMValueRef declare_kernel(unit *u)
{
    LLVMTypeRef launch = LLVMPointerTypeInContext(u->context, PARAMETER_SPACE);
    LLVMValueRef kernel =
        LLVMAddFunction(u->module, "", LLVMFunctionType(u->none, &launch, 1, false));
    LLVMSetFunctionCallConv(kernel, 71); // ptx_kernel
    add_attribute(u, kernel, 1, "align", 16);
    add_attribute(u, kernel, LLVMAttributeFunctionIndex, "convergent", 0);
    add_attribute(u, kernel, LLVMAttributeFunctionIndex, "nounwind", 0);
    if (requested_variant(u))
        LLVMAddTargetDependentFunctionAttr(kernel, "nvvm.maxntid",
                                           format("%u", requested_variant(u) & ~CUDA_FLAT_BLOCK));
    return kernel;
}

// Returns the launch's size with this parameter's inline bytes.
static size_t read_argument(unit *u, LLVMValueRef launch, unsigned index, size_t size)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef parameter = LLVMGetParam(u->entry, index);
    size_t offset = sizeof(cuda_launch) + 8 * (size_t)index;
    if (space_of(parameter) == THREADGROUP_SPACE) {
        LLVMValueRef start = LLVMBuildAnd(b, launch_field(u, launch, u->i32, offset),
                                          int32(u, INT32_MAX - THREADGROUP_ALIGNMENT + 1), "");
        start = LLVMBuildAdd(b, start, int32(u, (int64_t)json_size(u->reply, "dynamic_start")), "");
        LLVMReplaceAllUsesWith(parameter, build_offset(u, dynamic_threadgroup_memory(u), start));
        return size;
    }
    LLVMValueRef address =
        launch_field(u, launch, LLVMPointerTypeInContext(u->context, DEVICE_SPACE), offset);
    const json_t *declared = json_array_get(json_object_get(u->request, "inline_sizes"), index);
    size_t wanted = (size_t)json_integer_value(declared);
    if (json_is_integer(declared) && size + wanted <= LARGEST_INLINE_TOTAL) {
        LLVMBasicBlockRef block = LLVMGetInsertBlock(b);
        size_t start = align_up(size, 8);
        size_t taken = allow_inline_bytes(u, parameter, wanted,
                                          LLVMBuildPtrToInt(b, address, u->i64, ""), launch, start);
        LLVMPositionBuilderAtEnd(b, block);
        json_object_update_new(json_array_get(json_object_get(u->reply, "slots"), index),
                               json_pack("{s:I, s:I}", "inline_offset", (json_int_t)start,
                                         "inline_size", (json_int_t)taken));
        size = start + taken;
    }
    if (space_of(parameter) == CONSTANT_SPACE)
        address = LLVMBuildAddrSpaceCast(b, LLVMBuildAddrSpaceCast(b, address, u->ptr, ""),
                                         LLVMTypeOf(parameter), "");
    LLVMReplaceAllUsesWith(parameter, address);
    return size;
}

// The kernel may be launched while those that it depends on still run. Every thread waits for them,
// even one that has nothing to do, so that the kernel's end implies theirs.
static void allow_early_start(unit *u, LLVMValueRef kernel, LLVMValueRef launch)
{
    LLVMBuilderRef b = u->builder;
    LLVMBasicBlockRef early = new_block(u, kernel, "early"), ready = new_block(u, kernel, "ready");
    LLVMValueRef flag = launch_field(u, launch, u->i32, offsetof(cuda_launch, starts_early));
    LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, flag, ""), early, ready);
    LLVMPositionBuilderAtEnd(b, early);
    build_call(u, "llvm.nvvm.griddepcontrol.wait", u->none, NULL, 0);
    build_call(u, "llvm.nvvm.griddepcontrol.launch.dependents", u->none, NULL, 0);
    LLVMBuildBr(b, ready);
    LLVMPositionBuilderAtEnd(b, ready);
    json_object_set_new(u->reply, "starts_early", json_true());
}

void read_arguments(unit *u)
{
    place_static_threadgroup(u);
    LLVMValueRef kernel = declare_kernel(u), launch = LLVMGetParam(kernel, 0);
    LLVMPositionBuilderAtEnd(u->builder, new_block(u, kernel, ""));
    if (equal(json_text(u->request, "target"), "sm_90"))
        allow_early_start(u, kernel, launch);
    build_positions(u, kernel, launch);
    LLVMBasicBlockRef last = LLVMGetInsertBlock(u->builder),
                      body = LLVMGetEntryBasicBlock(u->entry);
    json_object_set_new(u->reply, "slots_offset", json_integer(sizeof(cuda_launch)));
    size_t size = sizeof(cuda_launch) + 8 * (size_t)LLVMCountParams(u->entry);
    for (unsigned i = 0; i < LLVMCountParams(u->entry); i++)
        size = read_argument(u, launch, i, size);
    size = align_up(size, 16);
    json_object_set_new(u->reply, "launch_size", json_integer((json_int_t)size));
    mark_as_copy(u, kernel, 0, LLVMArrayType2(u->i8, size));

    move_body(u, kernel);
    LLVMPositionBuilderAtEnd(u->builder, last);
    LLVMBuildBr(u->builder, body);
    // Only allocas in the first block are part of the frame.
    FOR_LIST (LLVMValueRef, instruction, instructions_of(kernel)) {
        if (LLVMIsAAllocaInst(instruction)) {
            LLVMValueRef moved =
                build_alloca(u, kernel,
                             LLVMArrayType2(LLVMGetAllocatedType(instruction),
                                            LLVMConstIntGetZExtValue(operand(instruction, 0))));
            LLVMSetAlignment(moved, LLVMGetAlignment(instruction));
            replace(instruction, moved);
        }
    }
}
