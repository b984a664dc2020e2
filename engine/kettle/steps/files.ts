import { fileList, filePath, trimOf } from "../mapping/files.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { documentSource, fileFieldsOf, limitOf, recordField, textIf } from "../settings/record-steps.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const access = { ishidden: "hidden", isreadable: "readable", iswriteable: "writable", lastmodifiedtime: "modified" };
const addresses = { uri: "url", rooturi: "root-url" };

const listedFields = (node: XmlNode, facts: Record<string, string>) => [
  ...Object.entries(facts).map(([name, value]) => ({ name, value })),
  ...fileFieldsOf(node, undefined, textIf(node, "rownum", "rownum_field")),
];

/** Finding nothing is no fault in these steps. Only a missing path that is marked as required is. */
function listedPaths(node: XmlNode, context: MappingContext) {
  const { file, files } = fileList(node, context);
  return files ?? [{ path: file, optional: !node.flag(["file/file_required", "files/file/file_required"]) }];
}

/** Kettle's listing steps stop one row short of their limit, but give at least one. */
function listingLimit(node: XmlNode, { dialect }: MappingContext) {
  const limit = limitOf(node);
  return dialect === "kettle" && typeof limit === "number" && limit > 1 ? limit - 1 : limit;
}

const getFileNames: StepMapping = (node, context) => {
  const tolerant = node.flag("doNotFailIfNoFile");
  const dynamic = {
    folderField: node.text("filename_Field"),
    matchField: node.text("wildcard_Field"),
    exceptField: node.text("exclude_wildcard_Field"),
    subfolders: node.flag("dynamic_include_subfolders"),
  };
  const facts = {
    filename: "path",
    short_filename: "name",
    path: "folder",
    type: "kind",
    exists: "exists",
    ...access,
    size: "size",
    extension: "extension",
    ...addresses,
  };
  return {
    type: "list-files",
    settings: {
      ...(node.flag("filefield")
        ? dynamic
        : { files: listedPaths(node, context).map((each) => ({ ...each, optional: each.optional || tolerant })) }),
      kinds: { only_files: "files", only_folders: "folders" }[node.text("filter/filterfiletype") ?? ""] ?? "all",
      fields: listedFields(node, facts),
      failIfNone: node.flag("raiseAnExceptionIfNoFile") && !tolerant,
      limit: listingLimit(node, context),
      resultFiles: node.flag("isaddresult", true),
    },
  };
};

const getSubFolders: StepMapping = (node, context) => {
  const folderField = textIf(node, "foldername_dynamic", "foldername_field");
  return {
    type: "list-files",
    settings: {
      ...(folderField
        ? { folderField, subfolders: true }
        : { files: listedPaths(node, context).map((each) => ({ ...each, subfolders: true })) }),
      kinds: "folders",
      fields: listedFields(node, {
        folderName: "path",
        short_folderName: "name",
        path: "folder",
        ...access,
        ...addresses,
        [node.text("children_field") ?? "childrens"]: "entries",
      }),
      limit: listingLimit(node, context),
    },
  };
};

const loadFile: StepMapping = (node, context) => {
  const fields = node.all("fields/field");
  const sizes = fields.filter((field) => field.text("element_type") === "size");
  const contents = fields.filter((field) => !sizes.includes(field));
  const content = contents.at(0);
  const readAs = content ? (fieldType(content.text("type")) ?? "text") : "no";
  if (contents.length > 1 || !["text", "binary", "no"].includes(readAs))
    context.unsupported("The content is read once, as text or bytes");
  if (sizes.some((field) => fieldType(field.text("type")) !== "integer")) context.differs("The size is an integer");
  const source = documentSource(node, context, node.text("DynamicFilenameField"), true);
  return {
    type: "load-file",
    settings: {
      ...source,
      contentField: content?.text("name"),
      readAs,
      trim: content && trimOf(content),
      encoding: node.text("encoding"),
      fileFields: [...sizes.map((field) => ({ name: field.text("name"), value: "size" })), ...source.fileFields],
    },
  };
};

const fileExists: StepMapping = (node) => ({
  type: "file-exists",
  settings: {
    fileField: node.text("filenamefield"),
    resultField: node.text("resultfieldname"),
    kindField: textIf(node, "includefiletype", "filetypefieldname"),
    resultFiles: node.flag("addresultfilenames"),
  },
});

const processFiles: StepMapping = (node) => {
  if (node.flag("simulate")) return { type: "dummy", settings: {} };
  const operation = node.text("operation_type")?.toLowerCase();
  return {
    type: "process-files",
    settings: {
      operation,
      fileField: node.text("sourcefilenamefield"),
      targetField: operation === "delete" ? undefined : node.text("targetfilenamefield"),
      existing: node.flag("overwritetargetfile") ? "replace" : "skip",
      atOnce: true,
      resultFiles: node.flag("addresultfilenames"),
    },
  };
};

const xBaseInput: StepMapping = (node, context) => {
  const file = filePath(node.text("file_dbf"), context);
  const fileField = textIf(node, "accept_filenames", "accept_field");
  return {
    type: "dbf-input",
    settings: {
      ...(fileField ? { fileField, exampleFile: file } : { file }),
      encoding: node.text("charset_name") ?? "ISO-8859-1",
      floats: true,
      fileFields: fileFieldsOf(
        node,
        textIf(node, "include", "include_field"),
        textIf(node, "add_rownr", "field_rownr"),
      ),
      limit: limitOf(node),
    },
  };
};

/** For steps that read a list of files, or those that a field names. */
const listedOrNamed = (node: XmlNode, context: MappingContext) => ({
  ...(node.flag("filefield") ? { fileField: node.text("filename_Field"), keepInput: true } : fileList(node, context)),
  resultFiles: node.flag("isaddresult", true),
});

/** Old versions had the short names of the first two the wrong way round. */
const lineEnds: Record<string, string> = {
  CR: "\n",
  LF: "\r",
  LINEFEED: "\n",
  CARRIAGERETURN: "\r",
  CRLF: "\r\n",
  TAB: "\t",
};

const rowsCount: StepMapping = (node, context) => {
  const own = node.text("row_separator");
  const lineEnd = lineEnds[node.text("rowseparator_format") ?? "CR"] ?? (own?.includes("${") ? own : own?.[0]);
  const [countField, filesField] = [
    node.text("rows_count_fieldname"),
    textIf(node, "files_count", "files_count_fieldname"),
  ];
  const settings = {
    ...listedOrNamed(node, context),
    countField,
    lineEnd: lineEnd === "\n" ? undefined : lineEnd,
    unended: node.flag("smartCount"),
  };
  if (node.flag("filefield"))
    return { type: "count-lines", settings: { ...settings, fileFields: fileFieldsOf(node, undefined, filesField) } };
  const totals = [
    { name: countField, function: "sum", field: countField },
    { name: filesField, function: "count-rows" },
  ];
  return {
    before: [{ type: "count-lines", settings }],
    type: "group-by",
    settings: { aggregates: totals.filter(({ name }) => name), rowWhenEmpty: false },
  };
};

const propertyInput: StepMapping = (node, context) => {
  if (node.text("file_type") === "ini") context.unsupported("INI files are not read");
  context.differs("The keys come in the order of the file");
  const rowField = textIf(node, "rownum", "rownum_field");
  const fields = node.all("fields/field");
  return {
    type: "properties-input",
    settings: {
      ...listedOrNamed(node, context),
      fields: fields.map((field) => ({
        ...recordField(field),
        part: field.text("column")?.toLowerCase() === "value" ? "value" : "key",
      })),
      expandValues: node.flag("resolvevaluevariable"),
      // Whatever the step names, Java reads these files so.
      encoding: "ISO-8859-1",
      fileFields: fileFieldsOf(node, textIf(node, "include", "include_field"), rowField).map((fact) =>
        fact.value === "row" && node.flag("resetrownumber") ? { ...fact, value: "row-in-file" } : fact,
      ),
      limit: limitOf(node),
    },
  };
};

export default {
  GetFilesRowsCount: rowsCount,
  PropertyInput: propertyInput,
  GetFileNames: getFileNames,
  GetSubFolders: getSubFolders,
  LoadFileInput: loadFile,
  FileExists: fileExists,
  ProcessFiles: processFiles,
  XBaseInput: xBaseInput,
} satisfies Mappings;
