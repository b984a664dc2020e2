import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Draft, Preferences, Session } from "../../../shared/api/workspace.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { homeFolder } from "../../base/home.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { flowFormat } from "../formats/flow-format.ts";

const MOST_RECENT = 12;

interface DesignerState {
  preferences: Preferences;
  /** The latest first. */
  recent: (Session & { folder: string })[];
}

const stateFormat = new StoredFormat<DesignerState>([]);

/** A draft has the version of its flow. */
const draftFormat = {
  version: flowFormat.version,
  upgrade: (draft: Draft, version: number, subject: string) => ({
    ...draft,
    flow: flowFormat.upgrade(draft.flow, version, subject),
  }),
};

type Format<Value> = Pick<StoredFormat<Value>, "version" | "upgrade">;

/** A damaged file is passed over, since it must never stop the application from starting. */
export function readStored<Value>(file: string, format: Format<Value>): Value | undefined {
  let stored: { samovar: number; value: Value };
  try {
    stored = { ...JSON.parse(readFileSync(file, "utf8")) };
  } catch {
    return undefined;
  }
  return stored.value && format.upgrade(stored.value, stored.samovar, file);
}

export const store = <Value>(file: string, format: Format<Value>, value: Value) =>
  saveFile(file, JSON.stringify({ samovar: format.version, value }));

const stateFile = () => join(homeFolder(), "designer.json");

export const designerState = (): DesignerState => ({
  preferences: {},
  recent: [],
  ...readStored(stateFile(), stateFormat),
});

export async function keepSession(folder: string, session: Session): Promise<void> {
  const state = designerState();
  const others = state.recent.filter((each) => each.folder !== folder);
  await store(stateFile(), stateFormat, {
    ...state,
    recent: [{ folder, ...session }, ...others].slice(0, MOST_RECENT),
  });
}

export async function preferences(change?: Preferences): Promise<Preferences> {
  const state = designerState();
  if (change) await store(stateFile(), stateFormat, { ...state, preferences: change });
  return change ?? state.preferences;
}

const draftsFolder = () => join(homeFolder(), "drafts");
const draftFile = (file: string) => join(draftsFolder(), `${createHash("sha256").update(file).digest("hex")}.json`);

export const storeDraft = (draft: Draft) => store(draftFile(draft.file), draftFormat, draft);

export const readDraft = (file: string) => readStored(draftFile(file), draftFormat);

export const removeDraft = (file: string) => rmSync(draftFile(file), { force: true });

export function allDrafts(): Draft[] {
  const names = existsSync(draftsFolder()) ? readdirSync(draftsFolder()) : [];
  return names.flatMap((name) => (name.endsWith(".json") && readStored(join(draftsFolder(), name), draftFormat)) || []);
}
