# After usage.awk: writes bash completion to `output`. A command has the options of its synopsis and
# of its own file. The entries of usage.txt are for each command with a synopsis to itself there.

function add(lists, key, word) {
    if (index(lists[key] " ", " " word " ") == 0)
        lists[key] = lists[key] " " word
}

# Every spelling in "-o, --output DIR" takes a folder.
function add_options(key, words,    count, word, i, spellings) {
    count = split(words, word, /[][ ,|=]+/)
    for (i = 1; i <= count; i++) {
        if (word[i] ~ /^--?[A-Za-z][A-Za-z0-9-]*$/) {
            add(options, key, word[i])
            spellings = (kind == "entry" ? spellings : "") " " word[i]
            continue
        }
        if (word[i] == "DIR")
            folders[key] = folders[key] spellings
        spellings = ""
    }
}

function add_command(name) {
    if (name != "")
        add(actions, "", name)
}

FNR == 1 {
    add_command(file)
}

kind == "synopsis" {
    rest = substr(term, length(program (file == "" ? "" : " " file)) + 2)
    count = match(rest, /^[a-z]+( ?\| ?[a-z]+)*/) ? split(substr(rest, 1, RLENGTH), name, / ?\| ?/) : 0
    for (i = 1; i <= count; i++)
        add(actions, file, name[i])
    command = file == "" && count ? name[1] : file
    if (file == "" && count <= 1)
        shares[command] = 1
    add_options(command, term)
}

kind == "more" {
    add_options(command, text)
}

kind == "entry" {
    add_options(file == "" ? "*" : file, term)
}

function put(line) {
    print line >output
}

function put_case(pattern, key,    shared) {
    shared = key in shares ? "*" : key
    add(options, key, "--help")
    count = split(options[shared], name, " ")
    for (i = 1; i <= count; i++)
        add(options, key, name[i])
    put("    " pattern ")")
    put("        options='" options[key] "'")
    put("        folders='" folders[key] (shared == key ? "" : folders[shared]) " '")
    if (actions[key] != "")
        put("        [[ $COMP_CWORD -ne " (key == "" ? 1 : 2) " ]] || actions='" actions[key] "'")
    put("        ;;")
}

END {
    put("# shellcheck shell=bash\n# Completion for " program ", made from its --help.\n_" program "() {")
    put("    local options folders actions=''")
    put("    case ${COMP_WORDS[*]:1:COMP_CWORD > 1} in")
    commands = split(actions[""], known, " ")
    for (n = 1; n <= commands; n++)
        put_case(known[n], known[n])
    put_case("*", "")
    put("    esac")
    put("    if [[ $folders == *\" $3 \"* ]]; then")
    put("        mapfile -t COMPREPLY < <(compgen -d -- \"$2\")")
    put("    elif [[ $2 == -* ]]; then")
    put("        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$2\")")
    put("    elif [[ -n $actions ]]; then")
    put("        mapfile -t COMPREPLY < <(compgen -f -W \"$actions\" -- \"$2\")")
    put("    fi\n}\ncomplete -o default -o filenames -F _" program " " program)
}
