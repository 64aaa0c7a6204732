#pragma once

#include "compiler/support.h"

typedef struct preprocessed {
    bytes text;         // with line markers
    bytes dependencies; // see base/dependency.h
    bool cacheable;     // whether the dependencies tell every change
} preprocessed;

// `options` is a run of zero-terminated strings, each a letter and its value:
//   C folder that relative paths start from    P path of the source
//   D NAME or NAME=VALUE                       I folder to search for headers
//   S name of a source, H name of a header     T the text of the S or H before it
// Other letters are passed over.
preprocessed preprocess(bytes options);
