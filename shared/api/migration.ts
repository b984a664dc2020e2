import type { Flow } from "../flow.ts";
import { counted, formatCount } from "../run-words.ts";
import type { FlowDocument } from "./document.ts";

export interface Finding {
  /** Empty if it is about the whole file. */
  step: string;
  type: string;
  reason: string;
  /** The step was not carried over, and runs in the user's own Kettle. */
  runsInKettle?: boolean;
}

export interface ImportReport {
  /** Steps and options that affect results and were not carried over. */
  unsupported: Finding[];
  /** Where Samovar deliberately behaves otherwise. */
  differences: Finding[];
}

export interface FileReport extends ImportReport {
  file: string;
  /** The converted file, if one was written. */
  output: string | null;
  complete: boolean;
  /** It is not complete, and all that was not carried over runs in the user's own Kettle. */
  runsInKettle?: boolean;
  /** Why it could not be opened or written. */
  error?: string;
}

export function fileReport(file: string, report: ImportReport): FileReport {
  const complete = report.unsupported.length === 0;
  const runsInKettle = !complete && report.unsupported.every((finding) => finding.runsInKettle);
  return { file, output: null, complete, runsInKettle, ...report };
}

/** Something that some flows use and nothing defines. */
export interface Lack {
  name: string;
  files: string[];
}

export interface MissingFolder extends Lack {
  /** A folder nearby that holds the files which are looked for under `name`. */
  suggestion?: string;
}

/** What flows need from their surroundings before they run here. Those that most files need come first. */
export interface Needs {
  folders: MissingFolder[];
  variables: Lack[];
  connections: Lack[];
  /** Variables that stand for passwords, and have no value. */
  passwords: Lack[];
  /** Those whose values are kept, and can be changed. */
  keptPasswords: Lack[];
  /** Flows that others run, and that are not there. */
  flows: Lack[];
  /** Files that are read, and that are neither there nor written by a flow. */
  dataFiles: Lack[];
}

export interface TreeReport {
  files: FileReport[];
  needs: Needs;
  /** The number of passwords that the import has kept. */
  keptPasswords: number;
}

export function summaryOf({ files }: TreeReport): string {
  const complete = files.filter((file) => file.complete).length;
  const failed = files.filter(({ error }) => error).length;
  const inKettle = files.filter(({ runsInKettle }) => runsInKettle).length;
  const parts = Object.entries({
    complete,
    "with steps that run in Kettle": inKettle,
    "with placeholders": files.length - complete - inKettle - failed,
    failed,
  });
  const some = parts.flatMap(([words, count]) => (count > 0 ? `${formatCount(count)} ${words}` : []));
  return `${counted(files.length, "file")}: ${some.join(", ")}.`;
}

export interface RankedFinding extends Omit<Finding, "step"> {
  places: { file: string; step: string }[];
  files: number;
}

/** The parts of a report. What runs in Kettle is shown apart from the rest of what is `unsupported`. */
export type FindingKind = keyof ImportReport | "inKettle";

export function findingsOf(report: ImportReport, kind: FindingKind): Finding[] {
  if (kind === "differences") return report.differences;
  return report.unsupported.filter(({ runsInKettle = false }) => runsInKettle === (kind === "inKettle"));
}

/** Findings of one type and reason together, those in the most files first. */
export function ranked(files: FileReport[], kind: FindingKind): RankedFinding[] {
  const groups = new Map<string, Omit<RankedFinding, "files">>();
  for (const { file, output, ...report } of files) {
    for (const { step, type, reason } of findingsOf(report, kind)) {
      const key = `${type}\n${reason}`;
      if (!groups.has(key)) groups.set(key, { type, reason, places: [] });
      groups.get(key)!.places.push({ file: output ?? file, step });
    }
  }
  return [...groups.values()]
    .map((group) => ({ ...group, files: new Set(group.places.map(({ file }) => file)).size }))
    .sort((one, other) => other.files - one.files || one.type.localeCompare(other.type));
}

/** Moving in from Kettle and Hop. */
export interface MigrationApi {
  /** Converts files and folders into a project. Nothing that is already there is replaced. */
  importTree(paths: string[], out: string): Promise<TreeReport>;
  cancelImport(): Promise<void>;
  /** What became of a project's Kettle and Hop files, converted or opened as they are, and what its imported flows need. */
  surveyProject(folder: string): Promise<TreeReport>;
  /** The report of one Kettle or Hop file. */
  importReport(file: string): Promise<ImportReport>;
  /** The flow as it must be written at `file`, to still know where its original was. */
  flowSavedAs(document: FlowDocument, file: string): Promise<Flow>;
}

export interface MigrationEvents {
  importProgress(done: number, all: number): void;
}
