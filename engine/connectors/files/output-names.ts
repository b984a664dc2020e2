import { basename, dirname } from "node:path";
import type { Conventions } from "../../../shared/flow.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Column } from "../../data/column.ts";
import type { Batch } from "../../data/batch.ts";
import { converter, valueConverter } from "../../data/convert.ts";
import type { Reject } from "../../data/value.ts";
import { messageOf, SettingError } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { onSetting } from "../../sdk/field-settings.ts";
import type { Location } from "../../sdk/file-system.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext } from "../../sdk/step.ts";
import { fileSystemOf, statFile } from "../file-systems/file-systems.ts";

const advanced = true;

/** The settings that name the files of a step which writes. */
export const outputNameSettings = {
  file: setting.outputFile().optional(),
  fileField: setting
    .field("File name from field", {
      advanced,
      description: "Its value takes the place of * in File. With no File, the value is the whole path.",
    })
    .optional(),
  stamp: setting
    .mask("Add the run's start to the name", { advanced, placeholder: "_yyyyMMdd", description: "As a date mask." })
    .optional(),
  splitRows: setting
    .count("New file every so many rows", { advanced, placeholder: "One file", description: "Numbered _0, _1…" })
    .optional(),
  oldParts: setting
    .choice(
      "Further parts from an earlier run",
      { own: "Remove those known to be its own", all: "Remove all that follow in number", keep: "Keep them" },
      { advanced, description: "Where rows are split, and an earlier run wrote more files than this one." },
    )
    .default("own"),
  extension: setting
    .text("Ending", { advanced, placeholder: "The name's own", description: "Added after the date and the number." })
    .optional(),
  resultFiles: setting
    .flag("Hand the files to the job's next entry", {
      advanced,
      description: "They become result files, which later entries can copy, zip or mail.",
    })
    .default(false),
};

export interface OutputNameSettings {
  file?: string;
  fileField?: string;
  stamp?: string;
  splitRows?: number;
  paddedParts?: boolean;
  oldParts?: "own" | "all" | "keep";
  extension?: string;
  resultFiles?: boolean;
}

export const outputCaption = ({ file, fileField, extension = "" }: OutputNameSettings) =>
  file ? basename(file) + extension : fileField ? `files in ${fileField}` : "";

export function stampText(mask: string, startedAt: number, conventions: Conventions): string {
  const spell = valueConverter({ name: "", type: "instant", mask }, { name: "", type: "text" }, conventions);
  return String(spell(startedAt * 1000));
}

/** A date and a part's number go between the two. */
function partsOfName(name: string, extension: string | undefined) {
  const own = extension === undefined ? /(?<=[^\\/])(\.\w+)(\.gz|\.zip)?$/i.exec(name)?.[0] : undefined;
  return { base: name.slice(0, name.length - (own?.length ?? 0)), ending: own ?? extension ?? "" };
}

/** Where a step with a File writes, and the names that any of its runs may give. */
export function writtenNames({ file, stamp, splitRows, extension }: OutputNameSettings, environment: Environment) {
  const { base, ending } = partsOfName(environment.path(file!), extension);
  const literal = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const start = basename(base).split("*").map(literal).join(".+");
  const stamped = stamp ? literal(stampText(stamp, 0, environment.conventions)).replace(/\d+/g, "\\d+") : "";
  const pattern = new RegExp(`^${start}${stamped}${splitRows ? "[-_]\\d+" : ""}${literal(ending)}$`);
  return { folder: dirname(base), pattern };
}

/** A value that goes into a name may not lead out of its folder, nor hold what some file system forbids. */
const isUnsafe = (value: string) => /[\\/:*?"<>|\0-\x1f]|^\.\.?$/.test(value);

const SAMPLE_VALUE = "samovar";

/** What is in the way of a file, in words that follow its name. */
async function obstacleTo(path: Location): Promise<string | undefined> {
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const found = await statFile(at);
    if (found && at === path) return found.folder ? "names a folder, not a file" : undefined;
    if (found) return found.folder ? undefined : `leads through ${at}, which is not a folder`;
  }
  return undefined;
}

/** Checks the settings, and works out the files' paths. */
export function outputNames(settings: OutputNameSettings, context: PlanContext) {
  const { file, fileField, stamp, splitRows, extension } = settings;
  const { environment, conventions } = context;
  if (!file && !fileField) throw new SettingError("file", "File needs a value");
  if (file && fileField && !file.includes("*"))
    throw new SettingError("file", `Put * where the value of ${fileField} goes`);
  if (file?.includes("://")) onSetting("file", () => environment.path(file));
  const stamped = stamp ? onSetting("stamp", () => stampText(stamp, environment.data.startedAt, conventions)) : "";
  const index = fileField ? context.field(fileField, "fileField") : -1;
  const spell = index < 0 ? undefined : converter(context.input[index], { name: "", type: "text" }, conventions);

  /** The path for a value of the field (or for none), and for a part from 0 where files are split. */
  function path(value: string | undefined, part: number): Location {
    const name = value === undefined ? file! : (file?.split("*").join(value) ?? value);
    const { base, ending } = partsOfName(name, extension);
    const number = settings.paddedParts ? `-${String(part + 1).padStart(4, "0")}` : `_${part}`;
    return environment.path(`${base}${stamped}${splitRows ? number : ""}${ending}`);
  }

  /** Why a value cannot name a file, in words that follow the value. */
  async function faultOf(value: string): Promise<string | undefined> {
    if (file ? isUnsafe(value) : /[\\/]$/.test(value)) return "cannot name a file";
    try {
      const location = path(value, 0);
      return fileSystemOf(location).nameFault(location) ?? (await obstacleTo(location));
    } catch (error) {
      return `cannot name a file: ${messageOf(error)}`;
    }
  }

  return {
    path,
    /** The value that names each row's file, if a field does. */
    values: (batch: Batch, reject: Reject): Column | undefined => spell?.(batch.column(index), reject),
    /** The failure of the rows that have this value, if it names no file that can be written. */
    async failureOf(value: string | null): Promise<Failure | undefined> {
      const reason = value ? await faultOf(value) : "cannot name a file";
      return reason ? { field: fileField, value: value ?? "", code: "BAD_FILE_NAME", reason } : undefined;
    },
    /** Throws if no value could name a file, as that is no row's fault. */
    async checkFile(): Promise<void> {
      if (!file || !fileField) return;
      const sample = onSetting("file", () => path(SAMPLE_VALUE, 0));
      const fault = fileSystemOf(sample).nameFault(sample) ?? (await obstacleTo(sample));
      if (fault) throw new SettingError("file", `${file} ${fault}`);
    },
  };
}

export type OutputNames = ReturnType<typeof outputNames>;
