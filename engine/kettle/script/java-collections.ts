import { plain } from "../../compute/script/values.ts";

/** An array that also has the methods of Java's lists. */
export function arrayList(given: Iterable<unknown> | number = []) {
  const list: unknown[] = typeof given === "number" ? [] : Array.from(given, (item) => plain(item));
  const methods = {
    add: (...added: unknown[]) =>
      list.splice(added.length > 1 ? Number(added[0]) : list.length, 0, plain(added.at(-1))).length === 0,
    get: (index: number) => list[index],
    set: (index: number, value: unknown) => list.splice(index, 1, plain(value))[0],
    remove(which: unknown) {
      if (typeof which === "number") return list.splice(which, 1)[0];
      const at = list.indexOf(plain(which));
      return at >= 0 && list.splice(at, 1).length > 0;
    },
    contains: (value: unknown) => list.includes(plain(value)),
    size: () => list.length,
    isEmpty: () => list.length === 0,
    clear: () => void list.splice(0),
    iterator() {
      let at = 0;
      return { hasNext: () => at < list.length, next: () => list[at++] };
    },
    toArray: () => [...list],
    toString: () => `[${list.map(String).join(", ")}]`,
  };
  const properties = Object.entries(methods).map(([name, value]) => [name, { value }]);
  return Object.defineProperties(list, Object.fromEntries(properties)) as unknown[] & typeof methods;
}

export function hashMap() {
  const map = new Map<unknown, unknown>();
  const get = (key: unknown) => map.get(plain(key)) ?? null;
  return {
    get,
    put(key: unknown, value: unknown) {
      const before = get(key);
      map.set(plain(key), plain(value));
      return before;
    },
    remove(key: unknown) {
      const before = get(key);
      map.delete(plain(key));
      return before;
    },
    containsKey: (key: unknown) => map.has(plain(key)),
    keySet: () => arrayList(map.keys()),
    values: () => arrayList(map.values()),
    size: () => map.size,
    isEmpty: () => map.size === 0,
    clear: () => map.clear(),
  };
}

export function hashSet(given: Iterable<unknown> | number = []) {
  const set = new Set(typeof given === "number" ? [] : Array.from(given, (item) => plain(item)));
  return {
    add: (value: unknown) => set.size < set.add(plain(value)).size,
    remove: (value: unknown) => set.delete(plain(value)),
    contains: (value: unknown) => set.has(plain(value)),
    size: () => set.size,
    isEmpty: () => set.size === 0,
    clear: () => set.clear(),
  };
}
