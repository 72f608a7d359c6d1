const CACHES = /(^|\/)(__pycache__|\.(pytest_|mypy_|ruff_)?cache|\.hypothesis|\.nyc_output|\.tap|\.vitest|\.gradle)\//;
const INSTALLS =
  /(^|\/)(node_modules|\.?venv|[^/]*\.egg-info|target\/(debug|release|tmp|(test-)?classes|surefire[^/]*|maven[^/]*))\//;
const LEFTOVERS = /(\.(log|pyc|class|o|orig|rej|bak|pid|prof|tsbuildinfo)|~|(^|\/)(\.coverage|nohup\.out))$/;

/** Tells files that running things leaves behind from files that someone meant to write. */
export class ByProducts {
  readonly #files = new Set<string>();
  readonly #shapes = new Set<string>();

  /** The tests wrote this file. */
  add(file: string): void {
    this.#files.add(file);
    this.#shapes.add(shapeOf(file));
  }

  has(file: string): boolean {
    return this.#files.has(file);
  }

  /** For files that the user's tree does not have. */
  resembles(file: string): boolean {
    return this.#shapes.has(shapeOf(file)) || [CACHES, INSTALLS, LEFTOVERS].some((pattern) => pattern.test(file));
  }
}

/** The name without the parts that change from run to run: times, process ids and random letters. */
function shapeOf(file: string): string {
  return file
    .replace(/[a-z\d]*\d[a-z\d]*/gi, (part) => (/^\d+$|.{6}/.test(part) ? '#' : part))
    .replace(/(?<=[-_])[a-z]{0,5}[A-Z][a-zA-Z]*(?=\/)/g, '#');
}
