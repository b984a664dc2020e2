import { levelLabels } from "../../../shared/run-words.ts";
import { setting } from "../../sdk/settings.ts";

const { nothing: _, ...labels } = levelLabels;

/** The level of the lines that a step or entry writes for the user. */
export const lineLevelSetting = setting.choice("Level", labels).default("basic");
