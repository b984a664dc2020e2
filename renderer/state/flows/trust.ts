import { create } from "zustand";
import { activeTab, useActiveTab, useTabs } from "./tabs.ts";
import { host, onHostEvent } from "../../host.ts";
import { currentProject, useProject, useProjectStore } from "../project/project.ts";
import { onBoard } from "../../server.ts";

interface TrustState {
  /** By file. Missing until the host has answered. */
  trusted: Record<string, boolean>;
  /** What is waiting for the user's answer. */
  waiting?: { file: string; settle(trusted: boolean): void };
}

export const useTrustStore = create<TrustState>(() => ({ trusted: {} }));

const subject = () => activeTab()?.file ?? currentProject()?.file;

/** Whether the active flow, or else the project, is trusted. Undefined until that is known. */
export function useTrustAnswer(): boolean | undefined {
  const project = useProject();
  const file = useActiveTab((tab) => tab?.file) ?? project?.file;
  return useTrustStore(({ trusted }) => (file === undefined ? undefined : trusted[file]));
}

export const useTrusted = () => useTrustAnswer() === true || onBoard;

async function checkTrust(file: string): Promise<boolean> {
  const answer = await host.isTrusted(file);
  useTrustStore.setState(({ trusted }) => ({ trusted: { ...trusted, [file]: answer } }));
  const { waiting } = useTrustStore.getState();
  if (answer && waiting?.file === file) waiting.settle(true);
  return answer;
}

/** True at once in a trusted project. Otherwise the banner asks, and going to another flow is a no. */
export async function askTrust(): Promise<boolean> {
  const file = subject();
  if (file === undefined) return false;
  if (await checkTrust(file)) return true;
  // Only the latest request goes on, so that pressing Run twice starts one run.
  useTrustStore.getState().waiting?.settle(false);
  let resolve: (trusted: boolean) => void;
  const answer = new Promise<boolean>((given) => (resolve = given));
  const settle = (trusted: boolean) => {
    useTrustStore.setState({ waiting: undefined });
    resolve(trusted);
  };
  useTrustStore.setState({ waiting: { file, settle } });
  return answer;
}

export async function grantTrust(): Promise<void> {
  const file = subject();
  if (file !== undefined) await host.trust(file, currentProject()?.folder);
}

export function watchTrust(): void {
  let last: string | undefined;
  const check = () => void (last !== undefined && checkTrust(last).catch(() => {}));
  const follow = () => {
    if (subject() === last) return;
    last = subject();
    useTrustStore.getState().waiting?.settle(false);
    check();
  };
  useTabs.subscribe(follow);
  useProjectStore.subscribe(follow);
  onHostEvent("trustChanged", check);
}
