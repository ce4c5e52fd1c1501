/* Each register gets all that any instruction may put there, in whatever order they run:
 *
 *   constants  the bakeable values that it is computed from
 *   varies     whether anything else goes into it
 *   origins    what it may point into
 */
#include "addons/auto/code/rules.h"

#include <stdlib.h>
#include <sys/param.h>

#include "addons/auto/code/ptx.h"

/* Origins, after a bit for each pointer of the launch. */
#define OWN_MEMORY (UINT64_C(1) << 61) /* local or shared, or a variable */
#define ANY_BUFFER ((UINT64_C(1) << KLI_MOST_RESTRICTED) - 1)
#define LOADED (UINT64_C(1) << 62)

#define FLOATS "f16 f16x2 bf16 bf16x2 f32 f32x2 f64"
#define ORDERED "volatile relaxed acquire release acq_rel mmio cv cg wt async bulk"

static const char arithmetic[] =
    "abs add addc and bfe bfi bfind bmsk bra brev brx clz cnot copysign cos cvt cvta div dp2a dp4a "
    "ex2 fma fns isspacep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt rcp "
    "rem "
    "ret rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh testp xor vabsdiff "
    "vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 "
    "vset "
    "vset2 vset4 vshl vshr vsub vsub2 vsub4";

typedef struct survey {
    const kli_auto_variant *variant;
    const char *parameter_stem;
    kli_instructions all;
    bool has_changed;
} survey;

static bool is(const kli_instruction *i, const char *stems) {
    return kli_is_one_of(i->stem, stems);
}

static void join(survey *s, kli_ptx_name *into, const kli_ptx_name *from) {
    s->has_changed |= (from->constants & ~into->constants) || (from->origins & ~into->origins) ||
                      from->varies > into->varies;
    into->constants |= from->constants;
    into->origins |= from->origins;
    into->varies |= from->varies;
}

static size_t width_of(const kli_instruction *i) {
    const char *type = strrchr(i->code, '.');
    return type ? strtoul(type + strcspn(type, "0123456789"), NULL, 10) / 8 : 0;
}

static uint64_t overlapping(const kli_named_fields *fields, size_t most, kli_field read) {
    uint64_t bits = 0;
    for (size_t i = 0; i < MIN(fields->count, most); i++) {
        const kli_field *own = &fields->items[i].field;
        if (own->parameter == read.parameter && own->offset < read.offset + read.size &&
            read.offset < own->offset + own->size)
            bits |= UINT64_C(1) << i;
    }
    return bits;
}

static kli_ptx_name from_parameter(const survey *s, size_t index, size_t offset, size_t size) {
    const kli_auto_variant *v = s->variant;
    kli_ptx_name found = {0};
    for (size_t at = offset; !index && at < MIN(offset + size, sizeof v->as_written); at++)
        found.constants |= UINT64_C(1) << at / sizeof *v->as_written;
    if (index) {
        kli_field read = {(uint32_t)(v->model->first_argument + index - 1), (uint32_t)offset,
                          .size = (uint32_t)size};
        found.constants = overlapping(&v->fields->integers, KLI_MOST_BAKED, read)
                          << KLI_SHAPE_NUMBERS;
        found.origins = overlapping(&v->fields->pointers, KLI_MOST_RESTRICTED, read);
    }
    found.varies = !found.constants;
    return found;
}

static kli_ptx_name from_memory(const survey *s, const kli_instruction *i, size_t result) {
    const char *name = i->address->text;
    size_t width = width_of(i);
    if (kli_instruction_has(i, "param") && kli_starts_with(name, s->parameter_stem))
        return from_parameter(s, strtoul(name + strlen(s->parameter_stem), NULL, 10),
                              (size_t)i->offset + result * width, width);
    bool is_given = !i->is_in_entry && kli_instruction_has(i, "param") && strstr(name, "_param_");
    uint64_t origins = strstr(name, KLI_POINTER) ? OWN_MEMORY : is_given ? ANY_BUFFER : LOADED;
    return (kli_ptx_name){.varies = true, .origins = width >= sizeof(void *) ? origins : 0};
}

/* A product is an offset, whatever it was made of; only the last operand of a mad is added. */
static bool keeps_address(const kli_instruction *i, const kli_ptx_name *const *operand) {
    if (is(i, "mad"))
        return *operand == i->operands.items[i->operands.count - 1];
    return !is(i, "mul shl shr div rem setp set") && !kli_instruction_has(i, FLOATS " s32");
}

static void spread(survey *s, const kli_instruction *i) {
    for (size_t n = 0; n < i->results.count; n++) {
        kli_ptx_name *result = i->results.items[n];
        if (i->address) {
            kli_ptx_name loaded = from_memory(s, i, n);
            join(s, result, &loaded);
            continue;
        }
        KLI_EACH (operand, i->operands) {
            kli_ptx_name part = **operand;
            if (!part.is_register)
                part =
                    (kli_ptx_name){.varies = true, .origins = *part.text == '%' ? 0 : OWN_MEMORY};
            part.origins =
                keeps_address(i, (const kli_ptx_name *const *)operand) ? part.origins : 0;
            part.varies |= !is(i, arithmetic);
            join(s, result, &part);
        }
    }
}

static bool is_blind_atomic(const kli_instruction *i) {
    KLI_EACH (result, i->results)
        if ((*result)->is_read)
            return false;
    return is(i, "atom red");
}

static bool is_plain(const kli_instruction *i) {
    return is(i, arithmetic) || (is(i, "call") && !i->unknown_callee) ||
           (is(i, "ld ldu st prefetch") && !kli_instruction_has(i, ORDERED));
}

static const char *against_remapping(kli_arena *arena, const kli_instruction *i) {
    if (i->unknown_callee)
        return kli_format(arena, "the kernel calls %s", i->unknown_callee);
    if (kli_instruction_has(i, "shared"))
        return "the kernel uses shared memory";
    KLI_EACH (operand, i->operands)
        if (*(*operand)->text == '%' && !(*operand)->is_register)
            return kli_format(arena,
                              "the kernel reads %s outside its body's own threadIdx, blockIdx, "
                              "blockDim and gridDim",
                              (*operand)->text);
    if (is_plain(i) ||
        (is_blind_atomic(i) &&
         !kli_instruction_has(i, FLOATS " acquire release acq_rel async cta cluster exch cas")))
        return "";
    return kli_format(arena, "the kernel has %s%s", i->code,
                      is(i, "atom") && !is_blind_atomic(i) ? ", and uses its result" : "");
}

static const char *against_restrict(kli_arena *arena, const survey *s) {
    const kli_named_fields *pointers = &s->variant->fields->pointers;
    if (pointers->count > KLI_MOST_RESTRICTED)
        return "the kernel has too many pointers";
    uint64_t read = 0;
    uint64_t written = 0;
    const char *telling = NULL; /* what lets a thread see another's writes */
    KLI_EACH (i, s->all) {
        if (i->unknown_callee && !kli_is_one_of(i->unknown_callee, "vprintf __assertfail"))
            return kli_format(arena, "the kernel calls %s", i->unknown_callee);
        telling = telling || is_plain(i) || is(i, "call trap") ? telling : i->code;
        if (!i->address || !i->address->is_register ||
            (kli_instruction_has(i, "shared local param const") &&
             !kli_instruction_has(i, "global")))
            continue;
        uint64_t origins = i->address->origins;
        if (!origins || (origins & LOADED) || kli_instruction_has(i, "bulk"))
            return "the kernel adds to an address, or makes one of, 64 bits that it has loaded "
                   "from memory or was given as a number";
        read |= is(i, "st") || is_blind_atomic(i) || kli_instruction_has(i, "store") ? 0 : origins;
        written |= is(i, "ld ldu prefetch cp") || kli_instruction_has(i, "load") ? 0 : origins;
    }
    for (size_t p = 0; telling && p < pointers->count; p++)
        if ((read & written) >> p & 1)
            return kli_format(arena,
                              "the kernel both reads and writes '%s', and has %s, so a thread may "
                              "see another's writes",
                              pointers->items[p].name, telling);
    return "";
}

/* A loop's counter becomes a constant too, once its bound is one and the loop is unrolled. A GPU
 * shifts by the whole width as programs expect, but a compiler that sees it may give anything. */
static uint64_t find_opaque(const survey *s) {
    uint64_t opaque = 0;
    uint64_t bounds = 0;
    bool converts_counter = false;
    KLI_EACH (i, s->all) {
        bool is_float = !i->address && kli_instruction_has(i, FLOATS);
        KLI_EACH (operand, i->operands) {
            if ((*operand)->varies || !(*operand)->is_register)
                continue;
            opaque |= is_float ? (*operand)->constants : 0;
            opaque |=
                is(i, "shl shr") && operand == i->operands.items + 1 ? (*operand)->constants : 0;
            bounds |= is(i, "setp") ? (*operand)->constants : 0;
            converts_counter |=
                is_float && is(i, "cvt") && (!(*operand)->constants || (*operand)->writes > 1);
        }
    }
    return opaque | (converts_counter ? bounds : 0);
}

kl_status kli_read_rules(kli_arena *arena, const char *ptx, const char *entry,
                         const kli_auto_variant *variant, kli_auto_rules *rules) {
    survey s = {variant, kli_format(arena, "%s_param_", entry), .has_changed = true};
    KLI_NEED(s.parameter_stem);
    KLI_TRY(kli_ptx_instructions(arena, ptx, entry, &s.all));
    while (s.has_changed) {
        s.has_changed = false;
        KLI_EACH (i, s.all)
            spread(&s, i);
    }
    const char *remapping = "";
    for (size_t i = 0; i < s.all.count && remapping && !*remapping; i++)
        remapping = against_remapping(arena, &s.all.items[i]);
    const char *restricting = against_restrict(arena, &s);
    KLI_NEED(remapping && restricting);
    *rules = (kli_auto_rules){*remapping ? remapping : NULL, *restricting ? restricting : NULL,
                              .opaque = find_opaque(&s)};
    return KL_OK;
}
