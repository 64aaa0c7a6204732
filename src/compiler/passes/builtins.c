#include "compiler/passes/builtins.h"

#include "base/abi.h"
#include "compiler/ir/primitives.h"

typedef enum derivation { ON_AXIS, INDEX_IN_TEAM, TEAM_INDEX, TEAM_COUNT, TEAM_WIDTH } derivation;

// A team is a run of `width` threads of a group, in the order of their index.
static const struct builtin {
    const char *name;
    derivation derivation;
    position position;
    unsigned width;
} builtins[] = {
    {"thread_position_in_grid", ON_AXIS, THREAD_IN_GRID},
    {"thread_position_in_threadgroup", ON_AXIS, THREAD_IN_GROUP},
    {"threadgroup_position_in_grid", ON_AXIS, GROUP_IN_GRID},
    {"threads_per_threadgroup", ON_AXIS, GROUP_SIZE},
    {"threads_per_grid", ON_AXIS, GRID_THREADS},
    {"grid_size", ON_AXIS, GRID_THREADS},
    {"threadgroups_per_grid", ON_AXIS, GRID_GROUPS},
    {"dispatch_threads_per_threadgroup", ON_AXIS, GRID_GROUP_SIZE},
    {"thread_index_in_threadgroup", TEAM_INDEX, .width = 1},
    {"thread_index_in_simdgroup", INDEX_IN_TEAM, .width = SIMD_WIDTH},
    {"thread_index_in_quadgroup", INDEX_IN_TEAM, .width = 4},
    {"simdgroup_index_in_threadgroup", TEAM_INDEX, .width = SIMD_WIDTH},
    {"quadgroup_index_in_threadgroup", TEAM_INDEX, .width = 4},
    {"simdgroups_per_threadgroup", TEAM_COUNT, GROUP_SIZE, SIMD_WIDTH},
    {"quadgroups_per_threadgroup", TEAM_COUNT, GROUP_SIZE, 4},
    {"dispatch_simdgroups_per_threadgroup", TEAM_COUNT, GRID_GROUP_SIZE, SIMD_WIDTH},
    {"dispatch_quadgroups_per_threadgroup", TEAM_COUNT, GRID_GROUP_SIZE, 4},
    {"threads_per_simdgroup", TEAM_WIDTH, .width = SIMD_WIDTH},
    {"thread_execution_width", TEAM_WIDTH, .width = SIMD_WIDTH},
};

static const struct builtin *find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (equal(builtins[i].name, name))
            return &builtins[i];
    return NULL;
}

unsigned builtin_axes(const char *name)
{
    const struct builtin *builtin = find(name);
    return !builtin ? 0 : builtin->derivation == ON_AXIS ? 3 : 1;
}

const char *builtin_type_problem(const char *name, const json_t *type)
{
    static const char *const allowed[] = {"uint", "ushort", "int", "short"};
    const char *type_name = json_text(type, "name");
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        const char *count =
            starts_with(type_name, allowed[i]) ? type_name + strlen(allowed[i]) : "?";
        if (!*count || (builtin_axes(name) == 3 && (equal(count, "2") || equal(count, "3"))))
            return NULL;
    }
    return format("is %s, but [[%s]] needs uint or ushort%s", type_name, name,
                  builtin_axes(name) == 3 ? ", or a vector of two or three" : "");
}

static LLVMValueRef build_pure(unit *u, const char *primitive, LLVMValueRef *arguments,
                               unsigned count)
{
    LLVMValueRef call = build_call(u, primitive, u->i32, arguments, count);
    LLVMValueRef callee = LLVMGetCalledValue(call);
    remove_attribute(callee, LLVMAttributeFunctionIndex, "convergent");
    add_attribute(u, callee, LLVMAttributeFunctionIndex, "memory", 0);
    add_attribute(u, callee, LLVMAttributeFunctionIndex, "nounwind", 0);
    add_attribute(u, callee, LLVMAttributeFunctionIndex, "willreturn", 0);
    return call;
}

static LLVMValueRef build_position(unit *u, position which, unsigned axis)
{
    return build_pure(u, POSITION, VALUES(int32(u, which), int32(u, axis)));
}

LLVMValueRef build_builtin(unit *u, const char *name, unsigned axis)
{
    const struct builtin *builtin = find(name);
    LLVMBuilderRef b = u->builder;
    LLVMValueRef width = int32(u, builtin->width), value;
    switch (builtin->derivation) {
    case ON_AXIS:
        return build_position(u, builtin->position, axis);
    case INDEX_IN_TEAM:
        value = build_pure(u, LANE, NULL, 0);
        return builtin->width == SIMD_WIDTH ? value : LLVMBuildURem(b, value, width, "");
    case TEAM_INDEX:
        value = build_pure(u, SIMD_INDEX, NULL, 0);
        if (builtin->width == SIMD_WIDTH)
            return value;
        value = LLVMBuildMul(b, value, int32(u, SIMD_WIDTH), "");
        return LLVMBuildUDiv(b, LLVMBuildAdd(b, value, build_pure(u, LANE, NULL, 0), ""), width,
                             "");
    case TEAM_COUNT:
        value = int32(u, 1);
        for (unsigned i = 0; i < 3; i++)
            value = LLVMBuildMul(b, value, build_position(u, builtin->position, i), "");
        return LLVMBuildUDiv(b, LLVMBuildAdd(b, value, int32(u, builtin->width - 1), ""), width,
                             "");
    case TEAM_WIDTH:
        break;
    }
    return width;
}
