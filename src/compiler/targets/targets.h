// Each target takes a specialised kernel in CANONICAL_FLOW, leaves its code in the unit, and adds
// to the reply what its back end needs. base/abi.h has the calling conventions and the variants.
#pragma once

#include "compiler/ir/ir.h"

// `sm_70`, `sm_75`, `sm_80` or `sm_90`. The code is PTX.
void lower_for_cuda(unit *u, const char *target);

// `cpu` for x86-64-v3, or `host` for this processor. The code is a position-independent image.
void lower_for_cpu(unit *u, const char *target);

static inline unsigned requested_variant(const unit *u)
{
    return (unsigned)json_size(u->request, "variant");
}
