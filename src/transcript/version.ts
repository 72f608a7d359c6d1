// Apart from format.ts, so that a run need not build its schemas.
export const FORMAT_VERSION = 1;
