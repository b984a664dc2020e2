// What must be known of an installation and of a step before any row moves. Neither question runs the step.
import { existsSync } from "node:fs";
import type { Field } from "../../../shared/fields.ts";
import type { Layout } from "../../connectors/formats/cube/header.ts";
import { element } from "../mapping/write-xml.ts";
import type { KettleSession } from "./installation.ts";
import type { Carried } from "./original.ts";
import { rowsFromKettle, RowsForKettle } from "./row-files.ts";
import { literal, PRELUDE } from "./scripts.ts";
import type { Ends } from "./transformation.ts";
import { cubeOutput, hop, stepTags, transformationAround } from "./transformation.ts";

const layouts = new Map<string, Layout>();

/** Runs a transformation of one row, which goes through a script if there is one, and gives how its file was laid out. */
async function runOneRow(session: KettleSession, script?: string): Promise<Layout> {
  const field = ["first", "second"].map((name) => ({ name, type: "String", nullif: name }));
  const jsScript = { jsScript_type: 0, jsScript_name: "Question", jsScript_script: script };
  const steps = [
    { ...stepTags("Row", "RowGenerator"), fields: { field }, limit: 1 },
    ...(script ? [{ ...stepTags("Question", "ScriptValueMod"), compatible: false, jsScripts: { jsScript } }] : []),
    cubeOutput("Answer", session.path("layout.cube")),
  ];
  const hops = script ? [hop("Row", "Question"), hop("Question", "Answer")] : [hop("Row", "Answer")];
  const info = { name: "Question", size_rowset: 10 };
  const file = session.write("question.ktr", element("transformation", { info, order: { hop: hops }, step: steps }));
  await session.run("pan", file, true);
  for await (const { layout } of rowsFromKettle(session.path("layout.cube"))) {
    layouts.set(session.surroundings.installation, layout);
    return layout;
  }
  throw new Error("Kettle wrote no rows, so its version is not known");
}

/** The form of serialised file that the installation reads. */
export const layoutOf = async (session: KettleSession) =>
  layouts.get(session.surroundings.installation) ?? runOneRow(session);

/**
 * The fields of each output, as Spoon would show them. A script opens the generated transformation without running it.
 */
export async function describeOutputs(
  carried: Carried,
  ends: Ends,
  inputs: Record<string, Field[]>,
  session: KettleSession,
): Promise<{ fields: Record<string, Field[]>; canReject: boolean }> {
  const { name, environment } = session.surroundings;
  for (const { port, file } of ends.inputs)
    await new RowsForKettle(session.path(file), inputs[port], await layoutOf(session), environment.conventions).end();
  const file = session.write("step.ktr", transformationAround(carried, ends, session));
  const lines = ends.outputs.map(
    (end) =>
      `writing(${literal(session.path(end.file))}, function (out) { meta.getPrevStepFields(meta.findStep(${literal(end.step)})).writeMeta(out); });`,
  );
  const script = `${PRELUDE}
var meta = new kettle.trans.TransMeta(${literal(file)});
meta.activateParameters();
var step = meta.findStep(${literal(name)});
if (step.isMissing && step.isMissing()) throw "This Kettle has no plugin for the step";
if (step.supportsErrorHandling()) writing(${literal(session.path("can-reject"))}, function () {});
${lines.join("\n")}`;
  await runOneRow(session, script);
  const fields: Record<string, Field[]> = {};
  for (const end of ends.outputs)
    for await (const cube of rowsFromKettle(session.path(end.file))) fields[end.port] = cube.fields;
  return { fields, canReject: existsSync(session.path("can-reject")) };
}
