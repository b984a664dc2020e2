import { create } from "zustand";
import { host } from "../../host.ts";

/** Goes up each time that a log is cleared or brought back. */
export const useClearings = create(() => ({ count: 0 }));

export async function clearLog(run: string, cleared: boolean): Promise<void> {
  await host.clearLog(run, cleared);
  useClearings.setState(({ count }) => ({ count: count + 1 }));
}
