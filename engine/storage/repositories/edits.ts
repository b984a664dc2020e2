import type { Node } from "yaml";
import { parseDocument } from "yaml";
import type { SettingPath } from "../../../shared/settings.ts";
import { formatScalar } from "./yaml.ts";

/** A text in a flow's file, by its keys there. */
export interface Edit {
  at: SettingPath;
  text: string;
}

/** Replaces values and leaves every other byte, so that comments stay and the change is one line. */
export function withEdits(bytes: Buffer, edits: Edit[]): string | Buffer {
  if (edits.length === 0) return bytes;
  const source = bytes.toString();
  const document = parseDocument(source);
  // A value that is reached through an alias is changed where it is written.
  return withScalars(
    source,
    edits.map(({ at, text }) => ({ node: document.getIn(at, true) as Node | undefined, text })),
  );
}

/** The source of a YAML document with some of its nodes replaced by texts. */
export function withScalars(source: string, edits: { node: Node | undefined; text: string }[]): string {
  const ranges = edits.flatMap(({ node, text }) => {
    const range = node?.range;
    return range ? [{ start: range[0], end: range[0] + source.slice(range[0], range[1]).trimEnd().length, text }] : [];
  });
  return ranges
    .sort((one, other) => other.start - one.start)
    .reduce((edited, { start, end, text }) => edited.slice(0, start) + formatScalar(text) + edited.slice(end), source);
}
