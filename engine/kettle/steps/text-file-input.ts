import { bucketAddress } from "../mapping/addresses.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { additionalFileFields, compressionOf, filePath, markOf, trimOf } from "../mapping/files.ts";
import type { Mappings, MappingContext, StepMapping } from "../mapping/mapping.ts";
import { optionalFiles, refuseErrorFiles } from "../settings/record-steps.ts";
import { declaredField, numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const type = "text-file-input";

function fieldOf(field: XmlNode) {
  const format = declaredField(field);
  return {
    ...format,
    currencySymbol: format.currencySymbol === "null" ? undefined : format.currencySymbol,
    trim: trimOf(field),
  };
}

/** Kettle reads totals, notes and further tables as rows. */
export const everyRow = { totals: "keep", otherTables: "rows" };

/** Kettle mostly takes columns by position, and minds neither short rows nor stray quotes. */
const habits = {
  ...everyRow,
  match: "position",
  skipLines: 0,
  shortRows: "fill",
  strayQuotes: true,
  keepFormulas: true,
};

const named = (name: string | undefined, value: string) => (name ? [{ name, value }] : []);

function dialect(node: XmlNode) {
  const [separator, quote] = [markOf(node, "separator"), markOf(node, "enclosure")];
  // An enclosure that is a line break or the separator is a way to say that there is none.
  return { separator, quote: quote === separator || /^[\r\n]+$/.test(quote) ? "" : quote };
}

const csvInput: StepMapping = (node, context) => {
  const fileField = context.previous.length > 0 ? node.text("filename_field") : undefined;
  context.differs(
    "A row with more values than fields fails, where Kettle drops the extra ones. Blank lines are skipped, where Kettle gives a row of nulls for one that ends in CR LF",
  );
  return {
    type,
    settings: {
      ...habits,
      ...dialect(node),
      match: node.flag("header") ? "either" : "position",
      file: fileField ? undefined : filePath(node.text("filename"), context),
      fileField,
      header: node.flag("header"),
      badBytes: node.flag("header") ? "header" : undefined,
      encoding: node.text("encoding"),
      emptyRows: "separators",
      keepDecimals: true,
      fields: node.all("fields/field").map(fieldOf),
      fileFields: [
        ...named(node.flag("include_filename") ? fileField : undefined, "path"),
        ...named(node.text("rownum_field"), "row-in-file"),
      ],
      resultFiles: node.flag("add_filename_result"),
    },
    common: { copies: undefined },
  };
};

const s3CsvInput: StepMapping = (node, context) => {
  const { settings, ...rest } = csvInput(node, { ...context, previous: [] });
  const address = `s3://s3/${node.text("bucket") ?? ""}/${node.text("filename")?.replace(/^\//, "") ?? ""}`;
  const keys = { id: node.text("aws_access_key"), secret: node.text("aws_secret_key") };
  if (context.previous.length > 0 && node.text("filename_field"))
    context.unsupported("The names of objects cannot come from a field");
  const fileFields = [
    ...named(node.flag("include_filename") ? node.text("filename_field") : undefined, "path"),
    ...named(node.text("rownum_field"), "row-in-file"),
  ];
  if (fileFields[0]?.value === "path") context.differs("The field with the file's name holds its whole address");
  // A key is no address, so a % in it is no escape.
  return {
    ...rest,
    settings: { ...settings, file: bucketAddress(address.replaceAll("%", "%25"), context, keys), fileFields },
  };
};

const fixedInput: StepMapping = (node, context) => ({
  type,
  settings: {
    file: filePath(node.text("filename"), context),
    ...everyRow,
    format: "fixed",
    countBytes: true,
    keepDecimals: true,
    recordLength: node.flag("line_feed") ? undefined : numberOrVariable(node, "line_width"),
    header: node.flag("header"),
    encoding: node.text("encoding"),
    emptyRows: "separators",
    fields: node
      .all("fields/field")
      .map((field) => ({ ...fieldOf(field), trim: trimOf(field) ?? "none", width: field.number("width") })),
    resultFiles: node.flag("add_to_result_filenames"),
  },
  common: { copies: undefined },
});

function lineFilters(node: XmlNode) {
  return node.all("filters/filter").flatMap((filter) => {
    const saved = filter.text("filter_string") ?? "";
    const text = saved.startsWith("Base64: ") ? Buffer.from(saved.slice(8), "base64").toString() : saved;
    const position = filter.number("filter_position") ?? -1;
    const action = filter.flag("filter_is_last_line") ? "stop" : filter.flag("filter_is_positive") ? "keep" : "skip";
    return text ? [{ text, position: position < 0 ? undefined : position + 1, action }] : [];
  });
}

function textFields(node: XmlNode, fixed: boolean) {
  const locale = node.text("date_format_locale")?.replaceAll("_", "-");
  return node.all("fields/field").map((field) => {
    const common = fieldOf(field);
    return {
      ...common,
      ...(isTemporal(common.type) && { lenient: node.flag("date_format_lenient", true) || undefined }),
      ...(isTemporal(common.type) && /MMM|E|a/.test(common.mask ?? "") && locale !== "en-US" && { locale }),
      ...(fixed && {
        position: Math.max(0, field.number("position") ?? 0) + 1,
        width: common.length ?? 0,
        trim: common.trim ?? "none",
      }),
      // With no word for null, text of nothing but spaces is null.
      nullIf: field.text("nullif", "null_string") ?? (common.type === "text" && !common.trim ? "" : undefined),
      ifEmpty: field.text("ifnull", "if_null_value"),
      repeat: field.flag("repeat") || undefined,
    };
  });
}

function reportUncarried(node: XmlNode, context: MappingContext): void {
  const tolerant = node.flag("error_ignored");
  refuseErrorFiles(node, context);
  const options: [boolean, string][] = [
    [node.flag("layout_paged"), "The paged layout of a printout is not supported"],
    [tolerant && node.flag("skip_bad_files"), "Skipping files that cannot be read is not supported"],
    [node.flag("prependFileName"), "Putting the file's name before the field names is not supported"],
    [
      node.flag("ignore_fields") && !!node.text("schema_definition"),
      "Fields from a schema definition are not supported",
    ],
  ];
  for (const [used, reason] of options) if (used) context.unsupported(reason);
}

/** The limit counts header lines too, but is first looked at after a row. */
function rowLimit(node: XmlNode, headerLines: number, context: MappingContext) {
  const limit = numberOrVariable(node, "limit");
  if (typeof limit !== "number") return limit;
  if (limit <= 0) return undefined;
  if (node.flag("accept_filenames") || node.all("file/name").length > 1 || node.text("file/filemask"))
    context.differs("Reading ends at the limit, where Kettle goes on to give one row of each further file");
  return Math.max(1, limit - headerLines);
}

const textFileInput: StepMapping = (node, context) => {
  reportUncarried(node, context);
  const fixed = node.text("file/type", "file_type")?.toLowerCase() === "fixed";
  const fromField = node.flag("accept_filenames");
  const lines = (part: string) => (node.flag(part) ? (node.number(`nr_${part}lines`) ?? 1) : 0);
  const [tolerant, skips] = [node.flag("error_ignored"), node.flag("error_ignored") && node.flag("error_line_skipped")];
  const report = {
    count: node.text("error_count_field"),
    names: node.text("error_fields_field"),
    reasons: node.text("error_text_field"),
  };
  if (skips && Object.values(report).some(Boolean))
    context.unsupported("Error fields cannot be added while bad lines are skipped");
  const limit = rowLimit(node, lines("header"), context);
  if (lines("footer") > 0 && lineFilters(node).length > 0)
    context.differs(
      "Its footer is the file's last lines. Kettle takes the last lines that the filters leave, so it can give fewer rows",
    );
  return {
    type,
    settings: {
      ...(fixed
        ? { ...everyRow, format: "fixed", countBytes: node.text("length")?.toLowerCase() === "bytes" }
        : { ...habits, ...dialect(node), escape: markOf(node, "escapechar"), longRows: "cut", lineBreaks: "lf" }),
      ...(fromField
        ? { fileField: node.text("accept_field"), keepInput: node.flag("passing_through_fields") }
        : optionalFiles(node, context, true)),
      compression: node.flag("file/zipped")
        ? "zip"
        : compressionOf(node.text("file/compression", "compression"), context),
      encoding: node.text("encoding"),
      header: lines("header") > 0,
      skipLines: Math.max(0, lines("header") - 1),
      skipBlankLines: lines("header") > 0 && node.flag("noempty"),
      badBytes: lines("header") > 0 ? "header" : undefined,
      linesPerRow: node.flag("line_wrapped") ? Math.max(0, node.number("nr_wraps") ?? 1) + 1 : undefined,
      numberKeptRows: skips && node.flag("rownum") && !node.flag("rownumByFile"),
      footerLines: lines("footer"),
      emptyRows: node.flag("noempty") ? "separators" : "keep",
      limit,
      lineFilters: lineFilters(node),
      fields: textFields(node, fixed),
      ...(tolerant && !skips && { badValues: "null", badValueFields: report }),
      fileFields: [
        ...named(node.flag("include") ? node.text("include_field") : undefined, "path"),
        ...named(
          node.flag("rownum") ? node.text("rownum_field") : undefined,
          node.flag("rownumByFile") ? "row-in-file" : "row",
        ),
        ...additionalFileFields(node),
      ],
      resultFiles: node.flag("add_to_result_filenames", true),
    },
    common: skips ? { onError: "set-aside" } : undefined,
  };
};

export default {
  CsvInput: csvInput,
  S3CSVINPUT: s3CsvInput,
  FixedInput: fixedInput,
  TextFileInput: textFileInput,
  TextFileInput2: textFileInput,
  OldTextFileInput: textFileInput,
} satisfies Mappings;
