// Turns the compiler's descriptions into the structs of <wootz/reflection.h>.
#include "core/library.h"

static const char *copy_field(wz_library *library, const json_t *object, const char *key)
{
    return library_copy_text(library, json_text(object, key) ? json_text(object, key) : "");
}

static wz_scalar scalar_named(const char *name)
{
    for (wz_scalar type = WZ_BOOL; name && wz_scalar_name(type); type++)
        if (strcmp(name, wz_scalar_name(type)) == 0)
            return type;
    return WZ_NO_SCALAR;
}

static const wz_member *reflect_member(wz_library *library, const json_t *described)
{
    wz_member *member = library_allocate(library, sizeof *member);
    if (!member)
        return NULL;
    *member =
        (wz_member){copy_field(library, described, "name"), json_size(described, "offset"),
                    reflect_type(library, json_object_get(described, "type")),
                    json_object_get(described, "id") != NULL, (uint32_t)json_size(described, "id")};
    return member->name && member->type ? member : NULL;
}

const wz_type *reflect_type(wz_library *library, const json_t *described)
{
    const json_t *list = json_object_get(described, "members"),
                 *element = json_object_get(described, "element"),
                 *pointee = json_object_get(described, "pointee");
    wz_type *type = library_allocate(library, sizeof *type);
    const wz_member **members =
        library_allocate(library, json_array_size(list) * sizeof(wz_member *));
    if (!type || !members)
        return NULL;
    *type = (wz_type){copy_field(library, described, "name"),
                      json_size(described, "size"),
                      json_size(described, "alignment"),
                      scalar_named(json_text(described, "scalar")),
                      element ? reflect_type(library, element) : NULL,
                      json_array_size(list),
                      members,
                      json_size(described, "length"),
                      pointee ? reflect_type(library, pointee) : NULL,
                      json_flag(described, "read_only")};
    for (size_t i = 0; i < type->member_count; i++)
        if (!(members[i] = reflect_member(library, json_array_get(list, i))))
            return NULL;
    return type->name && (!element || type->element) && (!pointee || type->pointee) ? type : NULL;
}

static const wz_parameter *reflect_parameter(wz_library *library, const json_t *described)
{
    static const char *const kinds[] = {
        [WZ_PARAMETER_DEVICE] = "device",
        [WZ_PARAMETER_CONSTANT] = "constant",
        [WZ_PARAMETER_THREADGROUP] = "threadgroup",
    };
    wz_parameter *parameter = library_allocate(library, sizeof *parameter);
    if (!parameter)
        return NULL;
    wz_parameter_kind kind = 0;
    while (kind < COUNT_OF(kinds) && strcmp(kinds[kind], json_text(described, "kind")) != 0)
        kind++;
    *parameter = (wz_parameter){
        copy_field(library, described, "name"),
        kind,
        reflect_type(library, json_object_get(described, "type")),
        (uint32_t)json_size(described, "index"),
        json_flag(described, "reference"),
        json_flag(described, "optional"),
        kind == WZ_PARAMETER_BUILTIN ? copy_field(library, described, "builtin") : NULL};
    return parameter->name && parameter->type &&
                   (kind != WZ_PARAMETER_BUILTIN || parameter->builtin)
               ? parameter
               : NULL;
}

const wz_kernel_info *reflect_kernel(wz_library *library, const json_t *described)
{
    const json_t *list = json_object_get(described, "parameters");
    wz_kernel_info *info = library_allocate(library, sizeof *info);
    const wz_parameter **parameters =
        library_allocate(library, json_array_size(list) * sizeof(wz_parameter *));
    if (!info || !parameters)
        return NULL;
    *info =
        (wz_kernel_info){copy_field(library, described, "name"), json_array_size(list), parameters};
    for (size_t i = 0; i < info->parameter_count; i++)
        if (!(parameters[i] = reflect_parameter(library, json_array_get(list, i))))
            return NULL;
    return info->name ? info : NULL;
}
