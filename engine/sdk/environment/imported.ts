import { EOL, homedir, release, tmpdir, type } from "node:os";
import { basename, delimiter, dirname, resolve, sep } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import { sameName } from "../../../shared/names.ts";
import type { Place } from "./flow-paths.ts";
import { placeOnDisk } from "./flow-paths.ts";

interface Placed extends Place {
  flow: Pick<Flow, "kind" | "name" | "imported">;
}

/** The Kettle or Hop file that a flow is or came from, or else its own. */
export const originalOf = ({ flow, ...place }: Placed) =>
  flow.imported ? resolve(dirname(placeOnDisk(place)), flow.imported.from) : placeOnDisk(place);

/** The root of a file's Kettle repository, if the file's folder ends with the `directory` that the file states. */
export function repositoryRootOf(original: string, directory = "/"): string {
  let root = dirname(original);
  for (const name of directory.split("/").filter(Boolean).reverse()) {
    if (!sameName(basename(root), name)) return dirname(original);
    root = dirname(root);
  }
  return root;
}

/** The version whose behaviour imported flows follow. */
const KETTLE_VERSION = "9.4.0.0";

/** The system as Java names it. Windows 11 is told from 10 by its build. */
function systemName(): string {
  if (process.platform === "darwin") return "Mac OS X";
  if (process.platform !== "win32") return type();
  return `Windows ${Number(release().split(".")[2]) >= 22_000 ? 11 : 10}`;
}

const javaProcessors: Record<string, string> = { x64: "amd64", arm64: "aarch64", ia32: "x86" };

let systemLocale: Intl.ResolvedDateTimeFormatOptions | undefined;

/** Java's standard properties. Those of Java itself name a version that Kettle 9.4 runs on. */
function javaProperties(): Record<string, string> {
  const { locale, timeZone } = (systemLocale ??= new Intl.DateTimeFormat().resolvedOptions());
  const { language, region = "" } = new Intl.Locale(locale);
  return {
    "java.io.tmpdir": tmpdir(),
    "java.version": "11",
    "java.specification.version": "11",
    "os.name": systemName(),
    "os.arch": javaProcessors[process.arch] ?? process.arch,
    "os.version": release(),
    "user.home": homedir(),
    "user.dir": process.cwd(),
    "user.name": process.env.USER ?? process.env.USERNAME ?? basename(homedir()),
    "user.language": language,
    "user.country": region,
    "user.timezone": timeZone,
    "file.encoding": "UTF-8",
    "file.separator": sep,
    "path.separator": delimiter,
    "line.separator": EOL,
  };
}

/** What Kettle, Hop and Java define for an imported flow. A transformation also inherits its job's. */
export function importedVariables(placed: Placed): Record<string, string> {
  const { kind, name, imported } = placed.flow;
  if (!imported) return {};
  const original = originalOf(placed);
  const [kettle, hop] = kind === "job" ? ["Job", "Workflow"] : ["Transformation", "Pipeline"];
  return {
    "Internal.Entry.Current.Directory": dirname(original),
    "Internal.Entry.Current.Folder": dirname(original),
    [`Internal.${kettle}.Filename.Directory`]: dirname(original),
    [`Internal.${kettle}.Repository.Directory`]: dirname(original),
    [`Internal.${kettle}.Filename.Name`]: basename(original),
    [`Internal.${kettle}.Name`]: name,
    [`Internal.${hop}.Filename.Folder`]: dirname(original),
    [`Internal.${hop}.Filename.Directory`]: dirname(original),
    [`Internal.${hop}.Filename.Name`]: basename(original),
    [`Internal.${hop}.Name`]: name,
    "Internal.Kettle.Version": KETTLE_VERSION,
    "Internal.Kettle.Build.Version": KETTLE_VERSION,
    ...javaProperties(),
  };
}
