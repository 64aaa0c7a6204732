#include "compiler/frontend/debug_types.h"

#include <llvm-c/DebugInfo.h>

// The C API reads few fields by name. These are operand numbers from DebugInfoMetadata.h.
enum {
    SCOPE = 1,
    NAME = 2,
    BASE_TYPE = 5,
    ELEMENTS = 6,
    TEMPLATE_PARAMETERS = 8, // of types
    SUBPROGRAM_TYPE = 4,
    RETAINED_NODES = 7,
    SIGNATURE = 5,
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    TEMPLATE_PARAMETER_TYPE = 1,
};

// From the DWARF standard.
enum {
    TAG_ARRAY = 0x01,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_TYPEDEF = 0x16,
    TAG_INHERITANCE = 0x1c,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_SUBPROGRAM = 0x2e,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_NAMESPACE = 0x39,
};

enum { DEEPEST_POINTERS = 2 };

static const struct scalar {
    const char *in_cpp, *in_metal;
    int size;
} scalars[] = {
    {"bool", "bool", 1},        {"char", "char", 1},
    {"signed char", "char", 1}, {"unsigned char", "uchar", 1},
    {"short", "short", 2},      {"unsigned short", "ushort", 2},
    {"int", "int", 4},          {"unsigned int", "uint", 4},
    {"long", "long", 8},        {"unsigned long", "ulong", 8},
    {"long long", "long", 8},   {"unsigned long long", "ulong", 8},
    {"_Float16", "half", 2},    {"__bf16", "bfloat", 2},
    {"float", "float", 4},      {"double", "double", 8},
};

// Metadata is handled as values, the only form whose operands the C API gives.
static LLVMValueRef field(LLVMValueRef node, unsigned index)
{
    return node && index < LLVMGetMDNodeNumOperands(node) ? operand(node, index) : NULL;
}

static const char *text_field(LLVMValueRef node, unsigned index)
{
    unsigned length = 0;
    const char *text = field(node, index) ? LLVMGetMDString(field(node, index), &length) : NULL;
    return copy_text(text, length);
}

static unsigned tag_of(LLVMValueRef node)
{
    return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

static LLVMValueRef unqualified(LLVMValueRef type)
{
    for (unsigned tag; (tag = tag_of(type)) == TAG_TYPEDEF || tag == TAG_CONST ||
                       tag == TAG_VOLATILE || tag == TAG_RESTRICT || tag == TAG_ENUMERATION;)
        type = field(type, BASE_TYPE);
    return type;
}

static json_int_t number(const json_t *type, const char *key)
{
    return json_integer_value(json_object_get(type, key));
}

static json_t *describe(LLVMValueRef declared, int pointers);

static json_t *make_type(const char *name, json_int_t size, json_int_t alignment,
                         const char *scalar)
{
    return json_pack("{s:s, s:I, s:I, s:s*}", "name", name, "size", size, "alignment", alignment,
                     "scalar", scalar);
}

static const struct scalar *find_scalar(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (strlen(scalars[i].in_cpp) == length && starts_with(name, scalars[i].in_cpp))
            return &scalars[i];
    return NULL;
}

// These go by a name such as `vec<float, 4>`: one that is only pointed to has nothing else.
static json_t *describe_library_type(const char *name)
{
    const char *argument = strchr(name, '<'),
               *end = argument ? argument + strcspn(argument, ",>") : NULL;
    const struct scalar *s =
        argument ? find_scalar(argument + 1, (size_t)(end - argument - 1)) : NULL;
    if (!s)
        return NULL;
    json_int_t size = s->size, first = *end == ',' ? end[2] - '0' : 1;
    if (starts_with(name, "atomic<"))
        return make_type(format("atomic_%s", s->in_metal), size, size, s->in_metal);
    if (starts_with(name, "packed_vec<"))
        return make_type(format("packed_%s%lld", s->in_metal, first), first * size, size,
                         s->in_metal);
    if (starts_with(name, "vec<"))
        return make_type(format("%s%lld", s->in_metal, first), (first + (first == 3)) * size, size,
                         s->in_metal);
    if (starts_with(name, "matrix<"))
        return make_type(format("%s%lldx%c", s->in_metal, first, end[5]),
                         first * (end[5] == '2' ? 2 : 4) * size, size, s->in_metal);
    return NULL;
}

static json_t *array_of(json_t *element, json_int_t length)
{
    const char *name = json_text(element, "name");
    int base = (int)strcspn(name, "[");
    json_t *result = make_type(format("%.*s[%lld]%s", base, name, length, name + base),
                               length * number(element, "size"), number(element, "alignment"),
                               json_text(element, "scalar"));
    json_object_set_new(result, "length", json_integer(length));
    if (!json_text(element, "scalar") || number(element, "length"))
        json_object_set(result, "element", element);
    json_decref(element);
    return result;
}

// One type stands for all the dimensions of a C array, and `bounds` lists them.
static json_t *describe_array(LLVMValueRef element_type, LLVMValueRef bounds, json_int_t size,
                              int pointers)
{
    json_t *element = describe(element_type, pointers);
    for (unsigned i = bounds ? LLVMGetMDNodeNumOperands(bounds) : 0; i > 1; i--)
        element = array_of(element, LLVMConstIntGetSExtValue(field(field(bounds, i - 1), 0)));
    return array_of(element, number(element, "size") ? size / number(element, "size") : 0);
}

static json_t *make_pointer(const char *name, json_t *pointee, bool is_read_only)
{
    json_t *result = make_type(name, 8, 8, NULL);
    json_object_update_new(result,
                           json_pack("{s:o, s:b}", "pointee", pointee, "read_only", is_read_only));
    return result;
}

// `pointers` counts those that led here. A struct may point to itself, so they end at some depth.
static json_t *describe_pointer(LLVMValueRef pointee, int pointers)
{
    bool is_const = false;
    for (LLVMValueRef type = pointee; type != unqualified(pointee); type = field(type, BASE_TYPE))
        is_const |= tag_of(type) == TAG_CONST;
    json_t *described = describe(pointers < DEEPEST_POINTERS ? pointee : NULL, pointers + 1);
    return make_pointer(format("%s *", json_text(described, "name")), described, is_const);
}

// attributes.c turns [[id(n)]] into a method that takes a pointer to n + 1 bytes.
static json_t *explicit_id(LLVMValueRef elements, const char *member)
{
    for (unsigned i = 0; field(elements, i); i++) {
        LLVMValueRef method = field(elements, i);
        if (tag_of(method) != TAG_SUBPROGRAM ||
            !equal(text_field(method, NAME), format("__wz_id_%s", member)))
            continue;
        LLVMValueRef array =
            field(field(field(field(method, SUBPROGRAM_TYPE), SIGNATURE), 2), BASE_TYPE);
        return json_integer((json_int_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(array)) / 8 -
                            1);
    }
    return NULL;
}

static void add_members(json_t *result, LLVMValueRef type, json_int_t base_offset, int pointers)
{
    LLVMValueRef elements = field(type, ELEMENTS);
    for (unsigned i = 0; field(elements, i); i++) {
        LLVMValueRef member = field(elements, i);
        if (tag_of(member) != TAG_MEMBER && tag_of(member) != TAG_INHERITANCE)
            continue;
        LLVMMetadataRef node = LLVMValueAsMetadata(member);
        json_int_t offset = base_offset + (json_int_t)LLVMDITypeGetOffsetInBits(node) / 8;
        if (!*text_field(member, NAME)) {
            add_members(result, unqualified(field(member, BASE_TYPE)), offset, pointers);
            continue;
        }
        json_t *described = describe(field(member, BASE_TYPE), pointers);
        // A packed struct's members may lie anywhere.
        json_int_t alignment = number(described, "alignment");
        if (alignment > number(result, "alignment") && offset % alignment == 0 &&
            number(result, "size") % alignment == 0)
            json_object_set_new(result, "alignment", json_integer(alignment));
        json_array_append_new(json_object_get(result, "members"),
                              json_pack("{s:s, s:I, s:o, s:o*}", "name", text_field(member, NAME),
                                        "offset", offset, "type", described, "id",
                                        explicit_id(elements, text_field(member, NAME))));
    }
}

// The alignment is that of the widest scalar, which is all that an access needs.
static json_t *describe(LLVMValueRef declared, int pointers)
{
    LLVMValueRef type = unqualified(declared);
    if (!type)
        return make_type("void", 0, 1, NULL);
    const char *name = text_field(type, NAME);
    json_int_t size = (json_int_t)LLVMDITypeGetSizeInBits(LLVMValueAsMetadata(type)) / 8;
    const struct scalar *s = tag_of(type) == TAG_BASE ? find_scalar(name, strlen(name)) : NULL;
    // Plain char often stands for raw bytes, and int8_t never does.
    if (s)
        return make_type(equal(name, "signed char") ? "int8_t" : s->in_metal, size, size,
                         s->in_metal);
    if (tag_of(type) == TAG_POINTER || tag_of(type) == TAG_REFERENCE)
        return describe_pointer(field(type, BASE_TYPE), pointers);
    if (tag_of(type) == TAG_ARRAY)
        return describe_array(field(type, BASE_TYPE), field(type, ELEMENTS), size, pointers);
    if (starts_with(name, FUNCTION_TABLE "<"))
        return make_pointer(FUNCTION_TABLE, make_type(FUNCTION_TABLE, 4, 4, NULL), true);
    LLVMValueRef scope = field(type, SCOPE), parameter = field(field(type, TEMPLATE_PARAMETERS), 0);
    if (tag_of(scope) == TAG_NAMESPACE && equal(text_field(scope, NAME), "metal")) {
        json_t *known =
            starts_with(name, "array<") && parameter
                ? describe_array(field(parameter, TEMPLATE_PARAMETER_TYPE), NULL, size, pointers)
                : describe_library_type(name);
        if (known)
            return known;
    }

    while (!*name && declared != type) {
        name = text_field(declared, NAME);
        declared = field(declared, BASE_TYPE);
    }
    json_t *result = make_type(*name ? name : "struct", size, 1, NULL);
    json_object_set_new(result, "members", json_array());
    add_members(result, type, 0, pointers);
    return result;
}

static LLVMValueRef subprogram_of(const unit *u, LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    return subprogram ? LLVMMetadataAsValue(u->context, subprogram) : NULL;
}

static LLVMValueRef variable_of(const unit *u, LLVMValueRef global)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef variable = NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            variable =
                LLVMMetadataAsValue(u->context, LLVMDIGlobalVariableExpressionGetVariable(node));
    }
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}

const char *function_name(const unit *u, LLVMValueRef function)
{
    LLVMValueRef node = subprogram_of(u, function);
    const char *name = text_field(node, NAME);
    while (tag_of(node = field(node, SCOPE)) == TAG_NAMESPACE)
        name = format("%s::%s", text_field(node, NAME), name);
    return name;
}

const char *variable_name(const unit *u, LLVMValueRef global)
{
    return text_field(variable_of(u, global), VARIABLE_NAME);
}

json_t *variable_type(const unit *u, LLVMValueRef global)
{
    return describe(field(variable_of(u, global), VARIABLE_TYPE), 0);
}

// A function's retained variables start with its parameters, in order.
const char *parameter_name(const unit *u, LLVMValueRef function, unsigned index)
{
    const char *name =
        text_field(field(field(subprogram_of(u, function), RETAINED_NODES), index), VARIABLE_NAME);
    return *name ? name : format("_%u", index);
}

json_t *parameter_type(const unit *u, LLVMValueRef function, unsigned index, indirection *how)
{
    LLVMValueRef signature = field(field(subprogram_of(u, function), SUBPROGRAM_TYPE), SIGNATURE);
    LLVMValueRef declared = field(signature, index + 1), type = unqualified(declared);
    *how = tag_of(type) == TAG_POINTER     ? BY_POINTER
           : tag_of(type) == TAG_REFERENCE ? BY_REFERENCE
                                           : BY_VALUE;
    return describe(*how == BY_VALUE ? declared : field(type, BASE_TYPE), 0);
}
