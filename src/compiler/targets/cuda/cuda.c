#include "compiler/targets/cuda/cuda.h"

#include "compiler/targets/targets.h"

// An invariant load becomes ld.global.nc, which ptxas may move ahead of the wait for earlier
// kernels.
static void keep_loads_coherent(unit *u)
{
    unsigned kind =
        LLVMGetMDKindIDInContext(u->context, "invariant.load", strlen("invariant.load"));
    FOR_LIST (LLVMValueRef, instruction, instructions_of(u->entry))
        if (json_flag(u->reply, "starts_early"))
            LLVMSetMetadata(instruction, kind, NULL);
}

void lower_for_cuda(unit *u, const char *target)
{
    static const pass passes[] = {
        PASS(synchronise_warps),
        PASS(read_arguments),
        PASS(merge_constant_space),
        PASS(select_instructions),
        {"function(infer-address-spaces),default<O3>,function(infer-address-spaces,infer-"
         "alignment)"},
        PASS(widen_accesses),
        PASS(keep_loads_coherent),
    };
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // The oldest PTX that has the target, so that old drivers load it.
    unit_choose_target(u, "nvptx64-nvidia-cuda", target,
                       equal(target, "sm_90") ? "+ptx78" : "+ptx70");
    run_passes(u, passes, COUNT_OF(passes));
    u->code = unit_emit(u, LLVMAssemblyFile);
}
