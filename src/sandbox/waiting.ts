export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = (): void => (clearTimeout(timer), resolve(true));
    promise.then(settle, settle);
  });
}

/** `Promise.withResolvers`, except that an unhandled rejection is no error. */
export function deferred<T>(): PromiseWithResolvers<T> {
  const resolvers = Promise.withResolvers<T>();
  resolvers.promise.catch(() => {});
  return resolvers;
}
