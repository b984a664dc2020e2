// The small transformation around one step: serialised files lead into it and out of it.
import { MAIN } from "../../../shared/flow.ts";
import type { Tags } from "../mapping/write-xml.ts";
import { changed, element } from "../mapping/write-xml.ts";
import type { XmlNode } from "../mapping/xml.ts";
import type { KettleSession } from "./installation.ts";
import type { Carried } from "./original.ts";

/** A port of the step, with the step that stands for it in Kettle and the file that this reads or writes. */
export interface End {
  port: string;
  step: string;
  file: string;
}

export interface Ends {
  inputs: End[];
  outputs: End[];
  rejected?: End;
}

export const errorFields = {
  description: "samovar_error_description",
  field: "samovar_error_field",
  code: "samovar_error_code",
};

/** Kettle runs only the steps that are drawn. */
export const stepTags = (name: string, type?: string): Tags => ({
  name,
  ...(type && { type, copies: 1 }),
  GUI: { xloc: 0, yloc: 0, draw: true },
});

export const cubeOutput = (name: string, path: string): Tags => ({
  ...stepTags(name, "CubeOutput"),
  file: { name: path },
});

export const hop = (from: string, to: string): Tags => ({ from, to, enabled: true });

export function transformationAround(carried: Carried, ends: Ends, session: KettleSession): XmlNode {
  const { name } = session.surroundings;
  const { node } = carried;
  const { inputs, rejected } = ends;
  const outputs = [...ends.outputs, ...(rejected ? [rejected] : [])];
  // Several copies of the step share the main rows, and each needs all of the others.
  const readers = inputs.map(({ port, step, file }) => ({
    ...stepTags(step, "CubeInput"),
    distribute: port === MAIN,
    file: { name: session.path(file) },
    limit: 0,
  }));
  const writers = outputs.map(({ step, file }) => cubeOutput(step, session.path(file)));
  return element("transformation", {
    info: { ...carried.heading, size_rowset: 10_000, feedback_shown: false },
    connection: carried.connections,
    order: { hop: [...inputs.map(({ step }) => hop(step, name)), ...outputs.map(({ step }) => hop(name, step))] },
    step: [...readers, changed(node, { ...stepTags(name), copies: node.text("copies") ?? 1 }, ["gui"]), ...writers],
    step_error_handling: {
      error: rejected && {
        source_step: name,
        target_step: rejected.step,
        is_enabled: true,
        descriptions_valuename: errorFields.description,
        fields_valuename: errorFields.field,
        codes_valuename: errorFields.code,
      },
    },
  });
}
