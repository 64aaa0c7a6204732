#include "compiler/frontend/frontend.h"

#include "compiler/frontend/clang.h"
#include "compiler/frontend/repair.h"

#include <jansson.h>

// The name of the function whose definition this is, if it has the usual form.
static token *defined_name(token *start)
{
    token *end = declaration_end(start);
    token *close = is(end, "}") ? end->partner - 1 : end;
    return is(close, ")") && close->partner[-1].kind == WORD ? close->partner - 1 : NULL;
}

// Most of a large file is other kernels, and clang need not parse them unless they are called.
static void remove_unused_bodies(rewritten *source, bool only_of_templates)
{
    map is_definition = {0};
    json_t *is_used = json_object();
    FOR_LIST (const declared_kernel *, k, source->kernels) {
        token *name = defined_name(k->start);
        if (name) {
            map_set(&is_definition, name, name);
            json_object_set_new(is_used, name->text, json_false());
        }
    }
    for (token *t = source->tokens.first; t < source->tokens.end; t++)
        if (t->kind == WORD && !t->removed && json_object_get(is_used, t->text) &&
            !map_get(&is_definition, t) && !(is(t - 1, "(") && is(t - 2, "decltype")))
            json_object_set_new(is_used, t->text, json_true());
    FOR_LIST (const declared_kernel *, k, source->kernels) {
        token *name = defined_name(k->start);
        if (name && (!only_of_templates || is(k->start, "template")) &&
            json_is_false(json_object_get(is_used, name->text))) {
            token *body = name[1].partner + 1;
            body->replacement = ";";
            remove_tokens(body + 1, body->partner);
        }
    }
    json_decref(is_used);
}

void keep_plain_kernels(rewritten *source)
{
    FOR_LIST (instantiation *, each, source->instantiations)
        remove_tokens(each->first, each->last);
    remove_unused_bodies(source, true);
}

void keep_instantiation(rewritten *source, const char *name)
{
    FOR_LIST (instantiation *, each, source->instantiations)
        if (!equal(each->name, name))
            remove_tokens(each->first, each->last);
    remove_unused_bodies(source, false);
    // clang emits no internal function that nothing calls.
    FOR_LIST (const declared_kernel *, k, source->kernels) {
        bool in_list = k->qualifier->within && is(k->qualifier->within, "[");
        if (!is(k->start, "template"))
            k->qualifier->replacement =
                in_list ? "internal_linkage" : "__attribute__((internal_linkage))";
    }
}

static clang_process waiting;

void expect_compile(void)
{
    if (waiting.pid)
        return;
    list arguments = {0};
    // Debug information is where reflection finds names and types. Diagnostics give places in the
    // printed text, from which the tokens lead back to the user's.
    ADD_ARGUMENTS(&arguments, "-include-pch", resource_path("metal_stdlib.pch"),
                  "-fno-validate-pch", "-debug-info-kind=standalone", "-dwarf-version=5",
                  "-fdebug-compilation-dir=/", "-fno-diagnostics-use-presumed-location",
                  "-fdiagnostics-print-source-range-info", "-fno-elide-type",
                  "-ftemplate-backtrace-limit=0", "-ferror-limit", "0", "-disable-free",
                  "-emit-llvm-bc", "-o", "-", "-x", "c++", "-");
    waiting = start_clang(&arguments);
}

bytes compile_to_bitcode(rewritten *source)
{
    for (;;) {
        expect_compile();
        print_tokens(&source->tokens, prologue(source));
        clang_result result = finish_clang(waiting, source->tokens.printed);
        waiting.pid = 0;
        if (result.succeeded)
            return result.output;
        list diagnostics = parse_diagnostics(&source->tokens, result.diagnostics);
        if (!repair(&diagnostics))
            report_diagnostics(&diagnostics);
    }
}
