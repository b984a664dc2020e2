import { basename } from "node:path";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileKey, fileSystemOf, inFolder, removeFile } from "../../../connectors/file-systems/file-systems.ts";
import { copyWhole } from "../../../connectors/files/copy-file.ts";
import { noSuchFile } from "../../../connectors/files/list-files.ts";
import { FileSearch } from "../../../connectors/files/wildcards.ts";
import { remoteSettings } from "../../../connectors/network/remote.ts";
import { locatorOf } from "../../../connectors/remote-files/step-server.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards } from "../../common/files/afterwards.ts";
import { existingSetting, placed, placer, stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";
import { atLeastSetting, countFiles, demandAtLeast, nameSettings, nameTest } from "../../common/files/selection.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";

const server = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };

export default defineEntry({
  label: "Download files",
  icon: "cloud-download",
  help: "Gets files from a folder of an SFTP or FTP server. Each appears whole or not at all, and only then is the original deleted or moved.",
  keywords: ["sftp", "ftp", "ftps", "get", "fetch"],
  settings: setting.object({
    ...remoteSettings,
    ...nameSettings,
    fromRows: setting
      .flag("Only those named in the result rows' first field", {
        advanced: true,
        description: "A file is fetched only if a row gives its name.",
      })
      .default(false),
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
  async run(given, context) {
    const { environment, log, figures, signal } = context;
    const onServer = locatorOf(given, environment);
    const folder = onServer(given.remoteFolder || ".");
    const place = placer(given.existing);
    const now = Date.now();
    const rows = given.fromRows ? rowTexts(context.results, environment.conventions) : [];
    const inRows = new Set(Array.from(rows, ([name]) => name));
    const isChosen = nameTest(given.match, given.except, context.deadline);
    const search = new FileSearch();
    if (!(await search.isFolder(folder))) throw noSuchFile(folder, "folder");
    // A broken link is among them, so that its download fails and the missing file is noticed.
    const files = await flatMapInTurn(await search.contentsOf(folder, false), async (path) => {
      const isWanted = (!given.fromRows || inRows.has(basename(path))) && isChosen(basename(path));
      return isWanted && !(await search.isFolder(path)) ? [path] : [];
    });
    demandAtLeast(given.atLeast, files.length);
    const wanted = await flatMapInTurn(files, async (original) => {
      const path = await place(
        stamped(inFolder(environment.path(given.to), basename(original)), given.stamp, context, now),
      );
      return path ? [{ original, path }] : [];
    });
    const moveTo = given.afterwards === "move" && wanted.length > 0 ? onServer(given.moveTo!) : undefined;
    if (moveTo && (await fileKey(moveTo)) === (await fileKey(folder)))
      throw new Error(`The files are already in ${given.moveTo}`);
    if (moveTo) await fileSystemOf(moveTo).makeFolder(moveTo);
    const got: string[] = [];
    try {
      for (const { original, path } of wanted) {
        signal.throwIfAborted();
        await copyWhole(original, path, placed(given.existing, path, context));
        figures.files = got.push(path);
        if (given.afterwards === "delete") await removeFile(original);
        if (moveTo) await fileSystemOf(original).rename(original, inFolder(moveTo, basename(original)));
        log.detailed(`${original} → ${path}`);
      }
    } finally {
      changeResultFiles(context, given.addToResult ? got : []);
    }
    log.basic(
      `Got ${countFiles(got.length)}${files.length > got.length ? `, and skipped ${files.length - got.length}` : ""}`,
    );
  },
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
