import { Command, CommanderError } from "commander";
import { messageOf } from "../engine/base/errors.ts";
import { redact } from "../engine/base/secrets.ts";
import { description, version } from "../package.json";
import { EXIT } from "./options.ts";

// Each file in commands/ defines the command of its name. Only the one that is asked for is loaded.
const files = import.meta.glob<(program: Command) => void>(["./commands/*.ts", "!**/*.test.ts"], { import: "default" });
const asked = files[`./commands/${process.argv[2]}.ts`];

// `run` leaves all its work to its thread, and starts sooner without the engine here.
if (process.argv[2] !== "run") (await import("../engine/app/set-up.ts")).setUpEngine();

const program = new Command("samovar")
  .description(description)
  .version(version)
  .exitOverride()
  .showHelpAfterError("Add --help for the flags.");
program.enablePositionalOptions();
for (const define of await Promise.all((asked ? [asked] : Object.values(files)).map((load) => load()))) define(program);

try {
  await program.parseAsync(process.argv, { from: "node" });
} catch (error) {
  const log = redact(messageOf(error));
  const wasHelp = error instanceof CommanderError && error.exitCode === 0;
  if (!(error instanceof CommanderError)) console.error(`samovar: ${log}`);
  const wantsResult = !wasHelp && process.argv[2] === "run" && process.argv.includes("--json");
  if (wantsResult) console.log(JSON.stringify({ status: "failure", log, monitored: {} }));
  process.exitCode = wasHelp ? EXIT.success : EXIT.notStarted;
}
