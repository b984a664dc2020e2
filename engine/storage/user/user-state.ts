import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Draft, Preferences, Session } from "../../../shared/api/workspace.ts";
import type { Flow } from "../../../shared/flow.ts";
import { FORMAT_VERSION } from "../../../shared/flow.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { homeFolder } from "../../base/home.ts";

const MOST_RECENT = 12;

interface DesignerState {
  preferences: Preferences;
  /** The latest first. */
  recent: (Session & { folder: string })[];
}

/** A damaged file is passed over, since it must never stop the application from starting. */
function readStored<Value>(file: string): Value | undefined {
  let stored: { samovar: number; value: Value };
  try {
    stored = { ...JSON.parse(readFileSync(file, "utf8")) };
  } catch {
    return undefined;
  }
  if (stored.samovar > FORMAT_VERSION) throw new Error(`${file} is from a newer Samovar. Upgrade, or remove it`);
  return stored.value;
}

const store = (file: string, value: unknown) => saveFile(file, JSON.stringify({ samovar: FORMAT_VERSION, value }));

const stateFile = () => join(homeFolder(), "designer.json");

export const designerState = (): DesignerState => ({
  preferences: {},
  recent: [],
  ...readStored<DesignerState>(stateFile()),
});

export async function keepSession(folder: string, session: Session): Promise<void> {
  const state = designerState();
  const others = state.recent.filter((each) => each.folder !== folder);
  await store(stateFile(), { ...state, recent: [{ folder, ...session }, ...others].slice(0, MOST_RECENT) });
}

export async function preferences(change?: Preferences): Promise<Preferences> {
  const state = designerState();
  if (change) await store(stateFile(), { ...state, preferences: change });
  return change ?? state.preferences;
}

const draftsFolder = () => join(homeFolder(), "drafts");
const draftFile = (file: string) => join(draftsFolder(), `${createHash("sha256").update(file).digest("hex")}.json`);

export const keepDraft = (draft: Draft) => store(draftFile(draft.file), draft);

export async function dropDraft(file: string, flow: Flow): Promise<void> {
  if (JSON.stringify(readStored<Draft>(draftFile(file))?.flow) === JSON.stringify(flow))
    rmSync(draftFile(file), { force: true });
}

export function allDrafts(): Draft[] {
  const names = existsSync(draftsFolder()) ? readdirSync(draftsFolder()) : [];
  return names.flatMap((name) => (name.endsWith(".json") && readStored<Draft>(join(draftsFolder(), name))) || []);
}
