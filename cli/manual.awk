# After usage.awk: writes the man page `page` to `output`.

function put(line) {
    print line >output
}

function escaped(words,    result, i, c) {
    result = "\\&"
    for (i = 1; i <= length(words); i++) {
        c = substr(words, i, 1)
        result = result (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    return result
}

function begin_section(name) {
    section = name
    put(".SH " name)
}

FNR == 1 {
    put(".TH " toupper(page) " 1 \"\" \"klgen " version "\"\n.nh\n.ad l")
    begin_section("NAME")
    put(page " \\- " (file == "" ? summary : "the " file " command of " program))
    begin_section("SYNOPSIS")
}

kind == "heading" {
    begin_section(toupper(substr(text, 1, length(text) - 1)))
}

kind == "prose" && previous != "prose" && sub(/^Exit status: /, "", text) {
    begin_section("EXIT STATUS")
    previous = "heading"
}

section == "SYNOPSIS" && (kind == "prose" || kind == "entry") {
    begin_section(kind == "prose" ? "DESCRIPTION" : "OPTIONS")
    previous = "heading"
}

kind == "prose" {
    put((previous ~ /prose|heading/ ? "" : ".PP\n") escaped(text))
}

kind == "synopsis" {
    put(".HP 4\n\\fB" escaped(term) "\\fR" (meaning == "" ? "" : "\n.br\n" escaped(meaning)))
}

kind == "more" {
    put("\\fB" escaped(text) "\\fR")
}

kind == "entry" {
    put(".TP\n\\fB" escaped(term) "\\fR" (meaning == "" ? "" : "\n" escaped(meaning)))
}

kind == "detail" {
    put((previous ~ /synopsis|more/ ? ".br\n" : "") escaped(text))
}

kind == "example" {
    put((previous == "example" ? ".br\n" : ".IP\n") escaped(text))
}

END {
    begin_section("SEE ALSO")
    if (page == "kltune")
        put("Each command has its own page, such as\n.BR kltune\\-run (1).\n.PP")
    put(".BR " (page == "kltune" ? "klgen" : "kltune") " (1),")
    put("and the manual in\n.I share/doc/klgen\nunder the prefix that klgen is installed in.")
}
