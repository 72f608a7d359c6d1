import { quote } from '../../sandbox/quote.ts';
import { CARGO_SHIM } from '../runners/cargo.ts';
import { GO_SHIM } from '../runners/go.ts';

/** Scripts often set NODE_OPTIONS or PYTHONPATH outright, which would drop the probe; these put it back. */
const NODE_SHIM = `
case $NODE_OPTIONS in *"$folder"*) ;; *) [ -z "$AGENT_RUN_WATCH" ] || export NODE_OPTIONS="--require \\"$folder/probe.cjs\\" $NODE_OPTIONS" ;; esac
exec "$real" "$@"`;
const PYTHON_SHIM = `
case $PYTHONPATH in *"$folder"*) ;; *) [ -z "$AGENT_RUN_WATCH" ] || export PYTHONPATH="$folder\${PYTHONPATH:+:$PYTHONPATH}" ;; esac
exec "$real" "$@"`;

/** A version manager may look its program up on PATH again, and must not find the shim for ever. */
const ONCE = `[ "$AGENT_RUN_SHIM" = "$$ $0" ] && PATH=$path; export AGENT_RUN_SHIM="$$ $0"`;

const SHIMS = [
  { names: 'node', shell: '/bin/sh', body: NODE_SHIM },
  { names: 'python python3 pytest', shell: '/bin/sh', body: PYTHON_SHIM },
  { names: 'go', shell: '$BASH', body: GO_SHIM },
  { names: 'cargo', shell: '$BASH', body: CARGO_SHIM },
];

/** Bash that writes a shim into `$folder/bin` for each of these programs that is on `$path`. */
export function writeShims(): string {
  const calls = SHIMS.map(
    ({ names, shell, body }) => `for name in ${names}; do shim "$name" "${shell}" ${quote(ONCE + body)}; done`,
  );
  return `shim() {
      local IFS=: place
      for place in $path; do
        [[ -f $place/$1 && -x $place/$1 ]] || continue
        [[ $place == /* ]] || place=$PWD/$place
        printf '#!%s\\nreal=%q folder=%q path=%q\\n%s\\n' "$2" "$place/$1" "$folder" "$path" "$3" >"$folder/bin/$1"
        return
      done
    }
    ${calls.join('\n')}
    chmod -R +x "$folder/bin"`;
}
