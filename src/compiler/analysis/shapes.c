#include "compiler/analysis/shapes.h"

#include "base/abi.h"
#include "compiler/analysis/pointers.h"
#include "compiler/ir/primitives.h"

#include <stdlib.h>

// Larger strides are of no use to memory accesses, and this keeps the arithmetic from overflowing.
enum { LARGEST_STRIDE = 1 << 24 };

static const shape varying = {.kind = VARYING_SHAPE};

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned bits_of(LLVMValueRef value)
{
    return has_kind(value, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : 64;
}

static bool small_constant(LLVMValueRef value, int64_t *number)
{
    if (!LLVMIsAConstantInt(value) || bits_of(value) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return *number > -LARGEST_STRIDE && *number < LARGEST_STRIDE;
}

shape shape_of(const shapes *all, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value)) {
        const shape *known = map_get(&all->by_value, value);
        return known ? *known : (shape){0};
    }
    int64_t number;
    unsigned zero_bits = !small_constant(value, &number) ? 0
                         : number ? (unsigned)__builtin_ctzll((uint64_t)number)
                                  : 32;
    return (shape){.kind = UNIFORM_SHAPE, .zero_bits = zero_bits};
}

// The shape of a value that is one or the other, by a choice that all lanes make alike.
static shape either(shape a, shape b)
{
    if (a.kind == UNKNOWN_SHAPE || b.kind == UNKNOWN_SHAPE)
        return a.kind == UNKNOWN_SHAPE ? b : a;
    if (a.kind == VARYING_SHAPE || b.kind == VARYING_SHAPE || a.stride != b.stride)
        return varying;
    return (shape){a.kind > b.kind ? a.kind : b.kind, a.stride, least(a.zero_bits, b.zero_bits),
                   a.assumed || b.assumed};
}

static shape scaled(shape s, int64_t factor)
{
    s.stride *= factor;
    s.zero_bits =
        factor ? least(s.zero_bits + (unsigned)__builtin_ctzll((uint64_t)factor), 32) : 32;
    return s;
}

static shape sum(shape a, shape b)
{
    int64_t stride = a.stride + b.stride;
    a.stride = b.stride = stride;
    return llabs(stride) < LARGEST_STRIDE ? either(a, b) : varying;
}

// Any function of values that are constant along each row is constant along it.
static shape of_operands(const shapes *all, LLVMValueRef instruction)
{
    shape result = {.kind = UNIFORM_SHAPE};
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        result = either(result, shape_of(all, operand(instruction, i)));
    return result;
}

// Whether adding the lanes' offsets to a row's first value changes none but its `bits` low bits.
static bool stays_below(const shapes *all, shape s, unsigned bits)
{
    return s.kind == STRIDED_SHAPE && s.stride > 0 && !s.assumed &&
           s.stride * (all->row_width - 1) < (int64_t)1 << least(s.zero_bits, bits);
}

bool extension_may_wrap(const shapes *all, LLVMValueRef narrow)
{
    shape s = shape_of(all, narrow);
    s.assumed = false;
    return s.stride && !stays_below(all, s, bits_of(narrow) - 1);
}

static shape of_arithmetic(const shapes *all, LLVMValueRef instruction)
{
    LLVMOpcode opcode = opcode_of(instruction);
    bool swapped =
        (opcode == LLVMMul || opcode == LLVMAnd) && LLVMIsAConstantInt(operand(instruction, 0));
    shape a = shape_of(all, operand(instruction, swapped)),
          b = shape_of(all, operand(instruction, !swapped));
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return sum(a, scaled(b, opcode == LLVMAdd ? 1 : -1));
    int64_t n;
    if (!small_constant(operand(instruction, !swapped), &n))
        return of_operands(all, instruction);
    if (opcode == LLVMMul || (opcode == LLVMShl && n >= 0 && n < 24))
        return scaled(a, opcode == LLVMMul ? n : (int64_t)1 << n);

    // The rest split a number at one bit. A signed one would have to be known not to be negative.
    int64_t power = opcode == LLVMAnd ? n + 1
                    : (opcode == LLVMLShr || opcode == LLVMAShr) && n >= 0 && n < 24
                        ? (int64_t)1 << n
                        : n;
    if (opcode == LLVMShl || power <= 0 || (power & (power - 1)))
        return of_operands(all, instruction);
    unsigned bit = (unsigned)__builtin_ctzll((uint64_t)power);
    if (!stays_below(all, a, bit))
        return of_operands(all, instruction);
    return opcode == LLVMAnd || opcode == LLVMURem ? a : (shape){.kind = STRIDED_SHAPE};
}

static shape of_address(const shapes *all, LLVMValueRef gep)
{
    shape result = shape_of(all, operand(gep, 0));
    unsigned count;
    gep_step *steps = gep_steps(all->unit, gep, &count);
    for (unsigned i = 0; i < count; i++) {
        shape index =
            steps[i].index ? shape_of(all, steps[i].index) : (shape){.kind = UNIFORM_SHAPE};
        if (index.stride && (bits_of(steps[i].index) != 64 || steps[i].scale >= LARGEST_STRIDE))
            return varying;
        result = sum(result, scaled(index, steps[i].scale));
    }
    result.zero_bits = 0;
    return result;
}

static shape of_call(const shapes *all, LLVMValueRef call)
{
    unsigned row_bits = (unsigned)__builtin_ctz(all->row_width);
    if (calls(call, LANE))
        return (shape){STRIDED_SHAPE, 1, row_bits, false};
    if (calls(call, POSITION) && constant_operand(call, 0) <= THREAD_IN_GROUP) {
        bool is_x = constant_operand(call, 1) == 0,
             is_local = constant_operand(call, 0) == THREAD_IN_GROUP;
        return all->rows_follow_x
                   ? (shape){STRIDED_SHAPE, is_x, is_x && is_local ? row_bits : 0, false}
                   : varying;
    }
    if (calls(call, BALLOT) || calls(call, REDUCE) || calls(call, UNIFORM))
        return (shape){.kind = UNIFORM_SHAPE};
    if (calls(call, PERMUTE))
        return shape_of(all, operand(call, 0)).kind <= UNIFORM_SHAPE ||
                       shape_of(all, operand(call, 1)).kind <= UNIFORM_SHAPE
                   ? (shape){.kind = UNIFORM_SHAPE}
                   : varying;
    return of_operands(all, call);
}

static shape of_phi(const shapes *all, const node *n, LLVMValueRef phi)
{
    shape result = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (!LLVMIsUndef(operand(phi, i)))
            result = either(result, shape_of(all, operand(phi, i)));
    return n->joins ? varying : result;
}

static shape infer(const shapes *all, const node *n, LLVMValueRef instruction)
{
    shape first =
        LLVMGetNumOperands(instruction) ? shape_of(all, operand(instruction, 0)) : varying;
    switch (opcode_of(instruction)) {
    case LLVMPHI:
        return of_phi(all, n, instruction);
    case LLVMCall:
        return of_call(all, instruction);
    case LLVMGetElementPtr:
        return of_address(all, instruction);
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMAnd:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMURem:
        return bits_of(instruction) > 1 ? of_arithmetic(all, instruction)
                                        : of_operands(all, instruction);
    case LLVMZExt:
    case LLVMSExt:
        first.assumed |= extension_may_wrap(all, operand(instruction, 0));
        return first;
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
        return first;
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return bits_of(operand(instruction, 0)) == 64 ? first : of_operands(all, instruction);
    case LLVMSelect:
        if (first.kind == VARYING_SHAPE || first.stride)
            return varying;
        shape chosen =
            either(shape_of(all, operand(instruction, 1)), shape_of(all, operand(instruction, 2)));
        return either(chosen, (shape){first.kind, chosen.stride, 32, false});
    case LLVMAlloca:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return varying;
    default:
        return of_operands(all, instruction);
    }
}

// Gives each set of lane values one shape, and drops strides that the type cannot hold.
static shape normalise(const shapes *all, shape s, LLVMValueRef value)
{
    if (s.kind != STRIDED_SHAPE)
        return s.kind == VARYING_SHAPE ? varying : s;
    unsigned bits = bits_of(value);
    if ((s.assumed && !s.stride) || llabs(s.stride) >= LARGEST_STRIDE ||
        (s.stride && bits < 32 && llabs(s.stride) * all->row_width > (int64_t)1 << (bits - 1)))
        return varying;
    if (!s.stride && all->row_width == SIMD_WIDTH)
        s.kind = UNIFORM_SHAPE;
    return s;
}

static bool has_unknown_operand(const shapes *all, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (shape_of(all, operand(instruction, i)).kind == UNKNOWN_SHAPE)
            return true;
    return false;
}

// Returns whether the shape changed. `settle` gives a shape to phis of nothing but undefined
// values.
static bool update(shapes *all, const node *n, LLVMValueRef instruction, bool settle)
{
    shape *known = map_get(&all->by_value, instruction);
    if (!known)
        map_set(&all->by_value, instruction, known = NEW(shape, 1));
    if (known->kind == VARYING_SHAPE ||
        (!LLVMIsAPHINode(instruction) && has_unknown_operand(all, instruction)))
        return false;
    shape old = *known, found = normalise(all, infer(all, n, instruction), instruction);
    *known = normalise(all, either(old, found), instruction);
    if (settle && known->kind == UNKNOWN_SHAPE)
        known->kind = UNIFORM_SHAPE;
    return known->kind != old.kind || known->zero_bits != old.zero_bits ||
           known->assumed != old.assumed;
}

static bool update_all(shapes *all, bool settle)
{
    bool changed = false;
    for (size_t i = 0; i < all->flow->count; i++) {
        node *n = all->flow->nodes[i];
        FOR_INSTRUCTIONS (instruction, n->block)
            changed |= update(all, n, instruction, settle);
        if (n->successor_count == 2 && !n->divergent) {
            LLVMValueRef condition = LLVMGetCondition(LLVMGetBasicBlockTerminator(n->block));
            changed |= n->divergent = shape_of(all, condition).kind > UNIFORM_SHAPE;
        }
    }
    schedule_lanes(all->flow);
    return changed;
}

shapes *analyse_shapes(const unit *u, unsigned row_width, bool rows_follow_x)
{
    shapes *all = NEW(shapes, 1);
    *all = (shapes){u, analyse_flow(u->entry), row_width, rows_follow_x, {0}};
    while (update_all(all, false) || update_all(all, true))
        continue;
    return all;
}
