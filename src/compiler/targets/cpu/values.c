// The vectoriser's values: which counterparts each has, and arithmetic on them.
#include "compiler/targets/cpu/vectorizer.h"

// Their vector forms are overloaded on the first operand's type alone.
static const char *const elementwise_intrinsics[] = {
    "llvm.abs",    "llvm.bitreverse", "llvm.bswap",    "llvm.ceil",       "llvm.copysign",
    "llvm.ctlz",   "llvm.ctpop",      "llvm.cttz",     "llvm.fabs",       "llvm.floor",
    "llvm.fma",    "llvm.fmuladd",    "llvm.fshl",     "llvm.fshr",       "llvm.is.fpclass",
    "llvm.maxnum", "llvm.maximumnum", "llvm.minnum",   "llvm.minimumnum", "llvm.rint",
    "llvm.round",  "llvm.roundeven",  "llvm.sadd.sat", "llvm.smax",       "llvm.smin",
    "llvm.sqrt",   "llvm.ssub.sat",   "llvm.trunc",    "llvm.uadd.sat",   "llvm.umax",
    "llvm.umin",   "llvm.usub.sat",
};

LLVMTypeRef lane_type(const vectorizer *v, LLVMTypeRef old)
{
    switch (LLVMGetTypeKind(old)) {
    case LLVMPointerTypeKind:
        return v->unit->ptr;
    case LLVMBFloatTypeKind:
        return v->unit->i16;
    case LLVMVectorTypeKind:
        return LLVMVectorType(lane_type(v, element_of(old)), length_of(old));
    default:
        return old;
    }
}

LLVMTypeRef vector_type(const vectorizer *v, LLVMTypeRef old)
{
    LLVMTypeKind kind = LLVMGetTypeKind(old);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
        fail("internal error: cannot vectorise a value of type %s", LLVMPrintTypeToString(old));
    return LLVMVectorType(lane_type(v, old), SIMD_WIDTH);
}

LLVMValueRef *define(vectorizer *v, LLVMValueRef old)
{
    LLVMValueRef *parts = NEW(LLVMValueRef, PART_COUNT);
    map_set(&v->parts, old, parts);
    return parts;
}

bool has_part(const vectorizer *v, shape s, unsigned part)
{
    if (s.kind == STRIDED_SHAPE)
        return part < v->row_count || (part >= VECTOR && s.assumed);
    return part == (s.kind == VARYING_SHAPE ? VECTOR : 0);
}

static void store_at(vectorizer *v, LLVMBasicBlockRef block, LLVMValueRef before,
                     LLVMValueRef value, LLVMValueRef variable)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(v->builder);
    while (LLVMIsAPHINode(before))
        before = LLVMGetNextInstruction(before);
    LLVMPositionBuilder(v->builder, block, before);
    LLVMBuildStore(v->builder, value, variable);
    LLVMPositionBuilderAtEnd(v->builder, current);
}

LLVMValueRef new_variable(vectorizer *v, LLVMTypeRef type, const node *loop)
{
    LLVMValueRef variable = build_alloca(v->unit, v->function, type);
    // Or else a block that was skipped would seem to carry its values round the loop.
    if (loop)
        store_at(v, v->starts[loop->index], LLVMGetFirstInstruction(v->starts[loop->index]),
                 LLVMGetUndef(type), variable);
    return variable;
}

// Skipping idle blocks breaks dominance, so a value from another node comes through a variable.
static LLVMValueRef reach(vectorizer *v, LLVMValueRef old, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) == v->prologue ||
        LLVMGetInstructionParent(old) == v->node->block)
        return value;
    LLVMValueRef variable = map_get(&v->variables, value);
    if (!variable) {
        variable = new_variable(v, LLVMTypeOf(value),
                                node_of(v->shapes->flow, LLVMGetInstructionParent(old))->loop);
        map_set(&v->variables, value, variable);
        store_at(v, LLVMGetInstructionParent(value), LLVMGetNextInstruction(value), value,
                 variable);
    }
    return LLVMBuildLoad2(v->builder, LLVMTypeOf(value), variable, "");
}

static LLVMValueRef lane_constant(const vectorizer *v, LLVMValueRef old)
{
    LLVMTypeRef type = lane_type(v, LLVMTypeOf(old));
    // Zero, as an uninitialised variable must not make a branch or an address undefined.
    if (LLVMIsUndef(old) || LLVMIsNull(old))
        return LLVMConstNull(type);
    return has_kind(old, LLVMPointerTypeKind) ? LLVMConstPointerCast(old, type)
                                              : LLVMConstBitCast(old, type);
}

static LLVMValueRef spread_rows(vectorizer *v, LLVMValueRef old, shape s)
{
    if (s.kind != STRIDED_SHAPE)
        return splat(v, part_of(v, old, 0), SIMD_WIDTH);
    LLVMValueRef rows[MOST_ROWS];
    for (unsigned row = 0; row < v->row_count; row++)
        rows[row] = splat(v, part_of(v, old, row), v->row_width);
    LLVMValueRef firsts = concatenate(v, rows, v->row_count);
    if (!s.stride)
        return firsts;
    bool is_pointer = has_kind(old, LLVMPointerTypeKind);
    LLVMValueRef offsets = sequence(is_pointer ? v->unit->i64 : LLVMTypeOf(old), SIMD_WIDTH, 0,
                                    s.stride, v->row_width);
    return is_pointer
               ? build_offset(v->unit, v->row_count == 1 ? part_of(v, old, 0) : firsts, offsets)
               : LLVMBuildAdd(v->builder, firsts, offsets, "");
}

static LLVMValueRef build_part(vectorizer *v, LLVMValueRef old, unsigned part);

LLVMValueRef part_of(vectorizer *v, LLVMValueRef old, unsigned part)
{
    shape s = shape_of(v->shapes, old);
    const LLVMValueRef *parts = map_get(&v->parts, old);
    if (part == VALID && !s.assumed)
        return constant_of(v->unit->i1, true);
    if (part == VECTOR && !(parts && parts[VECTOR]))
        return s.assumed ? build_part(v, old, VECTOR) : spread_rows(v, old, s);
    if (LLVMIsAConstant(old))
        return lane_constant(v, old);
    part = part < VECTOR && s.kind == UNIFORM_SHAPE ? 0 : part;
    if (!parts || !parts[part])
        fail("internal error: cannot vectorise the use of %s", LLVMPrintValueToString(old));
    return reach(v, old, parts[part]);
}

// x86 has no vector division of integers, but a double holds any 32-bit quotient exactly.
static LLVMValueRef build_division(vectorizer *v, LLVMOpcode opcode, LLVMValueRef dividend,
                                   LLVMValueRef divisor)
{
    LLVMBuilderRef b = v->builder;
    LLVMTypeRef type = LLVMTypeOf(dividend);
    unsigned bits = LLVMGetIntTypeWidth(element_of(type));
    if (LLVMIsAConstant(divisor))
        return LLVMBuildBinOp(b, opcode, dividend, divisor, "");
    if (bits > 32)
        return LLVMBuildBinOp(b, opcode, dividend,
                              LLVMBuildSelect(b, v->mask, divisor, constant_of(type, 1), ""), "");
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef real = LLVMVectorType(
        bits > 16 ? LLVMDoubleTypeInContext(v->unit->context) : v->unit->f32, SIMD_WIDTH);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef quotient = LLVMBuildFDiv(b, LLVMBuildCast(b, to_real, dividend, real, ""),
                                          LLVMBuildCast(b, to_real, divisor, real, ""), "");
    quotient = LLVMBuildCast(b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, type, "");
    return opcode == LLVMSDiv || opcode == LLVMUDiv
               ? quotient
               : LLVMBuildSub(b, dividend, LLVMBuildMul(b, quotient, divisor, ""), "");
}

static const char *elementwise_name(LLVMValueRef call)
{
    for (size_t i = 0; i < COUNT_OF(elementwise_intrinsics); i++) {
        const char *name = elementwise_intrinsics[i];
        if (starts_with(callee_of(call), name) && callee_of(call)[strlen(name)] == '.')
            return name;
    }
    return NULL;
}

static bool stays_scalar(const vectorizer *v, LLVMValueRef old, unsigned index)
{
    if (LLVMIsACallInst(old))
        return LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(old), index + 1,
                                           LLVMGetEnumAttributeKindForName("immarg", 6));
    return shape_of(v->shapes, operand(old, index)).kind == UNIFORM_SHAPE &&
           (LLVMIsAGetElementPtrInst(old) || (LLVMIsASelectInst(old) && index == 0));
}

// Flags such as nsw are not copied: inactive lanes hold anything.
static LLVMValueRef build_operation(vectorizer *v, LLVMValueRef old, LLVMValueRef *in,
                                    unsigned count, bool is_vector)
{
    LLVMBuilderRef b = v->builder;
    LLVMOpcode opcode = opcode_of(old);
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(b, LLVMGetICmpPredicate(old), in[0], in[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(old), in[0], in[1], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(b, in[0], "");
    case LLVMSelect:
        return LLVMBuildSelect(b, in[0], in[1], in[2], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(b, in[0], "");
    case LLVMAddrSpaceCast:
        return in[0];
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(old), in[0], in + 1, count - 1, "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(b, in[0], in[1], "");
    case LLVMExtractValue:
        return LLVMBuildExtractValue(b, in[0], LLVMGetIndices(old)[0], "");
    case LLVMCall:
        return is_vector ? build_intrinsic(v->unit, elementwise_name(old), TYPES(LLVMTypeOf(in[0])),
                                           in, count)
                         : build_call(v->unit, callee_of(old), NULL, in, count);
    default:
        break;
    }
    if (LLVMIsACastInst(old))
        return LLVMBuildCast(b, opcode, in[0],
                             (is_vector ? vector_type : lane_type)(v, LLVMTypeOf(old)), "");
    if (!LLVMIsABinaryOperator(old))
        refuse_at(old, format("the CPU cannot run %s", LLVMPrintValueToString(old)));
    bool divides =
        opcode == LLVMUDiv || opcode == LLVMURem || opcode == LLVMSDiv || opcode == LLVMSRem;
    return divides && is_vector ? build_division(v, opcode, in[0], in[1])
                                : LLVMBuildBinOp(b, opcode, in[0], in[1], "");
}

static LLVMValueRef build_part(vectorizer *v, LLVMValueRef old, unsigned part)
{
    unsigned count =
        LLVMIsACallInst(old) ? LLVMGetNumArgOperands(old) : (unsigned)LLVMGetNumOperands(old);
    LLVMValueRef *in = NEW(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        in[i] = part_of(v, operand(old, i), part == VECTOR && stays_scalar(v, old, i) ? 0 : part);
    LLVMValueRef result = build_operation(v, old, in, count, part == VECTOR);
    if (LLVMIsABinaryOperator(result) && LLVMCanValueUseFastMathFlags(result) &&
        LLVMIsABinaryOperator(old))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(old));
    return part == VECTOR && !has_kind(result, LLVMVectorTypeKind) ? splat(v, result, SIMD_WIDTH)
                                                                   : result;
}

static LLVMValueRef no_row_wraps(vectorizer *v, LLVMValueRef extension)
{
    LLVMBuilderRef b = v->builder;
    LLVMValueRef narrow = operand(extension, 0), valid = constant_of(v->unit->i1, true);
    LLVMTypeRef type = LLVMTypeOf(narrow);
    int64_t span = shape_of(v->shapes, narrow).stride * (v->row_width - 1);
    int64_t half =
        (int64_t)1 << (LLVMGetIntTypeWidth(type) < 64 ? LLVMGetIntTypeWidth(type) - 1 : 62);
    bool is_signed = opcode_of(extension) == LLVMSExt;
    LLVMValueRef bound = constant_of(type, (is_signed ? half : 0) - span - (span > 0));
    LLVMIntPredicate within =
        span > 0 ? (is_signed ? LLVMIntSLE : LLVMIntULE) : (is_signed ? LLVMIntSGE : LLVMIntUGE);
    for (unsigned row = 0; row < v->row_count; row++)
        valid = LLVMBuildAnd(b, LLVMBuildICmp(b, within, part_of(v, narrow, row), bound, ""), valid,
                             "");
    return valid;
}

static void add_assumptions(vectorizer *v, LLVMValueRef old, LLVMValueRef *parts)
{
    bool extends = (opcode_of(old) == LLVMZExt || opcode_of(old) == LLVMSExt) &&
                   extension_may_wrap(v->shapes, operand(old, 0));
    LLVMValueRef valid = extends ? no_row_wraps(v, old) : constant_of(v->unit->i1, true);
    unsigned assumed_operands = 0;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(old); i++) {
        if (shape_of(v->shapes, operand(old, i)).assumed) {
            valid = LLVMBuildAnd(v->builder, part_of(v, operand(old, i), VALID), valid, "");
            assumed_operands++;
        }
    }
    parts[VALID] = valid;
    // The vector is needed only where an assumption fails, so a chain is redone there. A tree is
    // not, as that could take exponential time.
    if (assumed_operands > 1)
        parts[VECTOR] = build_part(v, old, VECTOR);
}

void translate_operation(vectorizer *v, LLVMValueRef old)
{
    shape s = shape_of(v->shapes, old);
    // Stores take their chains apart, and loads have defined what is extracted from them.
    if (LLVMIsAInsertElementInst(old) || map_get(&v->parts, old))
        return;
    if (LLVMIsAFenceInst(old)) {
        LLVMInsertIntoBuilder(v->builder, LLVMInstructionClone(old));
    } else if (s.kind == VARYING_SHAPE && LLVMIsACallInst(old) && !elementwise_name(old)) {
        translate_serially(v, old);
    } else {
        LLVMValueRef *parts = define(v, old);
        for (unsigned part = 0; part <= VECTOR; part++)
            if (has_part(v, (shape){.kind = s.kind}, part))
                parts[part] = build_part(v, old, part);
        if (s.assumed)
            add_assumptions(v, old, parts);
    }
}

void define_components(vectorizer *v, LLVMValueRef old, LLVMValueRef *components)
{
    if (!has_kind(old, LLVMVectorTypeKind) && !has_kind(old, LLVMStructTypeKind)) {
        define(v, old)[VECTOR] = components[0];
        return;
    }
    FOR_LIST (LLVMValueRef, user, users_of(old)) {
        if (!LLVMIsAExtractElementInst(user) && !LLVMIsAExtractValueInst(user))
            continue;
        if (LLVMGetInstructionParent(user) != LLVMGetInstructionParent(old))
            fail("internal error: %s is far from its source", LLVMPrintValueToString(user));
        unsigned index = LLVMIsAExtractValueInst(user)
                             ? LLVMGetIndices(user)[0]
                             : (unsigned)LLVMConstIntGetZExtValue(operand(user, 1));
        define(v, user)[VECTOR] = components[index];
    }
}
