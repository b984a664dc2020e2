import { createRequire } from "node:module";

/** A package that few flows need, loaded when a function first asks for it. */
export function onFirstUse<Package>(name: string): () => Package {
  let loaded: Package | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as Package);
}
