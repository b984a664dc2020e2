import { Provided } from "../base/provided.ts";

/** Gives the id of the flow at a file, which the flow keeps when it is renamed or moved. */
export const flowIds = new Provided<{ idOf(file: string): Promise<string> }>();
