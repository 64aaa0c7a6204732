#include "compiler/targets/cpu/cpu.h"

#include "compiler/analysis/flow.h"
#include "compiler/targets/targets.h"

size_t reserve_in_frame(unit *u, size_t size)
{
    size_t used = json_size(u->reply, "frame_size");
    size_t offset = align_up(used, size >= 64 ? 64 : size > 8 ? 32 : 8);
    json_object_set_new(u->reply, "frame_size", json_integer((json_int_t)(offset + size)));
    return offset;
}

void lower_for_cpu(unit *u, const char *target)
{
    static const pass passes[] = {
        PASS(expand_copies),
        PASS(split_vectors),
        {"function(scalarizer<variable-insert-extract>,dce)"},
        PASS(widen_reals),
        PASS(place_variables),
        {"function(adce),globaldce," CANONICAL_FLOW},
        PASS(vectorize),
        {"function(mem2reg,sccp,early-cse,instsimplify,adce,simplifycfg)"},
        PASS(split_at_barriers),
        PASS(build_group_loop),
        {"always-inline,function(mem2reg,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
         "simplifycfg,"
         "loop-mssa(licm<allowspeculation>),gvn,jump-threading,dse,instcombine<no-verify-fixpoint>,"
         "adce,"
         "simplifycfg,sink),globaldce"},
        PASS(widen_intrinsics),
        PASS(link_image),
    };
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    char *processor = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    bool host = equal(target, "host");
    unit_choose_target(u, "x86_64-unknown-linux-gnu", host ? processor : "x86-64-v3",
                       host ? features : "");
    LLVMDisposeMessage(processor);
    LLVMDisposeMessage(features);
    reserve_in_frame(u, sizeof(uint32_t));
    run_passes(u, passes, COUNT_OF(passes));
}
