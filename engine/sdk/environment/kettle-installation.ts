import { PROJECT_FILE } from "../../../shared/project.ts";
import type { Environment } from "./environment.ts";

const VARIABLE = "SAMOVAR_KETTLE";

/** The folder of the user's own Kettle as it was written, if one is named. The variable goes before the project's setting. */
export const namedKettle = (environment: Environment): string | undefined =>
  environment.lookUp(VARIABLE)?.value || environment.data.project?.settings.kettle || undefined;

export const HOW_TO_NAME_KETTLE = `It can run in your own Kettle: name the folder that holds pan.sh, as \`kettle\` in ${PROJECT_FILE} or in the variable ${VARIABLE}`;
