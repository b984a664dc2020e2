import type { Connection } from "../../../shared/connection.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Step } from "../../../shared/flow.ts";
import type { XmlNode } from "./xml.ts";

export interface MappingContext {
  /** The step's name. */
  name: string;
  dialect: "kettle" | "hop";
  /** The steps with an enabled hop to this one, and from it, in the order of the hops. */
  previous: string[];
  next: string[];
  /** Whether an enabled error hop leaves this step. */
  routesErrors: boolean;
  /** The `<info>` of the transformation, which copied steps lack. */
  heading?: XmlNode;
  /** The fields of the schema definitions in a Hop project, by name. */
  schemas: ReadonlyMap<string, Field[]>;
  /** Every step with a path of enabled hops to this one. */
  upstream(): string[];
  /** Reports an option that affects results and cannot be carried over. The step becomes a placeholder. */
  unsupported(reason: string): void;
  /** Reports where Samovar deliberately behaves otherwise. The step still runs. */
  differs(note: string): void;
  /** The `${VARIABLE}` to put in a flow for a password of the file, plain or obfuscated. */
  password(text: string): string;
  /** Gives the flow a connection, unless it has one like it. Gives its name, which is `name` if that is free. */
  connection(name: string, connection: Connection): string;
}

/** Settings that are undefined, or equal to their defaults, are left out of the flow. */
export interface MappedStep extends Pick<Step, "type" | "settings"> {
  /** Where one step cannot do it all: those to add in front of it, in order. The first takes its incoming hops. */
  before?: Pick<Step, "type" | "settings">[];
  /** By next step, the output that its hop leaves from. Others leave from the first; null disables the hop. */
  outputs?: Record<string, string | string[] | null>;
  /** By previous step, the input that its hop arrives at. Others arrive at `main`. */
  inputs?: Record<string, string>;
  /** Previous steps whose rows it never reads, so that it only waits for them. All, if its type takes no rows. */
  unread?: string[];
  /** Previous steps whose hops come first, in this order, where it matters. */
  order?: string[];
  /** Overrides what the importer reads by itself: copies, distribution and error handling. */
  common?: Partial<Omit<Step, "name" | "type" | "settings">>;
}

/**
 * Turns one `<step>`, `<transform>`, `<entry>` or `<action>` into settings. It knows no field types and looks at no
 * file. In the node's text `%%NAME%%` is already `${NAME}`; `$[hex]` is not replaced, as scripts keep it.
 */
export type StepMapping = (node: XmlNode, context: MappingContext) => MappedStep;

/** The default export of each file in `steps/` and `entries/`: mappings by Kettle's or Hop's type id, in any case. */
export type Mappings = Record<string, StepMapping>;
