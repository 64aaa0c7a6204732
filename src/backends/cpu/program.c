// Maps an image that the compiler has linked (compiler/targets/cpu/image.c).
#include "backends/cpu/cpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool add_to_word(const cpu_program *program, const json_t *offset, uintptr_t addend)
{
    size_t at = (size_t)json_integer_value(offset);
    uintptr_t word;
    if (at > program->image_size || program->image_size - at < sizeof word)
        return false;
    memcpy(&word, (char *)program->image + at, sizeof word);
    word += addend;
    memcpy((char *)program->image + at, &word, sizeof word);
    return true;
}

static wz_status relocate(cpu_program *program, const json_t *facts)
{
    const json_t *fixups = json_object_get(facts, "fixups"),
                 *imports = json_object_get(facts, "imports");
    bool fits = json_size(facts, "entry") < program->image_size;
    for (size_t i = 0; i < json_array_size(fixups); i++)
        fits &= add_to_word(program, json_array_get(fixups, i), (uintptr_t)program->image);
#define IMPORT(function)                                                                           \
    fits &= !json_object_get(imports, #function) ||                                                \
            add_to_word(program, json_object_get(imports, #function), (uintptr_t)(function));
    CPU_IMPORTS(IMPORT)
    if (!fits)
        return fail(WZ_ERROR_COMPILE, "its code is malformed");
    if (mprotect(program->image, program->image_size, PROT_READ | PROT_EXEC))
        return fail(WZ_ERROR_DEVICE, "the system does not let its code run: %s", strerror(errno));
    program->entry = (cpu_kernel *)((char *)program->image + json_size(facts, "entry"));
    return WZ_OK;
}

wz_status cpu_load(void *device, const json_t *facts, bytes code, void **result)
{
    cpu_program *program = malloc(sizeof *program);
    void *image =
        program ? mmap(NULL, code.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                : MAP_FAILED;
    if (image == MAP_FAILED) {
        free(program);
        return out_of_memory();
    }
    *program = (cpu_program){
        .image = memcpy(image, code.data, code.size),
        .image_size = code.size,
        .threadgroup_size = json_size(facts, "threadgroup_size"),
        .frame_size = json_size(facts, "frame_size"),
        .has_barriers = json_flag(facts, "has_barriers"),
        .knows_groups = json_flag(facts, "knows_groups"),
        .pool_size = pool_size(device),
    };
    wz_status status = relocate(program, facts);
    if (status)
        cpu_unload(device, program);
    else
        *result = program;
    return status;
}

void cpu_unload(void *device, void *program)
{
    munmap(((cpu_program *)program)->image, ((cpu_program *)program)->image_size);
    free(program);
}
