// wootz-compiler answers libwootz's requests on its standard input, a socket, until that closes.
// docs/architecture.md lists the requests.
#include "base/message.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/preprocess.h"
#include "compiler/frontend/reflect.h"
#include "compiler/lowering.h"
#include "compiler/passes/passes.h"

#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static rewritten rewrite_for(const message *request, bytes source)
{
    return rewrite(source, json_flag(request->head, "relaxed_math"));
}

// Adds [name, is_plain] to the index's "kernels" or "functions".
static void add_to_index(json_t *index, json_t *seen, const char *name, bool is_function,
                         bool is_plain)
{
    if (json_object_get(seen, name))
        fail("error: two kernels or visible functions are named \"%s\"", name);
    if (json_object_set_new(seen, name, json_true()))
        fail("error: the name \"%s\" is not UTF-8", name);
    json_array_append_new(json_object_get(index, is_function ? "functions" : "kernels"),
                          json_pack("[s, b]", name, is_plain));
}

// The request has either options for the preprocessor or its output.
static message open_library(const message *request)
{
    expect_compile();
    preprocessed result = request->parts[0].size
                              ? preprocess(request->parts[0])
                              : (preprocessed){request->parts[1], .cacheable = true};
    rewritten source = rewrite_for(request, result.text);
    keep_plain_kernels(&source);
    bytes bitcode = compile_to_bitcode(&source);
    if (source.instantiations.count)
        expect_compile();

    unit *u = unit_open(bitcode);
    json_t *seen = json_object(), *index = json_pack("{s:[], s:[], s:o}", "kernels", "functions",
                                                     "constants", reflect_constants(u));
    FOR_LIST (const kernel *, k, find_kernels(u))
        add_to_index(index, seen, k->name, k->is_function, true);
    FOR_LIST (const instantiation *, each, source.instantiations)
        add_to_index(index, seen, each->name, each->is_function, false);
    json_decref(seen);
    unit_close(u);
    return (message){json_pack("{s:o, s:b}", "index", index, "cacheable", result.cacheable),
                     {result.dependencies, result.text, bitcode}};
}

static message reply_with_bitcode(unit *u)
{
    message reply = {u->reply, {unit_bitcode(u)}};
    unit_close(u);
    return reply;
}

// The request has either the plain kernels' bitcode or the preprocessed source.
static message extract(const message *request)
{
    const char *name = json_text(request->head, "kernel");
    bytes bitcode = request->parts[1];
    if (!bitcode.size) {
        expect_compile();
        rewritten source = rewrite_for(request, request->parts[0]);
        keep_instantiation(&source, name);
        bitcode = compile_to_bitcode(&source);
    }
    unit *u = unit_open(bitcode);
    FOR_LIST (const kernel *, k, find_kernels(u)) {
        if (equal(k->name, name)) {
            u->kernel = k->function;
            u->reply = k->is_function ? json_object() : reflect_kernel(u, k);
        }
    }
    if (!u->kernel)
        fail("error: \"%s\" is instantiated with [[host_name]], but is not a kernel", name);
    extract_kernel(u);
    json_t *needed = json_object();
    FOR_LIST (LLVMValueRef, global, globals_of(u))
        if (LLVMIsDeclaration(global))
            json_object_set_new(needed, name_of(global), json_true());
    json_object_set_new(u->reply, "needs", needed);
    return reply_with_bitcode(u);
}

static message reflect_all(const message *request)
{
    rewritten source = rewrite_for(request, request->parts[0]);
    unit *u = unit_open(compile_to_bitcode(&source));
    json_t *head = json_object();
    FOR_LIST (const kernel *, k, find_kernels(u))
        if (!k->is_function)
            json_object_set_new(head, k->name, reflect_kernel(u, k));
    unit_close(u);
    return (message){head};
}

static unit *unit_for(const message *request)
{
    unit *u = unit_open(request->parts[0]);
    u->request = request->head;
    u->linked_code = request->parts[1];
    u->reply = json_object();
    return u;
}

static message specialise_function(const message *request)
{
    unit *u = unit_for(request);
    define_constants(u);
    return reply_with_bitcode(u);
}

static message stitch(const message *request)
{
    unit *u = unit_for(request);
    stitch_functions(u);
    return reply_with_bitcode(u);
}

static message lower(const message *request)
{
    unit *u = unit_for(request);
    lower_pipeline(u);
    message reply = {u->reply, {u->code}};
    unit_close(u);
    return reply;
}

static message answer(const message *request)
{
    static const struct {
        const char *name;
        message (*answer)(const message *);
    } requests[] = {
        {"open", open_library},   {"extract", extract},
        {"reflect", reflect_all}, {"specialise", specialise_function},
        {"stitch", stitch},       {"lower", lower},
    };
    const char *name = json_text(request->head, "request");
    for (size_t i = 0; name && i < COUNT_OF(requests); i++)
        if (equal(name, requests[i].name))
            return requests[i].answer(request);
    fail("wootz-compiler does not understand this libwootz; they must come from one build");
}

static void on_fatal_error(const char *reason)
{
    fail("LLVM: %s", reason);
}

int main(void)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) || !S_ISSOCK(input.st_mode)) {
        fputs("wootz-compiler is started by libwootz. To compile a kernel, see `wootz --help`.\n",
              stderr);
        return 2;
    }
    LLVMInstallFatalErrorHandler(on_fatal_error);

    bytes block;
    message request;
    while (message_receive(STDIN_FILENO, &block) && message_unpack(block, &request)) {
        message reply = answer(&request);
        if (!message_pack(&reply, &block))
            fail("the compiler ran out of memory");
        message_send(STDIN_FILENO, block);
        free(block.data);
        json_decref(reply.head);
        message_free(&request);
        release_request_memory();
    }
    return 0;
}
