export type DatasetKind = "table" | "file" | "service";
