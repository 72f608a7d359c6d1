// Scripts that run inside a sandbox are imported `with { type: 'text' }`, and bundled as strings.
declare module '*.cjs' {
  const text: string;
  export default text;
}
declare module '*.py' {
  const text: string;
  export default text;
}
declare module '*.sh' {
  const text: string;
  export default text;
}
declare module '*.gradle' {
  const text: string;
  export default text;
}
