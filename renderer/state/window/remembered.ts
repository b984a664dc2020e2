// How the window was arranged. It is kept by the browser, as it suits one screen and is no loss if it goes.

export const recall = <Value>(key: string) =>
  (JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined) as Value | undefined;

export const remember = (key: string, value: unknown) => localStorage.setItem(key, JSON.stringify(value));
