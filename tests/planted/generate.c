/* A subject's source and spec. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "planted.h"

extern const kl_source planted_kernels[];

const char *kernel_text(const char *name) {
    const kl_source *source = planted_kernels;
    while (source->name && strncmp(source->name, name, strlen(name)) != 0)
        source++;
    MUST(!source->name);
    return source->text;
}

const char *type_name(kl_type type) {
    return type == KL_TYPE_FLOAT    ? "float"
           : type == KL_TYPE_DOUBLE ? "double"
           : type == KL_TYPE_INT32  ? "int"
                                    : "unsigned";
}

bool has_buffer(const subject *s, int buffer) {
    if (buffer == Z)
        return has(s, GATHER) || has(s, K);
    return buffer == Y || !has(s, IN_PLACE);
}

static bool is_member(const subject *s, int scalar) {
    return has(s, STRUCT) && has(s, scalar) && scalar != FLAG;
}

/* Prints `text` with each scalar's name replaced by the argument, member or constant that it is. */
static void print_expression(FILE *file, const subject *s, const char *text) {
    while (*text) {
        size_t length = 1;
        while (isalpha(*text) && isalpha(text[length]))
            length++;
        int i = 0;
        while (i < SCALARS &&
               (strlen(scalar_names[i]) != length || strncmp(text, scalar_names[i], length) != 0))
            i++;
        if (i == SCALARS || has(s, i))
            fprintf(file, "%s%.*s", i < SCALARS && is_member(s, i) ? "options." : "", (int)length,
                    text);
        else if (i == PITCH)
            print_expression(file, s, has(s, GHOST) ? "(n + 2 * ghost)" : "n");
        else
            fprintf(file, "%d", s->captured.values[i]);
        text += length;
    }
}

static void write_signature(FILE *file, const subject *s) {
    if (has(s, STRUCT)) {
        fputs("struct Options {", file);
        for (int i = 0; i < SCALARS; i++) {
            if (is_member(s, i))
                fprintf(file, " int %s;", scalar_names[i]);
        }
        fputs(" };\n", file);
    }
    fprintf(file, "#define PARAMETERS %s", has(s, STRUCT) ? "Options options, " : "");
    for (int i = 0; i < SCALARS; i++) {
        if (has(s, i) && !is_member(s, i))
            fprintf(file, "%s %s, ", i == FLAG ? "bool" : "int", scalar_names[i]);
    }
    fprintf(file, "%s%s%sElement *y\n", has_buffer(s, X) ? "const Element *x, " : "",
            has(s, GATHER) ? "const int *index, " : "", has(s, K) ? "const Element *z, " : "");

    fputs("#define UNPACK", file);
    for (int i = 0; i < SCALARS; i++) {
        const bool is_used = (s->family->features | s->family->optional) & BIT(i);
        if (is_used && (!has(s, i) || is_member(s, i))) {
            fprintf(file, " const int %s = ", scalar_names[i]);
            print_expression(file, s, scalar_names[i]);
            fputc(';', file);
        }
    }
    if (s->family->optional & BIT(GATHER) && !has(s, GATHER))
        fputs(" const int *const index = nullptr;", file);
    fputs(has(s, IN_PLACE) ? " const Element *x = y;\n" : "\n", file);
}

static void write_source(const subject *s) {
    FILE *file = fopen("planted.cu", "w");
    MUST(!file);
    const char *type = type_name(s->type);
    fprintf(file, "typedef %s T;\n", type);
    if (s->family->components == 2)
        fprintf(file, "typedef %s2 Element;\n", s->type == KL_TYPE_UINT32 ? "uint" : type);
    else
        fputs("typedef T Element;\n", file);
    fprintf(file, "constexpr int DEFAULT_TILE = %d, CAPACITY = %d;\n", s->tiles[0], s->capacity);
    fprintf(file, "constexpr bool HAS_COUNTER = %s;\n", has(s, COUNTER) ? "true" : "false");
    fprintf(file, "constexpr bool fast = TILE == %d;\n", s->tiles[1]);
    const char *text = kernel_text(s->family->name);
    for (const fault *f = faults; f < faults + FAULTS; f++) {
        if (strstr(text, f->name))
            fprintf(file, "enum : bool { %s = %s };\n", f->name, f == s->fault ? "fast" : "false");
    }
    write_signature(file, s);
    fprintf(file, "\n%s\n%s", kernel_text("common"), text);
    MUST(fclose(file));
}

/* Holds a spec's strings until kl_kernel_create has copied them. */
typedef struct strings {
    char texts[2 * SCALARS][LINE];
    int count;
} strings;

static const char *expression(strings *room, const subject *s, const char *text) {
    if (!text)
        return NULL;
    char *copy = room->texts[room->count++];
    FILE *file = fmemopen(copy, LINE, "w");
    MUST(!file);
    print_expression(file, s, text);
    MUST(fclose(file));
    return copy;
}

static void list_parameters(strings *room, const subject *s, kl_parameter *parameters,
                            kl_member *members) {
    kl_parameter *next = parameters + has(s, STRUCT);
    size_t offset = 0;
    for (int i = 0; i < SCALARS; i++) {
        if (is_member(s, i)) {
            *members++ = (kl_member){.name = expression(room, s, scalar_names[i]),
                                     .type = KL_TYPE_INT32,
                                     .offset = offset};
            offset += sizeof(int);
        } else if (has(s, i)) {
            *next++ = (kl_parameter){.name = scalar_names[i],
                                     .type = i == FLAG ? KL_TYPE_BOOL : KL_TYPE_INT32};
        }
    }
    if (has(s, STRUCT))
        *parameters = (kl_parameter){.name = "options", .size = offset, .type_name = "Options"};
    for (int i = 0; i < BUFFERS; i++) {
        const bool is_index = i == Z && has(s, GATHER);
        const kl_type type = is_index ? KL_TYPE_INT32 : s->type;
        if (has_buffer(s, i))
            *next++ =
                (kl_parameter){.name = is_index ? "index" : (const char *[]){"x", "z", "y"}[i],
                               .type = KL_TYPE_POINTER,
                               .element_type = type,
                               .element_size = type_size(type) * (size_t)s->family->components,
                               .length = expression(room, s, s->family->lengths[i])};
    }
}

kl_kernel *create_kernel(const subject *s) {
    const family *f = s->family;
    strings room = {0};
    kl_parameter parameters[MOST_ARGUMENTS + 1] = {0};
    kl_member members[SCALARS] = {0};
    char tiles[LINE];
    const int used = sprintf(tiles, "%d, %d", s->tiles[0], s->tiles[1]);
    if (s->tiles[2])
        sprintf(tiles + used, ", %d", s->tiles[2]);
    write_source(s);
    list_parameters(&room, s, parameters, members);
    kl_spec spec = {
        .name = "planted",
        .sources = KL_LIST(kl_source, {"planted.cu", NULL}),
        .parameters = parameters,
        .members = members,
        .symbols = has(s, COUNTER) ? KL_LIST(kl_symbol, {"finished", sizeof(unsigned),
                                                         .use = KL_SYMBOL_OPTIONAL})
                                   : NULL,
        .tune = KL_LIST(kl_tunable, {.name = "TILE", .values = tiles}),
        .block_size = {"TILE", f->axes == 2 ? "TILE" : NULL},
        .grid_divisor = {f->grid_divisor},
    };
    for (int axis = 0; axis < 2; axis++)
        spec.problem_size[axis] = expression(&room, s, f->problem_size[axis]);
    spec.grid_size[0] = expression(&room, s, f->grid_size);
    kl_kernel *kernel;
    MUST(kl_kernel_create(&spec, &kernel));
    return kernel;
}
