/** What `set_dependency` asks for. */
export interface Dependency {
  name: string;
  version: string;
  dev?: boolean;
}

/** A file's text in the user's tree, and with a patch. That of a missing file is empty. */
export interface Revision {
  before: string;
  after: string;
}

/** What a patch does to one project's dependency files. */
export interface Update {
  manifests: Revision[];
  /** Absent where the project keeps none. */
  lockfile?: Revision;
  /** Nothing installed outside the tree can reach the user's machine. */
  isSandboxed: boolean;
}

/**
 * One package manager. Its commands are bash, run in the folder of the lockfile. `lock` and `install.online` have the
 * network, so they may run no code of a package, and nothing may follow the step that puts packages in place.
 */
export interface PackageManager {
  name: string;
  /** Matches a manifest's path. */
  manifest: RegExp;
  /** A folder in which a project may keep several manifests. */
  manifestFolder?: string;
  lockfiles: string[];
  /** For managers whose lockfiles have the same name. */
  writes?: (lockfile: string) => boolean;
  /** It takes a project that has no lockfile, and then `makes` one or goes `without`. */
  unlocked?: 'makes' | 'without';
  /** Matches the manifest or the lockfile of a project that installs those in the folders below it. */
  workspace?: RegExp;
  /** Match what is only a package's name, and only a version or a range. */
  names: RegExp;
  versions: RegExp;
  /** The packages that a manifest names, and those that a lockfile pins. Both may throw on a broken file. */
  declared: (manifest: string) => Dependency[];
  locked?: (lockfile: string) => Dependency[];
  /** The manifest with the dependency added or changed. */
  declare: (manifest: string, dependency: Dependency) => string;
  /** The user's manifest with only the patch's changes to its dependencies. Throws if one is not from a registry. */
  admit: (manifest: Revision) => string;
  /** Every address and path from which a lockfile takes packages. */
  sources?: (lockfile: string) => string[];
  /** Prints the addresses of the project's registries. */
  registries?: string;
  /** The project's own settings, by file, without what would run a package once it is installed. */
  settings?: Record<string, (text: string) => string>;
  env?: Record<string, string>;
  /** Brings the lockfile into step with the manifests, and installs nothing. `name` is a package just declared. */
  lock?: (name?: string) => string;
  /** Adds to what is installed, and fails if the lockfile is out of step. */
  install: (update: Update) => { online: string; offline?: string };
  /** `install.online` leaves no package where another command could come to run it. */
  onlyDownloads?: boolean;
  /** Matches its complaint of a lockfile that is out of step. */
  outOfStep?: RegExp;
  /** Prints the folders and files of an installed package. It runs in the manifest's folder, with no network. */
  locate: (dependency: Dependency) => string;
  /** Matches the files of a package that declare what it offers, the best kind first. */
  declarations: RegExp[];
}
