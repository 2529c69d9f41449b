# Completion of kerngauge. It takes verbs and options from --help, so it cannot fall behind.
# shellcheck shell=bash

_kerngauge() {
  local word=$2 previous=$3 verb=() choices help
  [[ $COMP_CWORD -le 1 || ${COMP_WORDS[1]} == -* || ${COMP_WORDS[1]} == help ]] || verb=("${COMP_WORDS[1]}")
  [[ ${verb[0]-} != baseline || $COMP_CWORD -le 2 ]] || verb+=("${COMP_WORDS[2]}")
  help=$("${1/#\~/$HOME}" "${verb[@]}" --help 2>/dev/null)
  case $previous in
    --device) choices="cpu gpu cuda opencl dpu" ;;
    --phase) choices="first steady cold upload download roundtrip all" ;;
    --preset) choices="quick full published driver" ;;
    --format) choices="csv bencher" ;;
    --metric) choices="time cpu_time instructions allocations" ;;
    --by) choices=host ;;
    --against) choices=auto ;;
    --board) choices="zcu102 zcu104 kv260 ultra96 all" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$(grep -oE -- '^ +(-[a-z], ?)?--[a-z0-9-]+(, ?--[a-z0-9-]+)*' <<<"$help" | grep -oE -- '--[a-z0-9-]+')
      else
        choices=$(sed -nE '/^subcommands:/I,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$choices" -- "${word##*,}")
}

complete -o default -F _kerngauge kerngauge
