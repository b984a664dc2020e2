import type { SettingPath } from "../../../shared/settings.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { Provided } from "../../base/provided.ts";
import type { Flow } from "../../../shared/flow.ts";

export interface OpenedFlow extends LoadedFlow {
  /** The line of a step or of one of its settings, in a Samovar file. */
  lineOf?(step: string, setting?: SettingPath): number;
}

/** Where the runtime gets flows from. It knows no repository and no file format. */
export interface FlowSource {
  load(file: string): Promise<OpenedFlow>;
  /** The file that a flow means by the path of another, as written in its settings. */
  findCalled(caller: Environment, path: string): Promise<string>;
  /** A flow with the paths that it would hold if flows were moved. `moves` maps their files to the new ones. */
  afterMoves(file: string, moves: Map<string, string>): Promise<Flow>;
  /** The text of a flow's file. */
  format(flow: Flow): Promise<string>;
}

export const flowSource = new Provided<FlowSource>();
