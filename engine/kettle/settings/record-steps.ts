import { additionalFileFields, fileList, filePath, stampOf, trimOf } from "../mapping/files.ts";
import type { MappedStep, MappingContext } from "../mapping/mapping.ts";
import { positive } from "../mapping/tables.ts";
import { declaredField, numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** A field of a step that reads workbooks or documents. */
export const recordField = (field: XmlNode) => ({
  ...declaredField(field),
  trim: trimOf(field),
  repeat: field.flag("repeat") || undefined,
});

/** The fields for the file's name and the row's number, which these tags ask for, and the additional ones. */
export function fileFieldsOf(node: XmlNode, path: string | undefined, row: string | undefined) {
  return [
    ...(path ? [{ name: path, value: "path" }] : []),
    ...(row ? [{ name: row, value: "row" }] : []),
    ...additionalFileFields(node),
  ];
}

/** The text of a tag that counts only while a flag is on. */
export function textIf(node: XmlNode, flag: string, tag: string): string | undefined {
  const text = node.text(tag);
  return node.flag(flag) ? text : undefined;
}

/** Reports the files in which a reader that ignores errors would list them. */
export function refuseErrorFiles(node: XmlNode, context: MappingContext): void {
  const folders = ["bad_line", "error_line", "line_number"].map((kind) => `${kind}_files_destination_directory`);
  if (node.flag("error_ignored") && node.text(...folders))
    context.unsupported("Files that list the bad lines are not written; use an error hop");
}

export const limitOf = (node: XmlNode) => positive(node, "limit");

/** The list of files, of a step that may be told not to fail when there is none. */
export function optionalFiles(node: XmlNode, context: MappingContext, mayHaveNone = node.flag("doNotFailIfNoFile")) {
  const list = fileList(node, context);
  const optional = mayHaveNone && list.file && !node.flag(["file/file_required", "files/file/file_required"]);
  return optional ? { files: [{ path: list.file, optional: true }] } : list;
}

/** Where JSON input, Get data from XML and Load file content find their documents. `field` holds them or names their files. */
export function documentSource(node: XmlNode, context: MappingContext, field: string | undefined, namesFiles: boolean) {
  const fromField = node.flag("IsInFields");
  const fileFields = fileFieldsOf(
    node,
    textIf(node, "include", "include_field"),
    textIf(node, "rownum", "rownum_field"),
  );
  const inField = fromField && !namesFiles;
  if (inField && fileFields.some(({ value }) => value !== "row"))
    context.unsupported("A document from a field has no file to tell about");
  return {
    ...(!fromField
      ? optionalFiles(node, context)
      : namesFiles
        ? { fileField: field, keepInput: true, expandNames: true }
        : { textField: field }),
    fileFields,
    limit: limitOf(node),
    skipEmptyFiles: node.flag("IsIgnoreEmptyFile"),
    resultFiles: !inField && node.flag("addresultfile"),
  };
}

const FETCHED = "fetched_document";

/** A step that reads documents, after a request for each if `urlField` holds their addresses and not themselves. */
export function fetching(step: MappedStep, node: XmlNode, context: MappingContext): MappedStep {
  const { textField: urlField, dropSource } = step.settings;
  if (!urlField || !node.flag("readurl")) return step;
  if (context.routesErrors) context.unsupported("An error hop cannot take the addresses that fail to load");
  const request = { type: "rest", settings: { urlField, answerField: FETCHED } };
  const removal = { type: "select-fields", settings: { others: "keep", remove: [urlField] } };
  return {
    before: dropSource ? [request, removal] : [request],
    type: step.type,
    settings: { ...step.settings, textField: FETCHED, dropSource: true },
  };
}

/** The names of the files of a step that writes, from its `<file>`. */
export function outputFiles(
  node: XmlNode,
  context: MappingContext,
  options: { zipped?: boolean; every?: number | string; numbered?: boolean } = {},
) {
  const own = node.text("file/extention", "file/extension");
  const extension = options.zipped ? ".zip" : own ? `.${own}` : "";
  const { every = numberOrVariable(node, "file/splitevery", "file/split_every") } = options;
  const splitRows = typeof every === "number" && every <= 0 ? undefined : every;
  const stamp =
    [stampOf(node.child("file")), node.flag("file/split") && "'_0'", options.numbered && "'_0'"]
      .filter(Boolean)
      .join("") || undefined;
  const file = filePath(node.text("file/name"), context);
  if (node.flag("file/servlet_output")) context.unsupported("Rows cannot be passed to a servlet");
  return {
    ...(splitRows && { oldParts: "keep" }),
    ...(stamp || splitRows ? { file, extension, stamp, splitRows } : { file: file && file + extension }),
    evenIfEmpty: !node.flag(["file/do_not_open_newfile_init", "file/DoNotOpenNewFileInit"]),
    resultFiles: node.flag(["add_to_result_filenames", "file/add_to_result_filenames", "addtoresult"]),
  };
}
