#include "tuner/pch.h"

#include <unistd.h>

#include "addons/common/side_by_side.h"
#include "base/file.h"
#include "base/lexer.h"
#include "base/log.h"
#include "compile/headers.h"

/* The library headers that precede all of the kernel's own code, and then its own headers. */
static kli_strings leading_headers(const kli_code *code) {
    kli_strings headers = {0};
    bool has_own = false;
    EACH (header, code->headers) {
        has_own |= **header != '<';
        PUSH(headers, *header);
    }
    kli_lexer lexer = {.at = code->sources->text};
    while (!has_own && kli_lex(&lexer).kind == KLI_TOKEN_HASH &&
           kli_token_is(kli_lex(&lexer), "include")) {
        kli_token token = kli_lex(&lexer);
        if (token.kind != KLI_TOKEN_HEADER || token.length < 3 ||
            !kli_is_library_header(copy_of(token.start + 1, token.length - 2)))
            break;
        PUSH(headers, copy_of(token.start, token.length));
        kli_lex(&lexer);
    }
    return headers;
}

bool pch_may_pay(const capture *c) {
    kli_strings headers = leading_headers(c->code);
    EACH (header, headers)
        if (**header == '<' && kli_is_heavy_header(copy_of(*header + 1, strlen(*header) - 2)))
            return true;
    return false;
}

/* What comes before the first macro of the spec is the same in every configuration. */
static const char *with_stop(kli_arena *arena, const pch *p, const char *text) {
    /* The first line is a #line, which would turn precompiling off. */
    text = strchr(text, '\n');
    const char *stop = text;
    EACH (header, p->code.headers) {
        const char *line = must(kli_format(arena, "\n#include %s\n", *header));
        if (**header == '<' && strstr(stop, line))
            stop = strstr(stop, line) + strlen(line) - 1;
    }
    return must(kli_format(arena, "%.*s\n#pragma nv_hdrstop%s", (int)(stop - text), text, stop));
}

static bool compile(kli_arena *arena, const pch *p, const kli_value *config, kli_image *image) {
    kli_program program;
    const char *log;
    if (capture_program(arena, p->capture, &p->code, config, p->device, &program) != KL_OK)
        return false;
    program.text = with_stop(arena, p, program.text);
    kl_status status = p->backend->compile(arena, &program, p->device, image, &log);
    kli_log(KL_LOG_DEBUG, "with a precompiled header: %s", status == KL_OK ? log : kl_last_error());
    return status == KL_OK;
}

void pch_consider(pch *p, const kli_value *config, const kli_image *plain) {
    if (!p->folder || p->was_tried)
        return;
    p->was_tried = true;
    const kli_code *own = p->capture->code;
    const char *folder = FORMAT("%s/%d", p->folder, (int)getpid());
    p->code = *own;
    p->code.headers = leading_headers(own);
    p->code.options = (kli_strings){0};
    EACH (option, own->options)
        PUSH(p->code.options, *option);
    PUSH(p->code.options, "--pch");
    PUSH(p->code.options, FORMAT("--pch-dir=%s", folder));
    kli_arena arena = {0};
    kli_image image;
    p->is_valid = kli_make_folders(folder, 0700) == KL_OK && compile(&arena, p, config, &image) &&
                  image.size == plain->size && memcmp(image.bytes, plain->bytes, image.size) == 0;
    kli_log(KL_LOG_DEBUG, "precompiled headers give %s binary",
            p->is_valid ? "the same" : "another");
    kli_arena_free(&arena);
}

bool pch_compile(kli_arena *arena, const pch *p, const kli_value *config, kli_image *image) {
    return p->is_valid && compile(arena, p, config, image);
}
