/* libclang does not show what a template instantiates, but its messages name it. */
#include "klgen/clang/launched.h"

#include <stdlib.h>

#include "klgen/clang/cxx_names.h"

static const char *instantiation_note(CXDiagnostic diagnostic) {
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        const char *text =
            take_string(clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i)));
        if (kli_starts_with(text, "in instantiation of function template"))
            return text;
    }
    return NULL;
}

/* These have bodies of their own, and are never instantiated. */
static enum CXChildVisitResult add_specialization(CXCursor cursor, CXCursor parent,
                                                  CXClientData found) {
    (void)parent;
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_Namespace)
        return CXChildVisit_Recurse;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor) ||
        !(annotations_of(clang_getSpecializedCursorTemplate(cursor)) & SAYS_GLOBAL))
        return CXChildVisit_Continue;
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    const char *name = qualified_name(cursor);
    const char *head = strstr(take_string(clang_getCursorPrettyPrinted(cursor, policy)),
                              FORMAT("%s<", unqualified(name)));
    clang_PrintingPolicy_dispose(policy);
    if (head)
        PUSH(*(launched_instances *)found,
             (launched_instance){NULL, name, template_arguments_in(head)});
    return CXChildVisit_Continue;
}

launched_instances find_launched(parse_request request) {
    request.view = VIEW_INSTANCES;
    parse *p = parse_source(&request);
    launched_instances found = {0};
    for (unsigned i = 0; i < clang_getNumDiagnostics(p->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(p->unit, i);
        const char *mark =
            strstr(take_string(clang_getDiagnosticSpelling(diagnostic)), INSTANCE_MARK);
        const char *note = mark ? instantiation_note(diagnostic) : NULL;
        size_t index = note ? strtoul(mark + strlen(INSTANCE_MARK), NULL, 10) : SIZE_MAX;
        EACH (each, p->o->items)
            if ((*each)->index == index)
                PUSH(found, (launched_instance){*each, NULL, template_arguments_in(note)});
        clang_disposeDiagnostic(diagnostic);
    }
    clang_visitChildren(clang_getTranslationUnitCursor(p->unit), add_specialization, &found);
    parse_free(p);
    return found;
}
