import type { StartOptions } from "../../../shared/api/runs.ts";
import { host } from "../../host.ts";
import { launch } from "../../state/runs/store.ts";
import { chooseStart } from "./resume-prompt.tsx";

export const startRun = (options: StartOptions = {}) =>
  launch(async (document, inputs) => {
    const start = await chooseStart(document, inputs, options);
    return start && host.startRun(document, inputs, { ...options, ...start });
  });
