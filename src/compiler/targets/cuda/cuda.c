#include "compiler/targets/cuda/cuda.h"

#include "compiler/targets/targets.h"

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
