import { basename } from "node:path";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { asText } from "../../../data/column.ts";
import { SettingError } from "../../../base/errors.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";
import { remoteSettings } from "../../../connectors/network/remote.ts";
import { uploadFile } from "../../../connectors/remote-files/draft.ts";
import { locatorOf } from "../../../connectors/remote-files/step-server.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Upload file",
  icon: "cloud-upload",
  help:
    "Puts the file that each row names on an SFTP or FTP server, in place of any of that name. " +
    "It is sent at once, and stays there if the run then fails.",
  keywords: ["sftp put", "ftp", "send"],
  settings: setting.object({
    fileField: setting.field("File from field"),
    ...remoteSettings,
    folderField: setting.field("Or that folder from field").optional(),
    nameField: setting.field("Name on the server from field", { placeholder: "The file's own" }).optional(),
    resultFiles: setting
      .flag("Add the sent files to the result files", {
        advanced: true,
        description: "Later entries can then move or delete them.",
      })
      .default(false),
  }),
  caption: ({ host }) => host,
  plan(settings, context) {
    const { environment, input } = context;
    const onServer = locatorOf(settings, environment);
    const positions = (["fileField", "folderField", "nameField"] as const).map((key) => {
      const position = settings[key] ? context.field(settings[key], key) : -1;
      if (position >= 0 && input[position].type !== "text")
        throw new SettingError(key, `${settings[key]} must be text`);
      return position;
    });
    return {
      kind: "ordered",
      independentRows: true,
      effects: true,
      fields: input,
      open: (run) => ({
        async process(batch) {
          const [files, folders, names] = positions.map((at) => (at < 0 ? [] : asText(batch.column(at)).strings));
          const transfers = await flatMapInTurn(files, async (file, row) => {
            if (!file) throw new Error(`${settings.fileField} is empty, where it should name a file`);
            const source = await describeFile(environment.path(file));
            return [
              {
                source,
                to: onServer(folders[row] || settings.remoteFolder || ".", names[row] || basename(source.path)),
              },
            ];
          });
          for (const { source, to } of transfers) {
            await uploadFile(source, to, run.signal);
            if (settings.resultFiles) run.resultFile(source.path);
          }
          return batch;
        },
      }),
    };
  },
  examples: [
    {
      title: "Each row's file",
      server: "sftp",
      settings: {
        fileField: "path",
        host: "${HOST}",
        port: "${PORT}",
        user: "ana",
        password: "${PASSWORD}",
        hostKey: "${HOST_KEY}",
        remoteFolder: "in",
      },
      files: { "out/a.csv": "a" },
      input: { fields: { path: "text" }, rows: [["out/a.csv"]] },
      output: { fields: { path: "text" }, rows: [["out/a.csv"]] },
      writes: { "server/in/a.csv": "a" },
    },
  ],
});
