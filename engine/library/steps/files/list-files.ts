import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { FieldType } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { columnOf } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import type { FileFact } from "../../../connectors/files/file-facts.ts";
import { factColumns, factFields, fileFieldsSetting } from "../../../connectors/files/file-facts.ts";
import type { FileChoice, ListedFile } from "../../../connectors/files/list-files.ts";
import { choosePaths, fileListSettings, hasWildcard } from "../../../connectors/files/list-files.ts";
import { textOfField } from "../../../connectors/files/path-fields.ts";
import { sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { statOf } from "../../../base/system/paths.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

interface Found extends ListedFile {
  folder: boolean;
}

function may(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

const ownFacts = {
  kind: ["File or folder", "text", ({ folder }) => (folder ? "folder" : "file")],
  exists: ["Exists", "boolean", ({ path }) => may(path, constants.F_OK)],
  readable: ["Is readable", "boolean", ({ path }) => may(path, constants.R_OK)],
  writable: ["Is writable", "boolean", ({ path }) => may(path, constants.W_OK)],
  entries: ["Entries of a folder", "integer", ({ path, folder }) => (folder ? readdirSync(path).length : null)],
} satisfies Record<string, [label: string, type: FieldType, value: (found: Found) => Value]>;

type Fact = FileFact | keyof typeof ownFacts;
const isOwn = (value: Fact): value is keyof typeof ownFacts => value in ownFacts;

const labels = {
  ...(fileFieldsSetting.unwrap().element.shape.value.meta()!.labels as Record<FileFact, string>),
  ...Object.fromEntries(Object.entries(ownFacts).map(([key, [label]]) => [key, label])),
} as Record<Fact, string>;

export default defineStep({
  label: "List files",
  icon: "folder-search",
  help: "Gives a row for each file or folder that matches, in the order of their names.",
  keywords: ["get file names", "get subfolder names", "directory", "glob"],
  settings: setting.object({
    folder: setting.folder("Folder", { description: "Or a name with wildcards, such as `in/*.csv`." }).optional(),
    match: setting.regex("Names that match", { description: "A regular expression for the whole name." }).optional(),
    subfolders: setting.flag("Subfolders").default(false),
    kinds: setting.choice("List", { files: "Files", folders: "Folders", all: "Both" }).default("files"),
    fields: setting
      .list("Fields", setting.object({ name: setting.newField(), value: setting.choice("Holds", labels) }))
      .default((["path", "name", "size", "modified"] as const).map((value) => ({ name: value, value }))),
    files: fileListSettings.files,
    folderField: setting.field("Folders from field", { advanced }).optional(),
    matchField: setting.field("Names that match, from field", { advanced }).optional(),
    exceptField: setting.field("Exceptions from field", { advanced }).optional(),
    failIfNone: setting.flag("Fail if nothing is found", { advanced }).default(false),
    limit: sourceSettings.limit,
    resultFiles: sourceSettings.resultFiles,
  }),
  inputs: ({ folderField }) => (folderField ? [{ name: MAIN }] : []),
  caption: ({ folder, files, folderField }) => folderField ?? basename(folder ?? files[0]?.path ?? ""),

  plan(settings, context) {
    const { folder, files, folderField, match, subfolders, kinds, fields } = settings;
    const { environment, batchRows } = context;
    if (!folder && files.length === 0 && !folderField) throw new SettingError("folder", "Folder needs a value");
    if (folderField && (folder || files.length > 0))
      throw new SettingError("folderField", "Choose folders or a field that names them, not both");
    const [folders, matches, exceptions] = (["folderField", "matchField", "exceptField"] as const).map((key) =>
      textOfField(settings[key], key, context),
    );
    const own = fields.map(({ name, value }) =>
      isOwn(value) ? { name, type: ownFacts[value][1] } : factFields([{ name, value }])[0],
    );

    function find(choice: FileChoice): Found[] {
      const start = environment.path(choice.path);
      if (!choice.optional && !hasWildcard(start)) statSync(start);
      return choosePaths(choice, environment).flatMap((path) => {
        const stats = statOf(path);
        if (!stats || (kinds !== "all" && stats.isDirectory() !== (kinds === "folders"))) return [];
        return {
          path,
          label: basename(path),
          size: stats.size,
          modified: stats.mtimeMs,
          regular: stats.isFile(),
          folder: stats.isDirectory(),
        };
      });
    }

    function open(run: StepRun) {
      let listed = 0;
      /** The columns for a batch at a time. */
      function* describe(all: Found[]) {
        const wanted = all.slice(0, (settings.limit || Infinity) - listed);
        for (let first = 0; first < wanted.length; first += batchRows) {
          const some = wanted.slice(first, first + batchRows);
          const valueOf = (value: Fact, file: Found, row: number) => {
            if (isOwn(value)) return ownFacts[value][2](file);
            if (value === "size" && file.folder) return null;
            return factColumns(
              [{ name: "", value }],
              { file, rowsBefore: listed + row, rowsBeforeInFile: first + row },
              1,
            )[0].get(0);
          };
          const columns = fields.map(({ value }, index) =>
            columnOf(
              own[index].type,
              some.map((file, row) => valueOf(value, file, row)),
            ),
          );
          for (const { path } of settings.resultFiles ? some : []) run.resultFile(path);
          listed += some.length;
          yield { columns, count: some.length };
        }
      }
      function finish(): void {
        if (settings.failIfNone && listed === 0) throw new Error("No file or folder was found");
      }
      function* read() {
        const base = run.source();
        const choices = [...(folder ? [{ path: folder, match, subfolders, optional: false }] : []), ...files];
        for (const { columns, count } of describe(choices.flatMap(find)))
          yield Batch.of(columns, originRange(base + listed - count + 1, count));
        finish();
      }
      function* process(batch: Batch) {
        const [paths, patterns, excepted] = [folders(batch), matches(batch), exceptions(batch)];
        for (const [row, path] of paths.entries()) {
          const choice = {
            match: patterns[row] || match,
            except: excepted[row] || undefined,
            subfolders,
            optional: true,
          };
          for (const { columns, count } of describe(path ? find({ path, ...choice }) : []))
            yield batch.select(new Int32Array(count).fill(row)).append(columns);
        }
      }
      return folderField ? { process, finish } : { read };
    }

    return { kind: folderField ? "ordered" : "source", fields: [...context.input, ...own], open };
  },

  examples: [
    {
      title: "CSV files at any depth",
      settings: {
        folder: "in",
        match: ".*\\.csv",
        subfolders: true,
        fields: [
          { name: "file", value: "name" },
          { name: "bytes", value: "size" },
        ],
      },
      files: { "in/a.csv": "1\n", "in/notes.txt": "", "in/old/b.csv": "" },
      output: {
        fields: { file: "text", bytes: "integer" },
        rows: [
          ["a.csv", 2],
          ["b.csv", 0],
        ],
      },
    },
    {
      title: "The folders in those that a field names",
      settings: {
        folderField: "place",
        kinds: "folders",
        fields: [
          { name: "folder", value: "name" },
          { name: "entries", value: "entries" },
        ],
      },
      files: { "in/a.csv": "", "in/old/b.csv": "" },
      input: { fields: { place: "text" }, rows: [["in"]] },
      output: { fields: { place: "text", folder: "text", entries: "integer" }, rows: [["in", "old", 1]] },
    },
  ],
});
