import { setFlagsFromString } from 'node:v8';

// Loading a command makes V8 enlarge its young generation by 15 MB, which a process that mostly waits never gains from.
setFlagsFromString('--semi-space-growth-factor=1');
