#include "compiler/frontend/reflect.h"

#include "base/abi.h"
#include "compiler/frontend/debug_types.h"
#include "compiler/passes/builtins.h"

static json_int_t number_of(const annotation *a, LLVMValueRef where)
{
    if (!LLVMIsAConstantInt(a->argument))
        refuse_at(where, format("[[%s]] needs an integer", a->name));
    return LLVMConstIntGetSExtValue(a->argument);
}

list find_kernels(const unit *u)
{
    list kernels = {0}, annotations = global_annotations(u);
    FOR_LIST (const annotation *, a, annotations) {
        // A template that another kernel merely calls is no kernel of its own.
        bool is_function = equal(a->name, "visible");
        if ((!is_function && !equal(a->name, "kernel")) ||
            find_annotation(&annotations, a->target, a->name) != a || !LLVMIsAFunction(a->target) ||
            LLVMIsDeclaration(a->target) || LLVMGetLinkage(a->target) == LLVMLinkOnceODRLinkage)
            continue;
        const annotation *host_name = find_annotation(&annotations, a->target, "host_name");
        const annotation *limit =
            find_annotation(&annotations, a->target, "max_total_threads_per_threadgroup");
        kernel *k = NEW(kernel, 1);
        k->function = a->target;
        k->is_function = is_function;
        k->name = host_name && host_name->argument ? format("%s", string_of(host_name->argument))
                                                   : function_name(u, a->target);
        k->max_threads = limit ? (unsigned)number_of(limit, a->target) : 0;
        list_add(&kernels, k);
    }
    return kernels;
}

json_t *reflect_constants(const unit *u)
{
    json_t *constants = json_array();
    list annotations = global_annotations(u);
    FOR_LIST (const annotation *, a, annotations) {
        if (!equal(a->name, "function_constant"))
            continue;
        json_t *type = variable_type(u, a->target);
        if (!json_object_get(type, "scalar") || strpbrk(json_text(type, "name"), "[x"))
            refuse_at(a->target, "a function constant must be a scalar or a vector");
        json_array_append_new(constants,
                              json_pack("{s:s, s:s, s:I, s:o}", "name", variable_name(u, a->target),
                                        "symbol", name_of(a->target), "index",
                                        number_of(a, a->target), "type", type));
    }
    return constants;
}

static const char *kind_of_pointer(LLVMValueRef argument)
{
    switch (space_of(argument)) {
    case DEVICE_SPACE:
        return "device";
    case CONSTANT_SPACE:
        return "constant";
    case THREADGROUP_SPACE:
        return "threadgroup";
    default:
        return NULL;
    }
}

static json_t *reflect_parameter(const unit *u, const kernel *k, const list *annotations,
                                 unsigned position)
{
    LLVMValueRef argument = LLVMGetParam(k->function, position);
    indirection how;
    const char *name = parameter_name(u, k->function, position), *problem = NULL, *builtin = NULL;
    json_t *type = parameter_type(u, k->function, position, &how);
    // A table of functions is bound like a reference to its buffer.
    bool is_table = how == BY_VALUE && equal(json_text(type, "name"), FUNCTION_TABLE);
    if (is_table) {
        json_t *table = json_incref(json_object_get(type, "pointee"));
        json_decref(type);
        type = table;
        how = BY_REFERENCE;
    }
    const char *kind = is_table          ? "device"
                       : how == BY_VALUE ? "builtin"
                                         : kind_of_pointer(argument);
    json_t *result = json_pack("{s:s, s:s*, s:o}", "name", name, "kind", kind, "type", type);
    if (!kind)
        problem = "must be in the device, constant or threadgroup address space";

    FOR_LIST (const annotation *, a, *annotations) {
        if (a->target != argument || !kind)
            continue;
        if (equal(a->name, "function_constant"))
            json_object_set_new(result, "optional", json_true());
        else if (how == BY_VALUE && builtin_axes(a->name))
            builtin = a->name;
        else if (how != BY_VALUE &&
                 equal(a->name, equal(kind, "threadgroup") ? "threadgroup" : "buffer"))
            json_object_set_new(result, "index", json_integer(number_of(a, k->function)));
        else if (equal(a->name, "texture") || equal(a->name, "sampler"))
            problem = "is a texture or a sampler, which are not supported";
        else
            problem = format("cannot have the attribute [[%s]]", a->name);
    }
    if (how != BY_VALUE)
        json_object_set_new(result, "reference", json_boolean(how == BY_REFERENCE));
    else if (builtin)
        json_object_set_new(result, "builtin", json_string(builtin));
    if (!problem && how == BY_VALUE)
        problem = builtin ? builtin_type_problem(builtin, type)
                          : "needs an attribute such as [[thread_position_in_grid]], or must be a "
                            "pointer or a "
                            "reference, as in `constant float &`";
    if (problem)
        refuse_at(k->function, format("%s: parameter \"%s\" %s", k->name, name, problem));
    return result;
}

// A parameter without an index takes the lowest that no other has. Optional ones may share one.
static void assign_indices(const kernel *k, json_t *parameters, bool threadgroup)
{
    const json_t *holders[MAX_BINDINGS] = {0};
    for (int with_index = 1; with_index >= 0; with_index--) {
        size_t i;
        json_t *parameter;
        json_array_foreach (parameters, i, parameter) {
            const char *kind = json_text(parameter, "kind");
            const char *name = json_text(parameter, "name");
            const json_t *given = json_object_get(parameter, "index");
            if (equal(kind, "builtin") || equal(kind, "threadgroup") != threadgroup ||
                (given != NULL) != with_index)
                continue;
            json_int_t index = json_integer_value(given);
            while (!given && index < MAX_BINDINGS && holders[index])
                index++;
            if (index < 0 || index >= MAX_BINDINGS)
                refuse_at(
                    k->function,
                    format("%s: parameter \"%s\" has index %lld, but indices run from 0 to %d",
                           k->name, name, index, MAX_BINDINGS - 1));
            if (holders[index] && !(json_object_get(holders[index], "optional") &&
                                    json_object_get(parameter, "optional")))
                refuse_at(k->function,
                          format("%s: parameters \"%s\" and \"%s\" both have index %lld", k->name,
                                 json_text(holders[index], "name"), name, index));
            holders[index] = parameter;
            json_object_set_new(parameter, "index", json_integer(index));
        }
    }
}

json_t *reflect_kernel(const unit *u, const kernel *k)
{
    if (LLVMGetReturnType(LLVMGlobalGetValueType(k->function)) != u->none)
        refuse_at(k->function, format("%s: a kernel must return void", k->name));
    list annotations = parameter_annotations(k->function);
    json_t *parameters = json_array();
    for (unsigned i = 0; i < LLVMCountParams(k->function); i++)
        json_array_append_new(parameters, reflect_parameter(u, k, &annotations, i));
    assign_indices(k, parameters, false);
    assign_indices(k, parameters, true);
    return json_pack("{s:s, s:i, s:o}", "name", k->name, "max_threads", k->max_threads,
                     "parameters", parameters);
}
