# Reads the texts that --help prints, for manual.awk and completion.awk. Sets `text` to the line
# without its indent, `file` to the command that the file is named for ("" for usage.txt), and
# `kind` to one of:
#
#   blank
#   heading    "Options:", at the margin and after a blank line
#   prose      anything else at the margin
#   synopsis   begins with `program`, after "Usage:" or indented
#   more       goes on with a synopsis, beginning with a bracket
#   entry      indented: a `term`, then two spaces and its `meaning`; or an option alone
#   detail     indented further than the synopsis or entry before it
#   example    anything else that is indented

FNR == 1 {
    file = FILENAME
    sub(/.*\//, "", file)
    sub(/(^usage)?\.txt$/, "", file)
    kind = "blank"
}

{
    previous = kind
    text = $0
    sub(/^Usage:/, "      ", text)
    indent = match(text, /[^ ]/) - 1
    sub(/^ +/, "", text)
    is_inside = previous ~ /synopsis|more|entry|detail/ && indent > item_indent
    if (text == "")
        kind = "blank"
    else if (indent == 0)
        kind = previous == "blank" && text ~ /^[A-Za-z ]+:$/ ? "heading" : "prose"
    else if (index(text " ", program " ") == 1 && !is_inside)
        kind = "synopsis"
    else if (is_inside && previous ~ /synopsis|more/ && text ~ /^\[/)
        kind = "more"
    else if (is_inside && (text !~ /^--?[A-Za-z]/ || indent > item_indent + 4))
        kind = "detail"
    else
        kind = text ~ /^-|  / ? "entry" : "example"
    if (kind == "synopsis" || kind == "entry") {
        item_indent = indent
        gap = index(text "  ", "  ")
        term = substr(text, 1, gap - 1)
        meaning = substr(text, gap)
        sub(/^ +/, "", meaning)
    }
}
