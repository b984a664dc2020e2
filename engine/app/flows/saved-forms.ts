import { basename } from "node:path";
import type { Logger } from "../../base/logger.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { savedForm } from "../../storage/repositories/saved-form.ts";

/** An original that has a saved form runs only where someone starts that very file. */
export async function warnOfUnusedEdits({ file }: LoadedFlow, log: Logger): Promise<void> {
  const saved = await savedForm(file).catch(() => undefined);
  if (saved)
    log.warn(
      `${basename(file)} runs as it is, without the edits that are saved in ${basename(saved.file)}. To use them, run that file`,
    );
}
