#include "probe/subject.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "addons/auto/code/fields.h"
#include "base/lexer.h"
#include "search/common.h"

enum {
    MOST_KNOBS = 1024,
    MOST_REALS = 16,
    MOST_IN_PLACE = 8
};

bool reads_field(const kli_model *model, const kli_expr *expr, const kli_field *field) {
    if (!expr || !(expr->reads & KLI_READS_LAUNCH))
        return false;
    if (expr->op == KLI_OP_PROBLEM)
        return reads_field(model, model->problem.axes[expr->index], field);
    for (size_t i = 0; i < expr->operand_count; i++)
        if (reads_field(model, expr->operands[i], field))
            return true;
    return !expr->operand_count && expr->field.parameter == field->parameter &&
           expr->field.offset < field->offset + field->size &&
           field->offset < expr->field.offset + expr->field.size;
}

static void find_readers(const kli_model *model, knob *k) {
    k->axis = -1;
    for (int axis = 3; axis-- > 0;) {
        k->axis = reads_field(model, model->problem.axes[axis], &k->field) ? axis : k->axis;
        k->is_size |= k->axis >= 0 || reads_field(model, model->grid.axes[axis], &k->field);
    }
    for (size_t i = 0; i < model->parameter_count; i++)
        k->is_size |= reads_field(model, model->lengths[i], &k->field);
    EACH (expr, model->baked)
        k->is_baked |= reads_field(model, *expr, &k->field);
    k->is_size &= k->kind == WHOLE;
}

static size_t count_reals(const subject *s) {
    size_t count = 0;
    EACH (k, s->knobs)
        count += k->kind == REAL;
    return count;
}

static void add_number(subject *s, const char *name, kli_field field) {
    const capture *c = s->capture;
    kl_type type = field.type; /* NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange): it is one */
    kli_value value;
    bool has_value = kli_value_load(type, (const char *)c->values[field.parameter] + field.offset,
                                    field.first_bit, field.bit_count, &value);
    int bits = field.bit_count ? field.bit_count : 8 * (int)kli_type_size(type);
    bool is_signed = type >= KL_TYPE_INT8 && type <= KL_TYPE_INT64;
    kli_text text = TEXT;
    kli_value_print(value, &text);
    knob k = {.name = name,
              .is_named = c->has_names && has_value && isfinite(kli_as_double(value)),
              .pin = FORMAT("%s == %s", name, string_of(&text)),
              .kind = type == KL_TYPE_BOOL ? FLAG
                      : is_floating(type)  ? REAL
                                           : WHOLE,
              .field = field,
              .captured = has_value ? kli_as_double(value) : 0x1p63,
              .least = is_floating(type) ? -0x1p100
                       : is_signed       ? -ldexp(1, bits - 1)
                                         : 0,
              .most = is_floating(type) ? 0x1p100 : ldexp(1, MIN(bits - is_signed, 52)) - 1,
              .is_block = s->model->spec.parameters[field.parameter].role == KL_ROLE_BLOCK_SIZE};
    find_readers(s->model, &k);
    if (k.kind == REAL && (!isfinite(k.captured) || count_reals(s) == MOST_REALS))
        return;
    if (c->takes_other_values && s->knobs.count < MOST_KNOBS)
        PUSH(s->knobs, k);
    else if (k.is_named && k.kind != REAL)
        PUSH(s->pins, k.pin);
}

static void add_numbers(subject *s, size_t parameter, const kl_member *m) {
    size_t width = kli_type_size(m->type);
    size_t size = m->bit_count ? (m->first_bit + m->bit_count + 7U) / 8 : m->size ? m->size : width;
    if (!width || !kli_type_is_number(m->type) || m->bit_count > 64 ||
        m->offset + size > s->model->spec.parameters[parameter].size)
        return;
    size_t count = m->bit_count ? 1 : size / width;
    for (size_t i = 0; i < count; i++)
        add_number(s, count > 1 ? FORMAT("%s[%zu]", m->name, i) : m->name,
                   (kli_field){(uint32_t)parameter, (uint32_t)(m->offset + i * width),
                               (uint32_t)(size / count), (uint8_t)m->type, m->first_bit,
                               .bit_count = m->bit_count});
}

/* More threads along an axis that the code never looks at would only do the same work twice. */
static bool uses_axis(const capture *c, const int64_t *sizes, size_t axis) {
    for (const kl_source *file = c->code->sources; file->name; file++)
        if (strstr(file->text, FORMAT("Idx.%c", "xyz"[axis])))
            return true;
    return !axis || sizes[axis] > 1;
}

static void add_parameter(subject *s, size_t index) {
    const kl_parameter *p = &s->model->spec.parameters[index];
    for (size_t axis = 0; p->role > KL_ROLE_INPUT && axis < 3; axis++)
        if (uses_axis(s->capture, s->capture->values[index], axis))
            add_numbers(s, index,
                        &(kl_member){FORMAT("%s.%c", p->name, "xyz"[axis]), KL_TYPE_INT64,
                                     .offset = axis * sizeof(int64_t)});
    if (p->role > KL_ROLE_INPUT)
        return;
    add_numbers(s, index, &(kl_member){p->name, p->type, .size = p->size});
    for (const kl_member *m = s->model->spec.members; m->name; m++)
        if (kli_is_member_of(m, p))
            add_numbers(s, index, m);
}

static void add_buffer(subject *s, const replay_options *options, buffer b) {
    const capture *c = s->capture;
    b.samples = take_samples(c, b.captured, &b.element);
    b.is_scratch = is_scratch(c, options, b.name);
    b.is_sorted = kli_strings_have(&c->sorted, b.name);
    b.has_changed = !b.captured || c->regions.items[b.captured->region].reference.path;
    s->captured_bytes += b.captured ? b.captured->size : 0;
    PUSH(s->buffers, b);
}

/* A null pointer that the code does not expect only ends the worker, which costs a second or two.
 */
static bool is_tested(const capture *c, const char *name) {
    for (const kl_source *file = c->code->sources; file->name; file++) {
        kli_lexer lexer = {.at = file->text};
        kli_token before[2] = {0};
        for (kli_token t; (t = kli_lex(&lexer)).kind != KLI_TOKEN_END;
             before[1] = before[0], before[0] = t) {
            const char *next = kli_skip_space(lexer.at);
            bool is_condition = before[1].start &&
                                (strchr("!&|", *before[0].start) || kli_token_is(before[1], "if"));
            if (kli_token_is(t, name) &&
                ((is_condition && *next == ')') || *next == '?' || kli_starts_with(next, "==") ||
                 kli_starts_with(next, "!=") || kli_starts_with(next, "&&") ||
                 kli_starts_with(next, "||")))
                return true;
        }
    }
    return false;
}

/* `a` is NULL for a null pointer. */
static void add_pointer(subject *s, const replay_options *options, size_t index, const kl_member *p,
                        const argument *a) {
    const capture *c = s->capture;
    buffer b = {p->name,
                a,
                a ? a->element
                  : layout_of(s->model->spec.members, p->name, p->element_type, p->element_size),
                .parameter = index,
                .knob = s->knobs.count,
                .at = p->offset};
    uint64_t own = a ? kli_alignment(KLI_CAPTURE_ALIGNMENT +
                                     c->regions.items[a->region].misalignment + a->offset)
                     : 0;
    /* A vector's type asks for its size, and a struct's at most for that. */
    uint64_t least = MIN(kli_alignment(b.element.size), 16);
    knob k = {
        .name = FORMAT("alignment(%s)", p->name),
        .is_named = c->has_names,
        .pin = FORMAT("alignment(%s) %s %" PRIu64, p->name, own ? ">=" : "==", own),
        .kind = ALIGNMENT,
        .may_be_null = own && is_tested(c, p->name),
        .field = {(uint32_t)index, (uint32_t)p->offset, sizeof(void *), .type = KL_TYPE_POINTER},
        .captured = (double)own,
        .least = (double)(own ? MIN(least, own) : least),
        .most = (double)kli_alignment(KLI_CAPTURE_ALIGNMENT)};
    find_readers(s->model, &k);
    PUSH(s->knobs, k);
    add_buffer(s, options, b);
}

static bool leads_to_numbers(kl_type type, kl_type element) {
    return type == KL_TYPE_POINTER && element != KL_TYPE_POINTER && element != KL_TYPE_HANDLE;
}

/* One that was neither followed nor null points to the host, and stays as it is. */
static void add_pointer_members(subject *s, const replay_options *options, size_t index) {
    const kl_parameter *p = &s->model->spec.parameters[index];
    for (const kl_member *m = s->model->spec.members; m->name; m++) {
        if (!leads_to_numbers(m->type, m->element_type) || !kli_is_member_of(m, p) ||
            m->offset + sizeof(void *) > p->size)
            continue;
        const argument *followed = NULL;
        bool is_taken = false; /* by another member of its union */
        EACH (a, s->capture->pointers)
            followed =
                a->holder + s->model->first_argument == index && a->at == m->offset ? a : followed;
        EACH (b, s->buffers)
            is_taken |= b->parameter == index && b->at == m->offset;
        kli_field field = {(uint32_t)index, (uint32_t)m->offset, .size = sizeof(void *)};
        if (!is_taken && (followed || !kli_field_bits(&field, s->capture->values)))
            add_pointer(s, options, index, m, followed);
    }
}

/* A restricted pointer promises that it is not. */
static bool may_be_in_place(const subject *s, const buffer *b) {
    const char *type = s->model->spec.parameters[b->parameter].type_name;
    const kli_strings *options = &s->capture->code->options;
    return b->captured && !b->is_scratch && !kli_strings_have(options, "--restrict") &&
           !kli_strings_have(options, "-restrict") && !(type && strstr(type, "restrict"));
}

static void add_in_place(subject *s) {
    size_t first = s->knobs.count;
    EACH (in, s->buffers) {
        EACH (out, s->buffers) {
            if (in->has_changed || !out->has_changed || !may_be_in_place(s, in) ||
                !may_be_in_place(s, out) || in->captured->size != out->captured->size ||
                in->captured->element_type != out->captured->element_type ||
                in->element.size != out->element.size || s->knobs.count == first + MOST_IN_PLACE)
                continue;
            PUSH(s->knobs, (knob){.name = FORMAT("'%s' in the memory of '%s'", in->name, out->name),
                                  .is_named = true,
                                  .pin = FORMAT("address(%s) != address(%s)", in->name, out->name),
                                  .kind = IN_PLACE,
                                  .most = 1,
                                  .axis = -1,
                                  .input = (size_t)(in - s->buffers.items),
                                  .output = (size_t)(out - s->buffers.items)});
        }
    }
}

static bool were_the_same(const buffer *a, const buffer *b) {
    return a->captured && b->captured && a->captured->region == b->captured->region &&
           a->captured->offset == b->captured->offset;
}

static void add_apart(subject *s) {
    EACH (a, s->buffers) {
        for (const buffer *b = s->buffers.items; b < a; b++) {
            if (were_the_same(a, b) && (a->has_changed || b->has_changed))
                PUSH(s->knobs, (knob){.name = FORMAT("'%s' apart from '%s'", b->name, a->name),
                                      .is_named = true,
                                      .pin = FORMAT("address(%s) == address(%s)", b->name, a->name),
                                      .kind = APART,
                                      .most = 1,
                                      .axis = -1,
                                      .input = (size_t)(a - s->buffers.items),
                                      .output = (size_t)(b - s->buffers.items)});
        }
    }
}

bool stay_together(const subject *s, const double *values, const buffer *a, const buffer *b) {
    EACH (k, s->knobs)
        if (k->kind == APART && values[k - s->knobs.items] > 0 &&
            (a == &s->buffers.items[k->input] || b == &s->buffers.items[k->input]))
            return false;
    return were_the_same(a, b) && values[a->knob] == values[b->knob];
}

void subject_open(subject *s, const capture *c, const replay_options *options) {
    *s = (subject){.capture = c, .model = kli_kernel_model(c->launcher)};
    for (size_t axis = 0; !c->takes_other_values && c->source_hash && axis < 3; axis++)
        PUSH(s->pins, FORMAT("problem_size.%c == %" PRId64, "xyz"[axis], c -> problem[axis]));
    for (size_t i = 0; i < s->model->parameter_count; i++) {
        const kl_parameter *p = &s->model->spec.parameters[i];
        bool is_argument = p->role == KL_ROLE_ARGUMENT;
        if (is_argument && leads_to_numbers(p->type, p->element_type) &&
            (!c->values[i] || c->takes_other_values))
            add_pointer(s, options, i,
                        &(kl_member){p->name, .element_type = p->element_type,
                                     .element_size = p->element_size},
                        c->values[i] ? NULL : &c->arguments.items[i - s->model->first_argument]);
        else if (c->values[i])
            add_parameter(s, i);
        if (is_argument && c->values[i] && p->type == KL_TYPE_HANDLE)
            add_pointer_members(s, options, i);
    }
    if (c->has_names) {
        add_in_place(s);
        add_apart(s);
    }
    EACH (y, c->symbols)
        add_buffer(s, options,
                   (buffer){y->name, y, y->element, .parameter = NO_INDEX, .knob = NO_INDEX});
    s->captured = NEW(double, s->knobs.count);
    for (size_t i = 0; i < s->knobs.count; i++)
        s->captured[i] = s->knobs.items[i].captured;
}

static void store(const kli_field *field, double value, unsigned char *bytes) {
    float single = (float)value;
    uint64_t integer = is_floating(field->type) ? 0 : (uint64_t)(int64_t)value;
    if (is_floating(field->type))
        memcpy(bytes, field->type == KL_TYPE_FLOAT ? (void *)&single : (void *)&value, field->size);
    else if (!field->bit_count)
        memcpy(bytes, &integer, field->size);
    for (unsigned i = 0, at = field->first_bit; i < field->bit_count; i++, at++)
        bytes[at / 8] =
            (unsigned char)((bytes[at / 8] & ~(1U << at % 8)) | (integer >> i & 1) << at % 8);
}

void put_in_place(const subject *s, const double *values, void **args) {
    EACH (k, s->knobs)
        if (k->kind == APART ? stay_together(s, values, &s->buffers.items[k->input],
                                             &s->buffers.items[k->output])
                             : k->kind == IN_PLACE && values[k - s->knobs.items] > 0)
            memcpy(pointer_of(&s->buffers.items[k->input], args),
                   pointer_of(&s->buffers.items[k->output], args), sizeof(void *));
}

bool derive_launch(kli_arena *arena, const subject *s, const kli_device *device,
                   const double *values, launch *l) {
    *l = (launch){values, .args = NEW_IN(arena, void *, s->model->parameter_count)};
    for (size_t i = 0; i < s->model->parameter_count; i++) {
        size_t size = s->model->spec.parameters[i].size;
        l->args[i] = NEW_IN(arena, char, size);
        if (s->capture->values[i])
            memcpy(l->args[i], s->capture->values[i], size);
    }
    EACH (k, s->knobs) {
        double value = *values++;
        if (value != k->captured && (value < k->least || value > k->most) &&
            !(k->may_be_null && value == 0))
            return false;
        if (k->kind == ALIGNMENT && value > 0)
            value += (double)(k - s->knobs.items) * KLI_CAPTURE_ALIGNMENT;
        if (k->kind == ALIGNMENT || (value != k->captured && !is_placement(k)))
            store(&k->field, value, (unsigned char *)l->args[k->field.parameter] + k->field.offset);
    }
    put_in_place(s, l->values, l->args);
    kli_env env = launch_env(l, device, NULL);
    return kli_model_problem(s->model, &env, l->problem) == KL_OK && l->problem[0] &&
           l->problem[1] && l->problem[2];
}

/* Any integer that has grown may be what it follows. One that was null is the longest. */
static double guess_size(const subject *s, const buffer *b, const launch *l) {
    double count = b->captured ? (double)b->captured->size / (double)b->element.size : 1;
    EACH (other, s->buffers)
        if (!b->captured && other->captured)
            count = fmax(count, (double)other->captured->size / (double)other->element.size);
    double growth = 1;
    double of_others = 1;
    for (size_t i = 0; i < s->knobs.count; i++) {
        const knob *k = &s->knobs.items[i];
        double ratio =
            k->kind == WHOLE && !k->is_block ? fmax(l->values[i] / fmax(k->captured, 1), 1) : 1;
        *(k->is_size ? &growth : &of_others) *= ratio;
    }
    return ceil(count * growth * fmin(of_others, 4));
}

size_t buffer_size(const subject *s, const buffer *b, const launch *l, const kli_device *device,
                   const kli_value *config) {
    if (b->parameter == NO_INDEX)
        return b->captured->size;
    if (l->values[b->knob] == 0)
        return 0;
    const kli_expr *length = s->model->lengths[b->parameter];
    kli_env env = launch_env(l, device, config);
    int64_t count = 0;
    if (length && (kli_eval_integer(length, &env, &count) != KL_OK || count < 0))
        return SIZE_MAX;
    double bytes = (length ? (double)count : guess_size(s, b, l)) * (double)b->element.size;
    return bytes < 0x1p48 ? (size_t)bytes : SIZE_MAX;
}
