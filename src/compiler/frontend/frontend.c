#include "compiler/frontend/frontend.h"

#include "compiler/frontend/clang.h"
#include "compiler/frontend/repair.h"

void keep_plain_kernels(rewritten *source)
{
    FOR_LIST (instantiation *, each, source->instantiations)
        remove_tokens(each->first, each->last);
}

void keep_instantiation(rewritten *source, const char *name)
{
    FOR_LIST (instantiation *, each, source->instantiations)
        if (!equal(each->name, name))
            remove_tokens(each->first, each->last);
    // clang emits no internal function that nothing calls.
    FOR_LIST (token *, qualifier, source->plain_kernels) {
        bool in_list = qualifier->within && is(qualifier->within, "[");
        qualifier->replacement = in_list ? "internal_linkage" : "__attribute__((internal_linkage))";
    }
}

bytes compile_to_bitcode(rewritten *source)
{
    list arguments = {0};
    // Debug information is where reflection finds names and types. Diagnostics give places in the
    // printed text, from which the tokens lead back to the user's.
    ADD_ARGUMENTS(&arguments, "-include-pch", resource_path("metal_stdlib.pch"),
                  "-fno-validate-pch", "-debug-info-kind=standalone", "-dwarf-version=5",
                  "-fdebug-compilation-dir=/", "-fno-diagnostics-use-presumed-location",
                  "-fdiagnostics-print-source-range-info", "-fno-elide-type",
                  "-ftemplate-backtrace-limit=0", "-ferror-limit", "0", "-disable-free",
                  "-emit-llvm-bc", "-o", "-", "-x", "c++", "-");
    for (;;) {
        print_tokens(&source->tokens, prologue(source));
        clang_result result = run_clang(&arguments, source->tokens.printed);
        if (result.succeeded)
            return result.output;
        list diagnostics = parse_diagnostics(&source->tokens, result.diagnostics);
        if (!repair(&diagnostics))
            report_diagnostics(&diagnostics);
    }
}
