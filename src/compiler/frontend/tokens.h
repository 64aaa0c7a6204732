// Preprocessed source as tokens that can be edited and printed again, line for line.
#pragma once

#include "compiler/support.h"

typedef enum token_kind { WORD, NUMBER, LITERAL, PUNCTUATION, PRAGMA, END } token_kind;

typedef struct token {
    token_kind kind;
    const char *text;
    const char *start; // in the preprocessed source
    const char *file;
    unsigned line;
    struct token *partner; // of a bracket
    struct token *within;  // the innermost bracket that is open here

    const char *before, *replacement, *after;
    bool removed, repaired;
    size_t printed_at; // its offset in the last print
} token;

// The array has an END token before `first` and another at `end`.
typedef struct tokens {
    token *first, *end;
    bytes source, printed;
} tokens;

tokens tokenize(bytes source);

// Prints the prologue, which must be one line, and the tokens with their edits.
void print_tokens(tokens *all, const char *prologue);

// The token at a place in the last print, or NULL for the prologue.
token *printed_token(const tokens *all, unsigned line, unsigned column);

static inline bool is(const token *t, const char *text)
{
    return t->text[0] == text[0] && equal(t->text, text);
}

bool is_one_of(const token *t, const char *const *texts);
#define IS_ANY(t, ...) is_one_of(t, (const char *const[]){__VA_ARGS__, NULL})

// The token after this one, or after the brackets that it opens.
token *skip(token *t);

// The first token of the statement or declaration that holds this one.
token *statement_start(token *t);

// The `;` or `}` that ends the declaration starting here.
token *declaration_end(token *start);

void remove_tokens(token *first, token *last);

// Puts text around a run of tokens, outside what is already around them.
void wrap_tokens(token *first, token *last, const char *before, const char *after);

_Noreturn void refuse(const token *where, const char *reason);

// Reads a line such as `# 12 "file.h" 1`.
bool parse_line_marker(const char *line, const char **file, unsigned *number);
