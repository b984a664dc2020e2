/** Rhino lets a class be called with or without `new`. */
export function javaClass<Statics extends object>(make: (...given: never[]) => object, statics?: Statics) {
  function construct(...given: never[]) {
    return make(...given);
  }
  return Object.defineProperties(construct, Object.getOwnPropertyDescriptors(statics ?? {})) as typeof construct &
    Statics;
}

/** Bytes as they are, and anything else as its text in UTF-8. */
export const bytesOf = (given: unknown) =>
  ArrayBuffer.isView(given) ? Buffer.from(given as Uint8Array) : Buffer.from(String(given));
