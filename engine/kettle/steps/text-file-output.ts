import { bucketAddress } from "../mapping/addresses.ts";
import { compressionOf, filePath, markOf, stampOf, trimOf } from "../mapping/files.ts";
import type { MappedStep, Mappings, MappingContext, StepMapping } from "../mapping/mapping.ts";
import { fieldFormat, numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const lineEnds: Record<string, string> = { dos: "crlf", unix: "lf", cr: "cr", none: "none" };

function naming(node: XmlNode, context: MappingContext, locate: typeof filePath) {
  const append = node.flag("file/append");
  const compression = node.flag("file/zipped") ? "zip" : compressionOf(node.text("compression"), context);
  const fileField = node.flag("fileNameInField") ? node.text("fileNameField") : undefined;
  const own = node.text("file/extention", "file/extension");
  const extension = { none: own ? `.${own}` : "", gzip: `${own ? `.${own}` : ""}.gz`, zip: ".zip" }[compression];
  const lines = numberOrVariable(node, "file/splitevery") || undefined;
  // Kettle counts the header and the footer among the lines of a part.
  const around = Number(node.flag("header")) + Number(node.flag("footer"));
  if (typeof lines === "string" && around > 0) context.differs("Each part has that many rows, beside its header");
  const splitRows = typeof lines === "number" ? (lines > 0 ? Math.max(1, lines - around) : undefined) : lines;
  const stamp = [stampOf(node.child("file")), node.flag("file/split") && "'_0'"].filter(Boolean).join("") || undefined;
  const name = fileField ? undefined : locate(node.text("file/name"), context);
  const whole = name && !stamp && !splitRows;
  const plain = compression === "none" && whole && !/\.(gz|zip)$|\}$/i.test(name + extension);
  return {
    ...(splitRows && { oldParts: "keep" }),
    ...(whole ? { file: name + extension } : { file: name, fileField, extension, stamp, splitRows }),
    compression: plain ? undefined : compression,
    append,
    appendBy: append ? "position" : undefined,
  };
}

function quoting(node: XmlNode): string {
  if (!node.text("enclosure")) return "never";
  if (node.flag("enclosure_forced") && !node.flag("file/pad")) return "text";
  // Files from before this option have no such tag, and Kettle leaves their values unenclosed.
  return node.flag("enclosure_fix_disabled", true) ? "never" : "needed";
}

const textFileOutput = (node: XmlNode, context: MappingContext, locate = filePath): MappedStep => {
  if (node.flag("file/is_command")) context.unsupported("Rows cannot be piped to a command");
  if (node.flag("file/servlet_output")) context.unsupported("Rows cannot be passed to a servlet");
  if (
    context.dialect === "kettle" &&
    node.flag("file/append") &&
    node.flag("header") &&
    !node.flag("file/do_not_open_new_file_init")
  )
    context.differs("A file that it has to create gets a header, where Kettle writes none");
  const fast = node.flag("file/fast_dump");
  const fields = node.all("fields/field").map((field) => ({
    name: field.text("name"),
    ...(!fast && { ...fieldFormat(field), trim: trimOf(field) }),
    nullText: field.text("nullif"),
  }));
  return {
    type: "text-file-output",
    settings: {
      ...naming(node, context, locate),
      separator: markOf(node, "separator"),
      quote: markOf(node, "enclosure"),
      quoting: quoting(node),
      // Padding turns the forced enclosure off for values, but not for headings.
      quoteTextHeadings: node.flag("enclosure_forced") && node.flag("file/pad"),
      header: node.flag("header"),
      footer: node.flag("footer"),
      lastLine: node.text("endedLine")?.trim() ? node.text("endedLine") : undefined,
      lineEnd: lineEnds[node.text("format")?.toLowerCase() ?? "dos"] ?? "lf",
      encoding: node.text("encoding"),
      replaceUnfit: !/^utf/i.test(node.text("encoding") ?? "UTF-8"),
      noRows: node.flag("file/do_not_open_new_file_init") ? "none" : "empty",
      fitLengths: !fast,
      kettleFields: fields.length > 0,
      javaText: fast,
      guardFormulas: false,
      fields: fields.filter(({ name }) => name),
      resultFiles: node.flag("file/add_to_result_filenames", true),
    },
  };
};

const s3FileOutput: StepMapping = (node, context) => {
  const keys = { id: node.text("access_key"), secret: node.text("secret_key") };
  // Where a field or a variable has the whole address, the connection serves any bucket.
  const isWritten = !node.flag("fileNameInField") && /^s3[an]?:/i.test(node.text("file/name") ?? "");
  if (!isWritten) bucketAddress("s3://", context, keys);
  return textFileOutput(node, context, isWritten ? (name) => bucketAddress(name!, context, keys) : filePath);
};

export default {
  TextFileOutput: textFileOutput,
  TextFileOutputLegacy: textFileOutput,
  S3FileOutputPlugin: s3FileOutput,
} satisfies Mappings;
