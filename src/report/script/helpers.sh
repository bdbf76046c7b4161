# shellcheck shell=sh disable=SC2154 # the script that takes these functions sets $out

# call N LABEL COMMAND...: makes call N.
call() {
  file=$out/$1
  printf '\n== %s. %s\n' "$1" "$2"
  shift 2
  "$@" >"$file" 2>&1
}

# begin N LABEL COMMAND...: the same, in the background.
begin() {
  file=$out/$1
  printf '\n== %s. %s, left open\n' "$1" "$2"
  shift 2
  : >"$file"
  "$@" >>"$file" 2>&1 &
  echo $! >"$file.pid"
  trap 'cat "$out"/*.pid 2>/dev/null | xargs kill 2>/dev/null; rm -r "$out"' EXIT
}

# hang_up N SECONDS: gives call N so long to end by itself.
hang_up() {
  read -r pid <"$out/$1.pid" && rm "$out/$1.pid"
  tries=$(($2 * 10))
  while kill -0 "$pid" 2>/dev/null && [ $((tries -= 1)) -ge 0 ]; do sleep 0.1; done
  if kill "$pid" 2>/dev/null; then echo '(still open, so we hung up)' >>"$out/$1"; fi
}

# await N TEXT [LABEL COMMAND...]: waits until answer N has the text, making the call if one is given.
await() {
  number=$1 text=$2 tries=300
  shift 2
  [ $# = 0 ] || { printf '\n== %s. %s, until its state is reached\n' "$number" "$1"; shift; }
  until [ $# = 0 ] || "$@" >"$out/$number" 2>&1; leaves "$number" | grep -qF -- "$text"; do
    [ $((tries -= 1)) -gt 0 ] || { say 'gave up' "on $text in answer $number"; return; }
    sleep 0.1
  done
}

# show N: prints answer N.
show() {
  printf '%s\n' "-- answer $1" "$(tr -d '\000-\010\013-\037\177' <"$out/$1")"
}

say() {
  printf '%-9s %s\n' "$1" "$2" | tr -d '\000-\011\013-\037\177'
}

# just_before TIME: one less in the last digit of its fraction, if that is not zero.
just_before() {
  time=$1 awk 'BEGIN { t = ENVIRON["time"]; match(t, /\.[0-9]+/); f = substr(t, RSTART + 1, RLENGTH - 1)
    print (f + 0 > 0 ? substr(t, 1, RSTART) sprintf("%0" length(f) "d", f - 1) substr(t, RSTART + RLENGTH) : t) }'
}

# take N PATH: a string of answer N, without its quotes.
take() {
  value "$1" "$2" | sed -n 's/^"\(.*\)"$/\1/p' | grep . || { say missing "$2 in answer $1" >&2; false; }
}

value() {
  leaves "$1" | at="$2 " awk 'index($0, ENVIRON["at"]) == 1 { v = substr($0, length(ENVIRON["at"]) + 1) }
    END { print v == "" ? "nothing" : v }'
}

# leaves N: a line for the status, each header and each JSON value of answer N, with its path.
leaves() {
  LC_ALL=C awk 'BEGIN { d = 0; path[0] = "answer"; list[0] = 1; key[0] = 0 }
    { sub(/\r$/, ""); sub(/^\357\273\277/, "") }
    /^HTTP\// { head = 1; print "status", $2; next }
    head { head = NF; $1 = tolower($1); print "header", $0; next }
    /^(event|id|retry)?:/ { next }
    { sub(/^data:/, ""); gsub(/"([^"\\]|\\.)*"|[][{},:]/, "\n&\n"); n = split($0, words, "\n")
      for (i = 1; i <= n; i++) {
        w = words[i]; gsub(/^[ \t\r]+|[ \t\r]+$/, "", w)
        if (w == "" || w == ":" || w == ",") continue
        if (w == "}" || w == "]") { if (d) d--; continue }
        if (!list[d] && key[d] == "") { key[d] = "." substr(w, 2, length(w) - 2); continue }
        if (list[d]) at = path[d] "[" key[d]++ "]"; else { at = path[d] key[d]; key[d] = "" }
        print at, w
        if (w == "{" || w == "[") { path[++d] = at; list[d] = w == "["; key[d] = list[d] ? 0 : "" }
      } }' "$out/$1"
}

# in_url TEXT: the inside of a JSON string, percent-encoded.
in_url() {
  printf '%s\n' "$1" | LC_ALL=C awk '{
    for (i = 1; i < 256; i++) code[sprintf("%c", i)] = i
    for (i = 1; (c = substr($0, i, 1)) != ""; i++) {
      if (substr($0, i, 4) == "\\u00") { printf "%%%s", substr($0, i + 4, 2); i += 5; continue }
      if (c == "\\") c = substr($0, ++i, 1)
      if (c ~ /[-A-Za-z0-9_~]/) printf "%s", c; else printf "%%%02X", code[c]
    } }'
}

# A new UUID.
fresh() {
  od -An -N16 -tx2 /dev/urandom | awk 'NF { print $1 $2 "-" $3 "-4" substr($4, 2) "-8" substr($5, 2) "-" $6 $7 $8 }'
}
