import { posix } from "node:path";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { inFolder } from "../../../connectors/file-systems/file-systems.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import { isWorkingName, remoteSettings, replaceFile, withRemote } from "../../../connectors/network/remote.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards } from "../../common/files/afterwards.ts";
import { existingSetting, placed, placer, stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";
import { atLeastSetting, countFiles, demandAtLeast, nameSettings, nameTest } from "../../common/files/selection.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";

const isPlainName = (name: string) =>
  !/[\\/\0\r\n]|^\.{0,2}$/.test(name) && !(process.platform === "win32" && name.includes(":"));

const server = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };

export default defineEntry({
  label: "Download files",
  icon: "cloud-download",
  help: "Gets files from a folder of an SFTP or FTP server. Each appears whole or not at all, and only then is the original deleted or moved.",
  keywords: ["sftp", "ftp", "ftps", "get", "fetch"],
  settings: setting.object({
    ...remoteSettings,
    ...nameSettings,
    fromRows: setting.flag("Only those named in the result rows' first field", { advanced: true }).default(false),
    to: setting.folder("To"),
    existing: existingSetting,
    ...afterwardsSettings,
    moveTo: setting
      .text("Moved to", { when: { afterwards: ["move"] }, description: "A folder on the server." })
      .optional(),
    stamp: stampSetting,
    atLeast: atLeastSetting,
    addToResult: addToResultSetting,
  }),
  check: checkAfterwards,
  caption: ({ host, remoteFolder }) => [host, remoteFolder].filter(Boolean).join(":"),
  run: (given, context) =>
    withRemote(given, context, async (remote) => {
      const { environment, log, figures } = context;
      const folder = given.remoteFolder || ".";
      const place = placer(given.existing);
      const now = Date.now();
      const rows = given.fromRows ? rowTexts(context.results, environment.conventions) : [];
      const inRows = new Set(Array.from(rows, ([name]) => name));
      const names = (await remote.list(folder))
        .filter((name) => !isWorkingName(name) && (!given.fromRows || inRows.has(name)))
        .filter(nameTest(given.match, given.except, context.deadline))
        .toSorted();
      demandAtLeast(given.atLeast, names.length);
      const wanted = await flatMapInTurn(names, async (name) => {
        if (!isPlainName(name)) throw new Error(`it lists a file as ${JSON.stringify(name)}, which is no plain name`);
        const path = await place(stamped(inFolder(environment.path(given.to), name), given.stamp, context, now));
        return path ? [{ name, path }] : [];
      });
      const moveTo = given.afterwards === "move" && wanted.length > 0 ? given.moveTo : undefined;
      if (moveTo && posix.join(moveTo, ".") === posix.join(folder, "."))
        throw new Error(`The files are already in ${moveTo}`);
      if (moveTo) await remote.makeFolder(moveTo);
      const got: string[] = [];
      try {
        for (const { name, path } of wanted) {
          const original = posix.join(folder, name);
          await writeWhole(
            path,
            (file) => remote.download(original, file.draft),
            placed(given.existing, path, context),
          );
          figures.files = got.push(path);
          if (given.afterwards === "delete") await remote.remove(original);
          if (moveTo) await replaceFile(remote, original, posix.join(moveTo, name));
          log.detailed(`${original} → ${path}`);
        }
      } finally {
        changeResultFiles(context, given.addToResult ? got : []);
      }
      log.basic(
        `Got ${countFiles(got.length)}${names.length > got.length ? `, and skipped ${names.length - got.length}` : ""}`,
      );
    }),
  examples: [
    {
      title: "By SFTP, moving the originals",
      server: "sftp",
      settings: {
        ...server,
        hostKey: "${HOST_KEY}",
        remoteFolder: "out",
        match: String.raw`.*\.csv`,
        to: "in",
        afterwards: "move",
        moveTo: "out/done",
      },
      files: { "server/out/a.csv": "a", "server/out/b.txt": "b" },
      writes: { "in/a.csv": "a", "server/out/done/a.csv": "a" },
      removes: ["server/out/a.csv", "in/b.txt"],
    },
    {
      title: "By FTP, deleting the originals",
      server: "ftp",
      settings: { ...server, protocol: "ftp", remoteFolder: "out", to: "in", afterwards: "delete", addToResult: true },
      files: { "server/out/a.csv": "a" },
      writes: { "in/a.csv": "a" },
      removes: ["server/out/a.csv"],
      resultFiles: ["in/a.csv"],
    },
    {
      title: "The files that the result rows name",
      server: "ftp",
      settings: { ...server, protocol: "ftp", remoteFolder: "out", to: "in", fromRows: true },
      input: { fields: { name: "text" }, rows: [["b.csv"]] },
      files: { "server/out/a.csv": "a", "server/out/b.csv": "b" },
      writes: { "in/b.csv": "b" },
      removes: ["in/a.csv"],
    },
  ],
});
