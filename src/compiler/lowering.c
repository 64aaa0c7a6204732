#include "compiler/lowering.h"

#include "compiler/analysis/flow.h"
#include "compiler/passes/passes.h"
#include "compiler/targets/targets.h"

#define FOLD "instsimplify,sccp," TIDY ",adce"
#define UNROLL "loop(loop-rotate),loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>"

void extract_kernel(unit *u)
{
    static const pass passes[] = {
        PASS(build_entry),
        PASS(isolate_entry),
        PASS(check_globals),
        PASS(relax_accesses),
        PASS(define_arithmetic),
        {"strip-nonlinetable-debuginfo," INLINE_ALL},
        PASS(prune_recursion),
        PASS(resolve_own_pointers),
        PASS(isolate_entry),
        PASS(localise_globals),
        {"function(sroa)"},
        PASS(split_aggregates),
        {"function(adce," TIDY ",adce),globaldce"},
        PASS(contract_products),
    };
    run_passes(u, passes, COUNT_OF(passes));
}

void lower_pipeline(unit *u)
{
    static const pass passes[] = {
        PASS(define_constants),
        PASS(link_functions),
        PASS(specialise),
        {"function(" FOLD "),globaldce"},
        // Ahead of unrolling, which must see what a maths function costs.
        PASS(link_maths),
        {"function(" UNROLL "," FOLD "),globaldce," CANONICAL_FLOW},
        PASS(check_specialised),
        PASS(order_lanes),
        PASS(describe_pipeline),
    };
    run_passes(u, passes, COUNT_OF(passes));
    const char *target = json_text(u->request, "target");
    if (starts_with(target, "sm_"))
        lower_for_cuda(u, target);
    else if (!equal(target, "null"))
        lower_for_cpu(u, target);
}
