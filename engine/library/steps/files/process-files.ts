import { basename } from "node:path";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { inFolder, isFolder, nameKey, removeFile } from "../../../connectors/file-systems/file-systems.ts";
import { copyWhole, moveWhole } from "../../../connectors/files/copy-file.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";
import { textOfField } from "../../../connectors/files/path-fields.ts";
import { sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { existingSetting, placed, placer } from "../../common/files/placing.ts";
import {} from "../../../base/system/paths.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { counted } from "../../../../shared/run-words.ts";

const transfers = { operation: ["copy", "move"] };
const operations = { copy: copyWhole, move: moveWhole, delete: removeFile };

export default defineStep({
  label: "Process files",
  icon: "files",
  help: "Copies, moves or deletes the file that each row names. Each is checked as its row passes, and changed once the whole run has succeeded.",
  keywords: ["copy", "move", "rename", "delete", "archive"],
  settings: setting.object({
    operation: setting.choice("Operation", { copy: "Copy", move: "Move", delete: "Delete" }).default("copy"),
    fileField: setting.field("File from field"),
    targetField: setting
      .field("Target from field", { when: transfers, description: "A new name, or a folder to put the file in." })
      .optional(),
    existing: existingSetting.meta({ ...existingSetting.unwrap().meta(), when: transfers }),
    atOnce: setting
      .flag("Do it as each row passes", { advanced: true, description: "A later failure does not undo it." })
      .default(false),
    resultFiles: sourceSettings.resultFiles,
  }),
  caption: ({ operation, fileField }) => `${operation} ${fileField}`,

  plan({ operation, fileField, targetField, existing, atOnce, resultFiles }, context) {
    const { environment } = context;
    if (operation !== "delete" && !targetField)
      throw new SettingError("targetField", "Target from field needs a value");
    const sources = textOfField(fileField, "fileField", context);
    const targets = textOfField(operation === "delete" ? undefined : targetField, "targetField", context);
    return {
      kind: "ordered",
      effects: true,
      independentRows: true,
      fields: context.input,
      open(run) {
        const waiting: [from: string, to: string][] = [];
        const taken = new Set<string>();
        const place = placer(existing);
        let done = 0;
        async function commit(): Promise<void> {
          for (const [from, to] of waiting.splice(0)) {
            await operations[operation](from, to, placed(existing, to, run));
            done++;
          }
        }
        async function add(source: string | null, target: string | null): Promise<void> {
          if (!source || (operation !== "delete" && !target))
            throw new Error(`${source ? targetField : fileField} is empty`);
          const from = (await describeFile(environment.path(source))).path;
          const wanted = environment.path(target ?? source);
          const intoFolder = /[\\/]$/.test(target ?? "") || (await isFolder(wanted));
          const named = intoFolder ? inFolder(wanted, basename(from)) : wanted;
          // Each row that was read from a file may name it.
          const request = `${nameKey(from)}\0${nameKey(named)}`;
          if (taken.has(request)) return;
          if (taken.has(nameKey(from))) throw new Error(`${from} is already being moved elsewhere`);
          const to = operation === "delete" ? from : await (atOnce ? placer(existing) : place)(named);
          if (!atOnce) taken.add(request).add(operation === "move" ? nameKey(from) : request);
          if (!to) return;
          waiting.push([from, to]);
          if (resultFiles && operation !== "delete") run.resultFile(to);
        }
        run.output({
          kind: "file",
          name: `the files of ${context.name}`,
          commit,
          rollback: () => void waiting.splice(0),
          committed: () => (done > 0 ? `${counted(done, "file")} of ${context.name}` : undefined),
        });
        return {
          async process(batch, reject) {
            const named = targets(batch);
            for (const [row, source] of sources(batch).entries()) {
              run.signal.throwIfAborted();
              try {
                await add(source, named[row]);
                if (atOnce) await commit();
              } catch (error) {
                reject(row, {
                  field: fileField,
                  value: source ?? "",
                  code: "FILE_NOT_PROCESSED",
                  reason: "cannot be processed",
                  detail: messageOf(error),
                });
              }
            }
            return batch;
          },
        };
      },
    };
  },

  examples: [
    {
      title: "Move files to an archive",
      settings: { operation: "move", fileField: "file", targetField: "target" },
      files: { "in/a.csv": "1\n" },
      input: { fields: { file: "text", target: "text" }, rows: [["in/a.csv", "done/"]] },
      output: { fields: { file: "text", target: "text" }, rows: [["in/a.csv", "done/"]] },
      writes: { "done/a.csv": "1\n" },
    },
  ],
});
