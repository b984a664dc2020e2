import { dirname } from "node:path";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { FileSearch } from "../../../connectors/files/wildcards.ts";
import { directSetting, remoteSettings } from "../../../connectors/network/remote.ts";
import { uploadFile } from "../../../connectors/remote-files/draft.ts";
import { locatorOf } from "../../../connectors/remote-files/step-server.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards, clearAway } from "../../common/files/afterwards.ts";
import { changeResultFiles } from "../../common/files/result-files.ts";
import {
  atLeastSetting,
  checkSelection,
  countFiles,
  demandAtLeast,
  distinct,
  selectFiles,
  selectionSettings,
} from "../../common/files/selection.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";

const server = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };

export default defineEntry({
  label: "Upload files",
  icon: "cloud-upload",
  effects: true,
  help: "Puts files into a folder of an SFTP or FTP server, which is made if it is missing. Each gets its name once it is whole, so no reader sees half a file.",
  keywords: ["sftp", "ftp", "ftps", "put", "send"],
  settings: setting.object({
    ...selectionSettings,
    ...remoteSettings,
    existing: setting
      .choice("If a file is there", { fail: "Fail", replace: "Replace it", skip: "Leave it, and skip" })
      .default("fail"),
    ...afterwardsSettings,
    direct: directSetting,
    addToResult: setting
      .flag("Add the sent files to the result files", {
        advanced: true,
        when: { afterwards: ["keep"] },
        description: "Later entries can then move or delete them.",
      })
      .default(false),
    atLeast: atLeastSetting,
  }),
  check(given) {
    checkSelection(given);
    checkAfterwards(given);
  },
  caption: ({ host, remoteFolder }) => [host, remoteFolder].filter(Boolean).join(":"),
  async run(given, context) {
    const onServer = locatorOf(given, context.environment);
    const files = distinct(await selectFiles(given, context)).map((file) => ({
      file,
      to: onServer(given.remoteFolder || ".", file.name),
    }));
    demandAtLeast(given.atLeast, files.length);
    const targets = new Set<string>();
    for (const { to } of files) {
      if (targets.has(to)) throw new Error(`Two files would both become ${to}`);
      targets.add(to);
    }
    const sent: string[] = [];
    const folders = given.existing === "replace" ? [] : [...new Set([...targets].map((to) => dirname(to)))];
    const listed = await flatMapInTurn(folders, (folder) => new FileSearch().contentsOf(folder, false));
    const there = new Set(listed.filter((path) => targets.has(path)));
    const [clash] = given.existing === "fail" ? there : [];
    if (clash) throw new Error(`${clash} is already there. Choose what to do if a file is there`);
    try {
      for (const { file, to } of files.filter((each) => !there.has(each.to))) {
        await uploadFile(await describeFile(file.path), to, context.signal);
        context.figures.files = sent.push(file.path);
        context.log.detailed(`${file.path} → ${to}`);
      }
    } finally {
      await clearAway(given, sent, context);
    }
    if (given.addToResult && given.afterwards === "keep") changeResultFiles(context, sent);
    context.log.basic(
      `Sent ${countFiles(sent.length)}${files.length > sent.length ? `, and skipped ${files.length - sent.length}` : ""}`,
    );
  },
  examples: [
    {
      title: "By SFTP, over an older file",
      server: "sftp",
      settings: {
        ...server,
        hostKey: "${HOST_KEY}",
        file: "out/**/*.csv",
        remoteFolder: "in",
        existing: "replace",
        addToResult: true,
      },
      files: { "out/a.csv": "new", "out/north/b.csv": "b", "server/in/a.csv": "old" },
      writes: { "server/in/a.csv": "new", "server/in/north/b.csv": "b" },
      resultFiles: ["out/a.csv", "out/north/b.csv"],
    },
    {
      title: "By FTP, and then to an archive",
      server: "ftp",
      settings: {
        ...server,
        protocol: "ftp",
        file: "a.csv",
        remoteFolder: "in/today",
        afterwards: "move",
        moveTo: "sent",
      },
      files: { "a.csv": "a" },
      writes: { "server/in/today/a.csv": "a", "sent/a.csv": "a" },
      removes: ["a.csv"],
    },
  ],
});
