/** A copy that other threads can read without copying it again. */
export function sharedCopy<Numbers extends Int32Array | Uint8Array>(array: Numbers): Numbers {
  if (array.buffer instanceof SharedArrayBuffer) return array;
  const Kind = array.constructor as new (buffer: SharedArrayBuffer) => Numbers;
  const copy = new Kind(new SharedArrayBuffer(array.byteLength));
  copy.set(array);
  return copy;
}
