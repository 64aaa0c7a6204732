#include "cli/cli.h"

#include <stdio.h>

static const char *const kinds[] = {
    [WZ_PARAMETER_DEVICE] = "device",
    [WZ_PARAMETER_CONSTANT] = "constant",
    [WZ_PARAMETER_THREADGROUP] = "threadgroup",
    [WZ_PARAMETER_BUILTIN] = "builtin",
};

static json_t *type_json(const wz_type *type)
{
    json_t *members = type->member_count ? json_array() : NULL;
    for (size_t i = 0; i < type->member_count; i++) {
        const wz_member *m = type->members[i];
        json_array_append_new(members, json_pack("{s:s, s:I, s:o*, s:o}", "name", m->name, "offset",
                                                 (json_int_t)m->offset, "id",
                                                 m->has_id ? json_integer(m->id) : NULL, "type",
                                                 type_json(m->type)));
    }
    return json_pack("{s:s, s:I, s:I, s:s*, s:o*, s:o*, s:o*}", "name", type->name, "size",
                     (json_int_t)type->size, "alignment", (json_int_t)type->alignment, "scalar",
                     wz_scalar_name(type->scalar), "element",
                     type->element ? type_json(type->element) : NULL, "pointee",
                     type->pointee ? type_json(type->pointee) : NULL, "members", members);
}

static json_t *kernel_json(const wz_kernel_info *kernel)
{
    json_t *parameters = json_array();
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const wz_parameter *p = kernel->parameters[i];
        json_t *described =
            json_pack("{s:s, s:s, s:s*, s:o}", "name", p->name, "kind", kinds[p->kind], "builtin",
                      p->builtin, "type", type_json(p->type));
        if (!p->builtin)
            json_object_update_new(described,
                                   json_pack("{s:i, s:b, s:b}", "index", p->index, "reference",
                                             p->is_reference, "optional", p->is_optional));
        json_array_append_new(parameters, described);
    }
    return json_pack("{s:s, s:o}", "name", kernel->name, "parameters", parameters);
}

static void print_kernel(const wz_kernel_info *kernel)
{
    printf("kernel %s\n", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const wz_parameter *p = kernel->parameters[i];
        if (p->builtin)
            printf("    %s %s [[%s]]\n", p->type->name, p->name, p->builtin);
        else
            printf("    %s %s %c%s [[%s(%u)]]%s\n", kinds[p->kind], p->type->name,
                   p->is_reference ? '&' : '*', p->name,
                   p->kind == WZ_PARAMETER_THREADGROUP ? "threadgroup" : "buffer", p->index,
                   p->is_optional ? " (optional)" : "");
    }
}

void command_list(const options *o)
{
    wz_device *device;
    check(wz_device_open("null", &device));
    wz_library *library = open_library(device, o->operands.items[0], o);
    const char *only = o->operands.items[1];
    if (!only)
        check(wz_library_reflect(library));

    json_t *kernels = json_array(), *functions = json_array(), *constants = json_array();
    json_t *all = json_pack("{s:o, s:o, s:o}", "kernels", kernels, "functions", functions,
                            "constants", constants);
    for (size_t i = 0; i < (only ? 1 : wz_library_kernel_count(library)); i++) {
        const wz_kernel_info *kernel;
        check(
            wz_library_kernel(library, only ? only : wz_library_kernel_name(library, i), &kernel));
        if (o->json)
            json_array_append_new(kernels, kernel_json(kernel));
        else
            print_kernel(kernel);
    }
    for (size_t i = 0; !only && i < wz_library_function_count(library); i++) {
        json_array_append_new(functions, json_string(wz_library_function_name(library, i)));
        if (!o->json)
            printf("visible %s\n", wz_library_function_name(library, i));
    }
    for (size_t i = 0; i < wz_library_constant_count(library); i++) {
        const wz_constant_info *c = wz_library_constant(library, i);
        if (o->json)
            json_array_append_new(constants, json_pack("{s:s, s:i, s:o}", "name", c->name, "index",
                                                       c->index, "type", type_json(c->type)));
        else
            printf("constant %s %s [[function_constant(%u)]]\n", c->type->name, c->name, c->index);
    }
    if (o->json)
        print_json(all);
    else
        json_decref(all);
    wz_library_release(library);
}
