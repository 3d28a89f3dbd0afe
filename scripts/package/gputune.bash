# shellcheck shell=bash
# Completion for gputune. Commands and options come from the program's own help.

_gputune() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 command='' words='' i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --)
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return 0
            ;;
        -* | help) ;;
        *) command=${command:-${COMP_WORDS[i]}} ;;
        esac
    done
    if [[ -z $command ]]; then
        words=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')
        [[ $word != -* ]] || words='--help --json --version'
    else
        local help
        help=$("$program" "$command" --help 2>/dev/null)
        # With no reply the shell offers files, which suit neither a number nor a name.
        if [[ $before == --* && $help =~ " $before "([A-Z]+) ]]; then
            [[ ${BASH_REMATCH[1]} =~ FILE|PROFILE|LOG|OUT|WORKLOAD ]] ||
                compopt +o default 2>/dev/null
            return 0
        fi
        [[ $word == -* ]] || return 0
        words=$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _gputune gputune
