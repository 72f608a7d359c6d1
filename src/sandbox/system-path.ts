/** Where the basic commands are, whatever a task does to its own PATH. */
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin';
