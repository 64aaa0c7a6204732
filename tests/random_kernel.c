#include "random_kernel.h"

#include "support.h"

// The first variables start different in each lane and the rest equal, so that the compiler finds
// uniform and strided values as well as varying ones. The last ones count loops.
enum {
    LANES = 32,
    VARIABLES = RANDOM_KERNEL_OUTPUTS,
    DEEPEST = 4,
    ALL_VARIABLES = VARIABLES + DEEPEST,
    SLOTS = 64,
    MOST_STATEMENTS = 512
};

typedef enum kind {
    ADD,
    MULTIPLY_ADD,
    SHIFT,
    NARROW,
    DIVIDE,
    SUM,
    SCAN,
    BALLOT,
    SHUFFLE,
    STORE,
    LOAD,
    OWN_STORE,
    OWN_LOAD,
    BREAK,
    CONTINUE,
    RETURN,
    IF,
    LOOP,
    SWITCH,
    KINDS,
} kind;

typedef struct condition {
    unsigned a, b, bit, form;
} condition;

typedef struct statement {
    kind kind;
    unsigned to, a, b, number;
    condition condition;
    struct statement *bodies[3], *next;
} statement;

typedef struct generator {
    uint64_t seed;
    statement statements[MOST_STATEMENTS];
    size_t count;
    FILE *source;
} generator;

static unsigned below(generator *g, unsigned limit)
{
    return next_random(&g->seed) % limit;
}

static statement *generate(generator *g, unsigned depth, unsigned loops, bool may_break)
{
    statement *first = NULL;
    for (unsigned n = 2 + below(g, depth ? 3 : 6); n-- && g->count < MOST_STATEMENTS;) {
        statement *s = &g->statements[g->count++];
        kind k = below(g, 3) == 0 && depth < DEEPEST - 1 ? IF + below(g, 3) : below(g, IF);
        k = (k == BREAK && !may_break) || (k == CONTINUE && !loops) ? ADD : k;
        *s = (statement){k,
                         below(g, VARIABLES),
                         below(g, VARIABLES + loops),
                         below(g, VARIABLES + loops),
                         below(g, 13),
                         .next = first};
        s->condition =
            (condition){below(g, VARIABLES + loops), below(g, VARIABLES), below(g, 3), below(g, 4)};
        for (unsigned i = 0; k >= IF && i < (k == SWITCH ? 3
                                             : k == IF   ? 1 + s->number % 2
                                                         : 1);
             i++)
            s->bodies[i] =
                generate(g, depth + 1, loops + (k == LOOP), k == LOOP || (may_break && k == IF));
        first = s;
    }
    return first;
}

// ---- As source

// `zero` hides each condition from the compiler: a break that it could fold would take the code
// before it out of the loop, and with that change which lanes run it together.
static char *condition_text(const condition *c)
{
    static const char *const joins[] = {NULL, NULL, "||", "&&"};
    char *first = text_of("((v%u + zero) >> %u & 1)", c->a, c->bit);
    return joins[c->form]
               ? text_of("%s %s own[(v%u + zero) %% 8] %% 3 == 0", first, joins[c->form], c->b)
               : first;
}

static void print(FILE *out, const statement *s, unsigned loops)
{
    // Each takes `to`, `a`, `b` and `number` by position.
    static const char *const simple[] = {
        [ADD] = "v%1$u = v%2$u + v%3$u + %4$u;",
        [MULTIPLY_ADD] = "v%1$u = v%2$u * %4$u - v%3$u;",
        [SHIFT] = "v%1$u = (v%2$u >> %4$u) ^ (v%3$u & 31);",
        [NARROW] = "v%1$u = uchar(v%2$u + 240) + char(v%3$u * %4$u);",
        [DIVIDE] = "v%1$u = v%2$u / (v%3$u | 1) + %4$u;",
        [SUM] = "v%1$u = simd_sum(v%2$u) + v%3$u + %4$u;",
        [SCAN] = "v%1$u = simd_prefix_exclusive_sum(v%2$u + v%3$u + %4$u);",
        [BALLOT] = "v%1$u = uint(ulong(simd_ballot((v%2$u ^ v%3$u) & 1))) + %4$u;",
        [SHUFFLE] = "v%1$u = simd_shuffle(v%2$u, (v%3$u + %4$u) %% 40);",
        [STORE] = "slots[(lane + %4$u) %% 64] = v%1$u + v%2$u + v%3$u;",
        [LOAD] = "v%1$u = slots[uchar(v%2$u + %4$u) / 4] + slots[lane + %4$u] + v%3$u;",
        [OWN_STORE] = "own[(v%2$u + %4$u) %% 8] = v%1$u + v%3$u;",
        [OWN_LOAD] = "v%1$u = own[(v%2$u + %4$u) %% 8] + v%3$u;",
        [BREAK] = "break;",
        [CONTINUE] = "continue;",
        [RETURN] = "{ SAVE return; }",
    };
    for (; s; s = s->next) {
        if (s->kind >= BREAK && s->kind <= IF)
            fprintf(out, "if ((%s)%s) ", condition_text(&s->condition),
                    s->kind == RETURN ? " && (lane ^ zero) % 4 == 1" : "");
        if (s->kind == LOOP)
            fprintf(out, "for (uint v%1$u = 0, end = (v%2$u + zero) %% 4; v%1$u <= end; v%1$u++) ",
                    VARIABLES + loops, s->a);
        if (s->kind == SWITCH)
            fprintf(out, "switch ((v%u + zero) %% 4) {\n", s->a);
        if (s->kind < IF)
            fprintf(out, simple[s->kind], s->to, s->a, s->b, s->number);
        for (unsigned i = 0; i < 3 && s->bodies[i]; i++) {
            fputs(s->kind == SWITCH ? text_of("case %u: {\n", i) : i ? "else {\n" : "{\n", out);
            print(out, s->bodies[i], loops + (s->kind == LOOP));
            fputs(s->kind == SWITCH ? "} break;\n" : "}\n", out);
        }
        fputs(s->kind == SWITCH ? "}\n" : "\n", out);
    }
}

// ---- As 32 lanes in lockstep

typedef struct machine {
    uint32_t v[ALL_VARIABLES][LANES], own[LANES][8], slots[SLOTS];
    uint32_t continued, broken;
} machine;

#define EACH_LANE(lane, mask)                                                                      \
    for (unsigned lane = 0; (lane) < LANES; (lane)++)                                              \
        if ((mask) >> (lane) & 1)

static uint32_t lanes_where(const machine *m, const condition *c, uint32_t mask)
{
    uint32_t result = 0;
    EACH_LANE (lane, mask) {
        bool first = m->v[c->a][lane] >> c->bit & 1,
             second = m->own[lane][m->v[c->b][lane] % 8] % 3 == 0;
        result |= (uint32_t)(c->form == 2   ? first || second
                             : c->form == 3 ? first && second
                                            : first)
                  << lane;
    }
    return result;
}

static uint32_t evaluate(machine *m, const statement *s, uint32_t mask, unsigned lane)
{
    const uint32_t *all_a = m->v[s->a], *all_b = m->v[s->b];
    uint32_t a = all_a[lane], b = all_b[lane], n = s->number, own = m->v[s->to][lane], total = 0,
             source = (b + n) % 40;
    EACH_LANE (other, mask)
        total += s->kind == SUM    ? all_a[other]
                 : s->kind == SCAN ? (other < lane) * (all_a[other] + all_b[other] + n)
                                   : ((all_a[other] ^ all_b[other]) & 1) << other;
    switch (s->kind) {
    case ADD:
        return a + b + n;
    case MULTIPLY_ADD:
        return a * n - b;
    case SHIFT:
        return (a >> n) ^ (b & 31);
    case NARROW:
        return (uint32_t)((uint8_t)(a + 240) + (int8_t)(b * n));
    case DIVIDE:
        return a / (b | 1) + n;
    case SUM:
        return total + b + n;
    case SCAN:
        return total;
    case BALLOT:
        return total + n;
    case SHUFFLE:
        return source < LANES && mask >> source & 1 ? all_a[source] : a;
    case LOAD:
        return m->slots[(uint8_t)(a + n) / 4] + m->slots[lane + n] + b;
    case OWN_LOAD:
        return m->own[lane][(a + n) % 8] + b;
    case STORE:
        m->slots[lane + n] = own + a + b;
        return own;
    default:
        m->own[lane][(a + n) % 8] = own + b;
        return own;
    }
}

static uint32_t execute(machine *m, const statement *s, uint32_t mask, unsigned loops);

static uint32_t execute_loop(machine *m, const statement *s, uint32_t mask, unsigned loops)
{
    uint32_t ends[LANES], done = 0, outer_continued = m->continued, outer_broken = m->broken;
    memcpy(ends, m->v[s->a], sizeof ends);
    for (uint32_t round = 0; mask; round++) {
        EACH_LANE (lane, mask) {
            m->v[VARIABLES + loops][lane] = round;
            done |= (uint32_t)(round > ends[lane] % 4) << lane;
        }
        m->continued = m->broken = 0;
        mask = execute(m, s->bodies[0], mask & ~done, loops + 1);
        mask |= m->continued;
        done |= m->broken;
    }
    m->continued = outer_continued;
    m->broken = outer_broken;
    return done;
}

// Returns the lanes that reach the end.
static uint32_t execute(machine *m, const statement *s, uint32_t mask, unsigned loops)
{
    for (; s && mask; s = s->next) {
        uint32_t taken =
                     lanes_where(m, &s->condition, mask) & (s->kind == RETURN ? 0x22222222 : ~0u),
                 results[LANES], cases[4] = {0};
        if (s->kind < BREAK) {
            EACH_LANE (lane, mask)
                results[lane] = evaluate(m, s, mask, lane);
            EACH_LANE (lane, mask)
                m->v[s->to][lane] = results[lane];
        } else if (s->kind < IF) {
            m->broken |= s->kind == BREAK ? taken : 0;
            m->continued |= s->kind == CONTINUE ? taken : 0;
            mask &= ~taken;
        } else if (s->kind == LOOP) {
            mask = execute_loop(m, s, mask, loops);
        } else {
            EACH_LANE (lane, mask)
                cases[s->kind == IF ? !(taken >> lane & 1) : m->v[s->a][lane] % 4] |= 1u << lane;
            mask = cases[3];
            for (unsigned i = 0; i < 3; i++)
                mask |= execute(m, s->bodies[i], cases[i], loops);
        }
    }
    return mask;
}

// The order of two branches is not promised, so shared memory is written only where lanes do not
// fork.
static void keep_stores_unambiguous(statement *s, bool has_sibling)
{
    for (; s; s = s->next) {
        s->kind = has_sibling && s->kind == STORE ? OWN_STORE : s->kind;
        for (unsigned i = 0; i < 3; i++)
            keep_stores_unambiguous(s->bodies[i], has_sibling || s->bodies[1]);
    }
}

void make_random_kernel(uint64_t seed, const char *name, FILE *source,
                        uint32_t expected[RANDOM_KERNEL_THREADS][RANDOM_KERNEL_OUTPUTS])
{
    generator *g = zeroed(sizeof *g);
    g->seed = seed * 0x9e3779b97f4a7c15;
    statement *program = generate(g, 0, 0, false);
    keep_stores_unambiguous(program, false);
    fprintf(source, "BEGIN(%s)\n", name);
    print(source, program, 0);
    fputs("END\n", source);

    for (unsigned first = 0; first < RANDOM_KERNEL_THREADS; first += LANES) {
        unsigned count =
            RANDOM_KERNEL_THREADS - first < LANES ? RANDOM_KERNEL_THREADS - first : LANES;
        machine m = {0};
        for (unsigned lane = 0; lane < LANES; lane++) {
            const uint32_t initial[VARIABLES] = {first + lane, (first + lane) * 2654435761u >> 7,
                                                 first / LANES + 3, 5};
            for (unsigned i = 0; i < VARIABLES; i++)
                m.v[i][lane] = initial[i];
        }
        execute(&m, program, ~0u >> (LANES - count), 0);
        for (unsigned i = 0; i < count * VARIABLES; i++)
            expected[first + i / VARIABLES][i % VARIABLES] = m.v[i % VARIABLES][i / VARIABLES];
    }
}
