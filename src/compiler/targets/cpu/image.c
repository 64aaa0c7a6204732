// Needs: the finished module.
// Leaves: its machine code linked into one image, which the library maps with no linker of its own.
// The reply gets "entry", an offset; "fixups", offsets of words that need the image's address
// added; and "imports", from a function's name to the offset of the word that needs its address.
#include "base/abi.h"
#include "compiler/targets/cpu/cpu.h"

#include <elf.h>

#define NAME_OF(function) #function,
static const char *const importable[] = {CPU_IMPORTS(NAME_OF)};

// An import is reached through `jmp *0(%rip)`, followed by its address.
static const char jump[] = {'\xff', '\x25', 0, 0, 0, 0};
enum { STUB_SIZE = 16 };

typedef struct linker {
    unit *unit;
    const char *object, *names;
    const Elf64_Shdr *sections;
    const Elf64_Sym *symbols;
    size_t *placed; // each section's offset in the image
} linker;

static size_t import(const linker *l, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(importable); i++) {
        if (equal(name, importable[i])) {
            memcpy(l->unit->code.data + i * STUB_SIZE, jump, sizeof jump);
            json_object_set_new(json_object_get(l->unit->reply, "imports"), name,
                                json_integer((json_int_t)(i * STUB_SIZE + sizeof jump)));
            return i * STUB_SIZE;
        }
    }
    fail("this kernel needs %s, which CPU code cannot call", name);
}

static size_t place_of(const linker *l, const Elf64_Sym *symbol)
{
    return symbol->st_shndx == SHN_UNDEF ? import(l, l->names + symbol->st_name)
                                         : l->placed[symbol->st_shndx] + symbol->st_value;
}

static void relocate(const linker *l, const Elf64_Rela *relocation, size_t section_offset)
{
    size_t at = section_offset + relocation->r_offset;
    uint64_t value =
        place_of(l, &l->symbols[ELF64_R_SYM(relocation->r_info)]) + (uint64_t)relocation->r_addend;
    size_t size = sizeof(uint32_t);
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        value += sizeof jump - at;
        break;
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        value -= at;
        break;
    case R_X86_64_64:
        size = sizeof(uint64_t);
        json_array_append_new(json_object_get(l->unit->reply, "fixups"),
                              json_integer((json_int_t)at));
        break;
    default:
        fail("internal error: relocation %lu is not supported", ELF64_R_TYPE(relocation->r_info));
    }
    memcpy(l->unit->code.data + at, &value, size);
}

void link_image(unit *u)
{
    linker l = {u, unit_emit(u, LLVMObjectFile).data};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)l.object;
    l.sections = (const Elf64_Shdr *)(l.object + header->e_shoff);
    l.placed = NEW(size_t, header->e_shnum);
    size_t size = COUNT_OF(importable) * STUB_SIZE, symbol_count = 0;
    for (size_t i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &l.sections[i];
        if (section->sh_flags & SHF_ALLOC) {
            l.placed[i] = align_up(size, section->sh_addralign ? section->sh_addralign : 1);
            size = l.placed[i] + section->sh_size;
        }
        if (section->sh_type == SHT_SYMTAB) {
            l.symbols = (const Elf64_Sym *)(l.object + section->sh_offset);
            l.names = l.object + l.sections[section->sh_link].sh_offset;
            symbol_count = section->sh_size / sizeof *l.symbols;
        }
    }

    u->code = (bytes){allocate(size), size};
    json_object_update_new(u->reply, json_pack("{s:[], s:{}}", "fixups", "imports"));
    for (size_t i = 0; i < header->e_shnum; i++)
        if (l.placed[i] && l.sections[i].sh_type != SHT_NOBITS)
            memcpy(u->code.data + l.placed[i], l.object + l.sections[i].sh_offset,
                   l.sections[i].sh_size);
    for (size_t i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &l.sections[i];
        const Elf64_Rela *relocations = (const Elf64_Rela *)(l.object + section->sh_offset);
        for (size_t j = 0; section->sh_type == SHT_RELA && l.placed[section->sh_info] &&
                           j < section->sh_size / sizeof *relocations;
             j++)
            relocate(&l, &relocations[j], l.placed[section->sh_info]);
    }
    for (size_t i = 0; i < symbol_count; i++)
        if (equal(l.names + l.symbols[i].st_name, KERNEL_SYMBOL))
            json_object_set_new(u->reply, "entry",
                                json_integer((json_int_t)place_of(&l, &l.symbols[i])));
}
