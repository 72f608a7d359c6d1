/** Where the basic commands are, whatever a task does to its own PATH. */
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin';

/**
 * The first process of a sandbox. It runs the NUL-separated requests on its standard input, answers in lines of
 * `<event> <id> <value>` on descriptor 3, and ends everything when its input ends, as it does when the runner dies.
 * It is bash because bash starts in a millisecond and reaps orphans. It keeps to what bash 3.2, on macOS, can do.
 *
 * A job's id is also its soft limit on file locks. Linux ignores that limit, yet every descendant inherits it and
 * shows it in /proc, even after setsid, `env -i` or rewriting its own title. Elsewhere the process group must do.
 */
export const SUPERVISOR = `
pipes=$1 family=$2 shell=\${3:-$BASH}
exec 3>&1 >/dev/null 2>&1
# A descriptor that the runner inherited would be a way to the host.
for fd in /dev/fd/*; do fd=\${fd##*/}; [ "$fd" -gt 3 ] && eval "exec $fd>&-"; done

tool() { PATH=${SYSTEM_PATH}:$PATH "$@" 3>&- </dev/null; }
members() {
  if [ -r /proc/self/limits ]; then
    for file in $(tool grep -ls "^Max file locks  *$1 " /proc/[0-9]*/limits); do
      file=\${file%/*}; echo "\${file##*/}"
    done
  elif [ "$2" ]; then tool pgrep -g "$2"; fi
}

# start <id> <input file> <script>. The outer subshell waits; the inner one becomes the job, in a group of its own.
start() {
  (
    set -m
    tool mkfifo "$pipes/$1".{in,out,err} || exit
    echo "open $1" >&3
    (
      exec >"$pipes/$1.out" 2>"$pipes/$1.err" <"$2"
      echo "start $1 \${BASHPID:-$(exec sh -c 'echo $PPID')}" >&3
      exec 3>&-
      set +m
      ulimit -S -x "$1" 2>/dev/null
      eval "$3"
    ) &
    wait $!
    echo "exit $1 $?" >&3
  ) </dev/null &
  echo "waiter $1 $!" >&3
}

# remember <group>, for where there is no /proc. A group that has emptied is forgotten, since its id may be reused.
remember() {
  living=$1
  for group in $groups; do kill -0 -- "-$group" && living="$living $group"; done
  groups=$living
}

# check <id> <waiter>. A job can kill the subshell that would have reported its end.
check() { kill -0 "$2" || echo "exit $1 137" >&3; }

# list <reply id> <id> <group>
list() {
  for pid in $(members "$2" "$3"); do
    words=
    if [ -d /proc/self ]; then
      while IFS= read -r -d '' word; do words="$words $word"; done <"/proc/$pid/cmdline"
    else words=$(tool ps -o command= -p "$pid"); fi
    words=\${words:0:2000}
    [ "$words" ] && echo "process $1 $pid \${words//$'\\n'/ }" >&3
  done
  echo "done $1" >&3
}

# end <id pattern> [group]. It goes round again for what was forked meanwhile.
end() {
  for round in 1 2 3 4 5 6 7 8; do
    pids=$(members "$1" "$2")
    [ "$pids" ] || break
    kill -KILL $pids
  done
}

while IFS= read -r -d '' request; do eval "$request"; done
if [ $$ = 1 ]; then
  # As the first process of its own namespace, it reaches nothing else.
  while kill -KILL -1; do :; done
else
  end "$family[0-9]*"
  [ -r /proc/self/limits ] || for group in $groups; do kill -KILL -- "-$group"; done
fi
echo stopped >&3
`;

/**
 * Runs the supervisor from a copy of bash that nobody may read. Linux then lets no job trace it or open its
 * descriptors through /proc, so that no job can forge an exit code. The name also spares it a `pkill bash`.
 */
export const SEALED = `PATH=${SYSTEM_PATH}:$PATH install -m 111 "$BASH" "$0" && exec "$0" --norc -c "$@" "$BASH"`;
