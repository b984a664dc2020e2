import type { z } from "zod";
import type { Batch } from "../../data/batch.ts";
import { SettingError } from "../../base/errors.ts";
import { textOfField } from "../../sdk/row-by-row.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext } from "../../sdk/step.ts";
import type { HttpRequest } from "./http.ts";
import { httpMethods } from "./http.ts";

const advanced = true;
const withBody = { when: { method: ["POST", "PUT", "PATCH", "DELETE"] } };

/** What to send for a row. */
export const requestSettings = {
  method: setting.choice("Method", httpMethods).default("GET"),
  url: setting
    .text("Address", {
      placeholder: "https://example.com/orders/{id}",
      description: "With an API, the path after its base address.",
    })
    .optional(),
  urlField: setting.field("Or a field with the address").optional(),
  parameters: setting
    .list(
      "Parameters and headers",
      setting.object({
        name: setting.text("Name", { description: "What the server calls the parameter or header." }).min(1),
        in: setting
          .choice("In", {
            query: "Query",
            path: "Path {name}",
            header: "Header",
            form: "Form",
            matrix: "Matrix",
          })
          .default("query"),
        value: setting.text("Value", { description: "The same for every row." }).optional(),
        field: setting.field("Or field").optional(),
      }),
      { description: "Special characters are escaped. One whose field is null is left out." },
    )
    .default([]),
  body: setting.longText("Body", { ...withBody, description: "The text that is sent with each request." }).optional(),
  bodyField: setting.field("Or a field with the body", withBody).optional(),
  contentType: setting
    .text("Its type", { ...withBody, description: "Sent as the Content-Type header." })
    .default("application/json"),
  methodField: setting.field("Take the method from a field", { advanced }).optional(),
  bodyIsFile: setting
    .flag("The body is the path of a file to send", {
      advanced,
      description: "The file's content is sent in place of the text.",
    })
    .default(false),
};

type RequestSettings = z.output<z.ZodObject<typeof requestSettings>>;

/** Whether the request only reads, whatever the row. */
export const isSafeRead = ({ method, methodField }: RequestSettings) =>
  !methodField && ["GET", "HEAD", "OPTIONS"].includes(method);

function pathSegment(name: string, value: string | null | undefined): string {
  // Escaped or not, dots would make it another address.
  if (!value || /^\.\.?$/.test(value)) throw new Error(`"${value ?? ""}" cannot stand for {${name}} in the address`);
  return encodeURIComponent(value);
}

/** Checks the settings, and gives the request for a batch's first row. That throws if the row makes none. */
export function planRequest(given: RequestSettings, context: PlanContext): (row: Batch) => HttpRequest {
  const textOf = (key: "urlField" | "methodField" | "bodyField", fixed?: string) =>
    given[key] ? textOfField(given[key], key, context) : () => fixed;
  if (!given.url && !given.urlField) throw new SettingError("url", "Address needs a value");
  const urlOf = textOf("urlField", given.url);
  const methodOf = textOf("methodField", given.method);
  const bodyOf = textOf("bodyField", given.body);
  const parameters = given.parameters.map(({ name, in: place, value = "", field }, at) => {
    const refuse = (message: string) => new SettingError(["parameters", at, "in"], message);
    if (place === "path" && !given.urlField && !given.url?.includes(`{${name}}`))
      throw refuse(`The address has no {${name}}`);
    if (place === "form" && (given.body || given.bodyField)) throw refuse("Send either a body or a form");
    if (place === "form" && isSafeRead(given)) throw refuse(`A ${given.method} sends no form`);
    return { name, place, read: field ? textOfField(field, ["parameters", at, "field"], context) : () => value };
  });

  return (row) => {
    const method = methodOf(row)?.trim().toUpperCase() as HttpRequest["method"];
    if (!Object.hasOwn(httpMethods, method)) throw new Error(`"${method ?? ""}" is not an HTTP method`);
    const values = parameters.map(({ name, place, read }) => ({ name, place, value: read(row) }));
    const pairs = (wanted: string) =>
      values.flatMap(({ name, place, value }): [string, string][] =>
        place === wanted && value !== null ? [[name, value]] : [],
      );
    const escaped = (wanted: string) => pairs(wanted).map((pair) => pair.map(encodeURIComponent).join("="));
    let address = (urlOf(row) ?? "").trim().split("#")[0];
    for (const { name, value } of values.filter(({ place }) => place === "path"))
      address = address.replaceAll(`{${name}}`, () => pathSegment(name, value));
    const [path, ...ownQuery] = address.split(/\?(.*)/s).filter((part, at) => part || at === 0);
    const query = [...ownQuery, ...escaped("query")].join("&");
    const url = [path, ...escaped("matrix")].join(";") + (query && `?${query}`);

    const isForm = parameters.some(({ place }) => place === "form");
    const text = isForm ? escaped("form").join("&") : bodyOf(row);
    const hasBody = typeof text === "string" && withBody.when.method.includes(method);
    const type = hasBody && { "content-type": isForm ? "application/x-www-form-urlencoded" : given.contentType };
    const body =
      hasBody && given.bodyIsFile && !isForm ? { file: context.environment.path(text) } : hasBody ? text : undefined;
    return { method, url, headers: { ...type, ...Object.fromEntries(pairs("header")) }, body };
  };
}
