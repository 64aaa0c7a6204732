// A module's life: reading it, running passes over it, and writing it out.
#include "compiler/ir/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *unused)
{
    (void)unused;
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        fail("LLVM: %s", LLVMGetDiagInfoDescription(info));
}

LLVMModuleRef parse_bitcode(LLVMContextRef context, bytes bitcode)
{
    LLVMModuleRef module;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "", false);
    if (LLVMParseBitcodeInContext2(context, buffer, &module))
        fail("the library's bitcode is malformed");
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

unit *unit_open(bytes bitcode)
{
    unit *u = NEW(unit, 1);
    LLVMContextRef c = u->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(c, on_diagnostic, NULL);
    u->module = bitcode.size ? parse_bitcode(c, bitcode) : LLVMModuleCreateWithNameInContext("", c);
    u->builder = LLVMCreateBuilderInContext(c);
    u->entry = LLVMGetNamedFunction(u->module, KERNEL_SYMBOL);
    u->none = LLVMVoidTypeInContext(c);
    u->i1 = LLVMInt1TypeInContext(c);
    u->i8 = LLVMInt8TypeInContext(c);
    u->i16 = LLVMInt16TypeInContext(c);
    u->i32 = LLVMInt32TypeInContext(c);
    u->i64 = LLVMInt64TypeInContext(c);
    u->f32 = LLVMFloatTypeInContext(c);
    u->ptr = LLVMPointerTypeInContext(c, GENERIC_SPACE);
    return u;
}

void unit_close(unit *u)
{
    if (u->machine)
        LLVMDisposeTargetMachine(u->machine);
    LLVMDisposeBuilder(u->builder);
    LLVMContextDispose(u->context);
}

static bytes take_buffer(LLVMMemoryBufferRef buffer)
{
    bytes copy = copy_bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return copy;
}

bytes unit_bitcode(unit *u)
{
    return take_buffer(LLVMWriteBitcodeToMemoryBuffer(u->module));
}

void unit_choose_target(unit *u, const char *triple, const char *processor, const char *features)
{
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        fail("LLVM: %s", error);
    u->machine = LLVMCreateTargetMachine(target, triple, processor, features,
                                         LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(u->machine);
    LLVMSetTarget(u->module, triple);
    LLVMSetModuleDataLayout(u->module, layout);
    LLVMDisposeTargetData(layout);
}

static void verify(unit *u, const char *after)
{
    char *problem;
    if (LLVMVerifyModule(u->module, LLVMReturnStatusAction, &problem))
        fail("internal error: the IR is invalid after %s: %.2000s", after, problem);
    LLVMDisposeMessage(problem);
}

bytes unit_emit(unit *u, LLVMCodeGenFileType type)
{
    char *error;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(u->machine, u->module, type, &error, &buffer))
        fail("LLVM: %s", error);
    return take_buffer(buffer);
}

void run_llvm_passes(unit *u, const char *pipeline)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(u->module, pipeline, u->machine, options);
    if (error)
        fail("LLVM: %s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void run_passes(unit *u, const pass *passes, size_t count)
{
    const char *dump = getenv("WOOTZ_DUMP");
    for (const pass *p = passes; p < passes + count; p++) {
        if (p->run)
            p->run(u);
        else
            run_llvm_passes(u, p->name);
        if (dump && (equal(dump, "all") || equal(dump, p->name))) {
            fprintf(stderr, "; ---- after %s\n", p->name);
            LLVMDumpModule(u->module);
        }
        // LLVM may turn invalid IR into wrong code without a word, so none reaches it.
        if (p->run && (p + 1 == passes + count || !p[1].run))
            verify(u, p->name);
    }
}

// NULL for code that clang made up, such as a global's initialiser, which it puts in its own input.
static const char *place_of(LLVMValueRef value)
{
    unsigned length = 0, line = LLVMGetDebugLocLine(value);
    const char *file = line ? LLVMGetDebugLocFilename(value, &length) : NULL;
    return file && !equal(copy_text(file, length), "<stdin>")
               ? format("%.*s:%u: ", (int)length, file, line)
               : NULL;
}

void refuse_at(LLVMValueRef where, const char *reason)
{
    // An instruction without a place is told by what uses it, or else by what follows it.
    LLVMValueRef located = where;
    for (int steps = 0; LLVMIsAInstruction(located) && !place_of(located); steps++)
        located = LLVMGetFirstUse(located) && steps < 16 ? LLVMGetUser(LLVMGetFirstUse(located))
                                                         : LLVMGetNextInstruction(located);
    const char *place =
        place_of(located ? located : LLVMGetBasicBlockParent(LLVMGetInstructionParent(where)));
    fail("%serror: %s", place ? place : "", reason);
}
