// The module under compilation, and what LLVM's C API lacks for working on it.
#pragma once

#include "base/abi.h"
#include "base/json.h"
#include "compiler/support.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

enum address_space {
    GENERIC_SPACE = 0,
    DEVICE_SPACE = 1,
    THREADGROUP_SPACE = 3,
    CONSTANT_SPACE = 4
};

typedef struct unit {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine; // once a target is chosen
    LLVMValueRef kernel;          // the user's function, until an entry replaces it
    LLVMValueRef entry;           // the one function that passes work on

    const json_t *request;
    bytes linked_code;
    json_t *reply;
    bytes code;

    LLVMTypeRef none, i1, i8, i16, i32, i64, f32, ptr;
} unit;

LLVMModuleRef parse_bitcode(LLVMContextRef context, bytes bitcode);

// Empty bitcode gives an empty module.
unit *unit_open(bytes bitcode);
void unit_close(unit *u);
bytes unit_bitcode(unit *u);
void unit_choose_target(unit *u, const char *triple, const char *processor, const char *features);
bytes unit_emit(unit *u, LLVMCodeGenFileType type);

// One step of a compile: a function of ours or, without one, a pipeline in `opt -passes` syntax.
typedef struct pass {
    const char *name;
    void (*run)(unit *);
} pass;
#define PASS(function) {#function, function}

// WOOTZ_DUMP=<name> prints the module after that pass; `all` after each.
void run_passes(unit *u, const pass *passes, size_t count);
void run_llvm_passes(unit *u, const char *pipeline);

// Fails with the file and line of an instruction, a function or a global.
_Noreturn void refuse_at(LLVMValueRef where, const char *reason);

// ---- Looking

#define FOR_BLOCKS(name, function)                                                                 \
    for (LLVMBasicBlockRef name = LLVMGetFirstBasicBlock(function); name;                          \
         name = LLVMGetNextBasicBlock(name))
#define FOR_INSTRUCTIONS(name, block)                                                              \
    for (LLVMValueRef name = LLVMGetFirstInstruction(block); name;                                 \
         name = LLVMGetNextInstruction(name))
#define FOR_PHIS(name, block)                                                                      \
    for (LLVMValueRef name = LLVMGetFirstInstruction(block); LLVMIsAPHINode(name);                 \
         name = LLVMGetNextInstruction(name))

// These are snapshots, so the IR may change while they are walked.
list instructions_of(LLVMValueRef function);
list users_of(LLVMValueRef value);
list functions_of(const unit *u);
list globals_of(const unit *u);
list calls_of(const unit *u, const char *function);

static inline LLVMValueRef operand(LLVMValueRef user, unsigned index)
{
    return LLVMGetOperand(user, index);
}

// Of an instruction or a constant expression; zero for anything else.
LLVMOpcode opcode_of(LLVMValueRef value);
const char *name_of(LLVMValueRef value);
const char *callee_of(LLVMValueRef value); // "" unless it is a direct call
bool has_kind(LLVMValueRef value, LLVMTypeKind kind);
unsigned space_of(LLVMValueRef pointer);
size_t size_of(const unit *u, LLVMTypeRef type);
LLVMTypeRef element_of(LLVMTypeRef type); // a scalar is its own element
unsigned length_of(LLVMTypeRef type);     // and has length 1

// Of structs and arrays.
bool is_aggregate(LLVMTypeRef type);
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);

// What a type is made of that is neither.
typedef struct leaf {
    LLVMTypeRef type;
    size_t offset;
} leaf;
list leaves_of(const unit *u, LLVMTypeRef type);

// A function's name as its source spells it, such as `blas::scale`.
const char *source_name(LLVMValueRef function);

// ---- Building

static inline LLVMValueRef int32(const unit *u, int64_t value)
{
    return LLVMConstInt(u->i32, (uint32_t)value, false);
}

static inline LLVMValueRef int64(const unit *u, int64_t value)
{
    return LLVMConstInt(u->i64, (uint64_t)value, false);
}

// An integer or a floating-point constant, repeated if the type is a vector.
LLVMValueRef constant_of(LLVMTypeRef type, int64_t value);
LLVMValueRef real_of(LLVMTypeRef type, double value);

// New code goes before this instruction, and takes its file and line.
void build_before(unit *u, LLVMValueRef instruction);
LLVMBasicBlockRef new_block(unit *u, LLVMValueRef function, const char *name);
LLVMValueRef build_alloca(unit *u, LLVMValueRef function, LLVMTypeRef type);
LLVMValueRef build_offset(unit *u, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef build_load(unit *u, LLVMTypeRef type, LLVMValueRef pointer, size_t alignment);
LLVMValueRef build_store(unit *u, LLVMValueRef value, LLVMValueRef pointer, size_t alignment);
LLVMValueRef build_phi(unit *u, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                       LLVMBasicBlockRef from_b);

// Declares the function from its arguments' types if it is new.
LLVMValueRef build_call(unit *u, const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                        unsigned count);
LLVMValueRef build_intrinsic(unit *u, const char *name, LLVMTypeRef *overloads,
                             LLVMValueRef *arguments, unsigned count);
#define VALUES(...)                                                                                \
    (LLVMValueRef[]){__VA_ARGS__},                                                                 \
        (unsigned)(sizeof(LLVMValueRef[]){__VA_ARGS__} / sizeof(LLVMValueRef))
#define TYPES(...) ((LLVMTypeRef[]){__VA_ARGS__, NULL})

// On a function or a call.
void add_attribute(unit *u, LLVMValueRef to, LLVMAttributeIndex index, const char *name,
                   uint64_t value);
void remove_attribute(LLVMValueRef from, LLVMAttributeIndex index, const char *name);
void set_empty_metadata(unit *u, LLVMValueRef instruction, const char *kind);
void mark_likely(unit *u, LLVMValueRef branch); // its first successor

// ---- Editing

// Erases the instruction, and gives its uses the value, if any.
void replace(LLVMValueRef instruction, LLVMValueRef value);

// Moves what precedes the instruction into a new block, which is returned without a terminator and
// with the builder at its end.
LLVMBasicBlockRef split_before(unit *u, LLVMValueRef instruction);

// Like replacing all uses, but for a value that is no constant. It must be defined at the very
// start of the entry function.
void replace_global(unit *u, LLVMValueRef global, LLVMValueRef value);

// Moves the entry function's body into a new entry of another type, after the blocks that it has.
void move_body(unit *u, LLVMValueRef new_entry);
