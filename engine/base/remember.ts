/** Gives a function that makes the value for a key only if it is not among the last `most` that were made. */
export function remembering<Value>(most: number): (key: string, make: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, make) => {
    if (known.has(key)) return known.get(key)!;
    const value = make();
    if (known.size >= most) known.delete(known.keys().next().value!);
    known.set(key, value);
    return value;
  };
}
