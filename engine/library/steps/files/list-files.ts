import { basename } from "node:path";
import type { FieldType } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileSystemOf, listFolder, statFile } from "../../../connectors/file-systems/file-systems.ts";
import { hasWildcard } from "../../../connectors/files/wildcards.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import type { FileFact } from "../../../connectors/files/file-facts.ts";
import { factColumns, factFields, fileFieldsSetting } from "../../../connectors/files/file-facts.ts";
import type { FileChoice, ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings, findChosen, noSuchFile } from "../../../connectors/files/list-files.ts";
import { textOfField } from "../../../connectors/files/path-fields.ts";
import { sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Awaitable, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

const ownFacts = {
  kind: ["File or folder", "text", ({ folder }) => (folder ? "folder" : "file")],
  exists: ["Exists", "boolean", ({ path }) => statFile(path).then(Boolean)],
  readable: ["Is readable", "boolean", ({ path }) => fileSystemOf(path).allows(path, "read")],
  writable: ["Is writable", "boolean", ({ path }) => fileSystemOf(path).allows(path, "write")],
  entries: [
    "Entries of a folder",
    "integer",
    async ({ path, folder }) => (folder ? (await listFolder(path)).length : null),
  ],
} satisfies Record<string, [label: string, type: FieldType, value: (found: ListedFile) => Awaitable<Value>]>;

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
    folder: setting
      .folder("Folder", { listed: true, description: "Or a name with wildcards, such as `in/*.csv`." })
      .optional(),
    match: setting.regex("Names that match", { description: "A regular expression for the whole name." }).optional(),
    subfolders: setting
      .flag("Subfolders", { description: "Also takes the files in all folders below this one." })
      .default(false),
    kinds: setting.choice("List", { files: "Files", folders: "Folders", all: "Both" }).default("files"),
    fields: setting
      .list("Fields", setting.object({ name: setting.newField(), value: setting.choice("Holds", labels) }), {
        description: "The facts to give about each file or folder.",
      })
      .default((["path", "name", "size", "modified"] as const).map((value) => ({ name: value, value }))),
    files: fileListSettings.files,
    folderField: setting.field("Folders from field", { advanced }).optional(),
    matchField: setting.field("Names that match, from field", { advanced }).optional(),
    exceptField: setting.field("Exceptions from field", { advanced }).optional(),
    failIfNone: setting
      .flag("Fail if nothing is found", { advanced, description: "Otherwise the step just gives no rows." })
      .default(false),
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

    async function find(choice: FileChoice): Promise<ListedFile[]> {
      const start = environment.path(choice.path);
      if (!choice.optional && !hasWildcard(start) && !(await statFile(start))) throw noSuchFile(start);
      const found = await findChosen(choice, environment);
      return found.filter((each) => kinds === "all" || each.folder === (kinds === "folders"));
    }

    function open(run: StepRun) {
      let listed = 0;
      /** The columns for a batch at a time. */
      async function* describe(all: ListedFile[]) {
        const wanted = all.slice(0, (settings.limit || Infinity) - listed);
        for (let first = 0; first < wanted.length; first += batchRows) {
          const some = wanted.slice(first, first + batchRows);
          const valueOf = (value: Fact, file: ListedFile, row: number) => {
            if (isOwn(value)) return ownFacts[value][2](file);
            if (value === "size" && file.folder) return null;
            return factColumns(
              [{ name: "", value }],
              { file, rowsBefore: listed + row, rowsBeforeInFile: first + row },
              1,
            )[0].get(0);
          };
          const columns: Column[] = [];
          for (const [index, { value }] of fields.entries()) {
            const values: Value[] = [];
            for (const [row, file] of some.entries()) values.push(await valueOf(value, file, row));
            columns.push(columnOf(own[index].type, values));
          }
          for (const { path } of settings.resultFiles ? some : []) run.resultFile(path);
          listed += some.length;
          yield { columns, count: some.length };
        }
      }
      function finish(): void {
        if (settings.failIfNone && listed === 0) throw new Error("No file or folder was found");
      }
      async function* read() {
        const base = run.source();
        const choices = [...(folder ? [{ path: folder, match, subfolders, optional: false }] : []), ...files];
        for await (const { columns, count } of describe(await flatMapInTurn(choices, find)))
          yield Batch.of(columns, originRange(base + listed - count + 1, count));
        finish();
      }
      async function* process(batch: Batch) {
        const paths = folders(batch);
        const patterns = matches(batch);
        const excepted = exceptions(batch);
        for (const [row, path] of paths.entries()) {
          const choice = {
            match: patterns[row] || match,
            except: excepted[row] || undefined,
            subfolders,
            optional: true,
          };
          for await (const { columns, count } of describe(path ? await find({ path, ...choice }) : []))
            yield batch.select(new Int32Array(count).fill(row)).append(columns);
        }
      }
      return folderField ? { process, finish } : { read };
    }

    return { kind: folderField ? "ordered" : "source", rows: "replaces", fields: [...context.input, ...own], open };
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
