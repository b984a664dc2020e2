import { expect, test } from "vitest";
import { declaredEncoding, decodeText } from "./encoding.ts";

const read = (bytes) => decodeText(bytes, "a.xml", declaredEncoding(bytes));

test.each([
  ["<a>é</a>", "utf8"],
  ["\uFEFF<?xml version='1.0' encoding='ISO-8859-1'?><a>é</a>", "utf8"],
  ["\uFEFF<a>é</a>", "utf16le"],
  ['<?xml version="1.0" encoding="UTF-16"?><a>é</a>', "utf8"],
  ['\n<?xml version="1.0" encoding = "ISO-8859-1"?><a>é</a>', "latin1"],
  ['<html><meta content="text/html; charset=windows-1252">é', "latin1"],
  ['<book><meta charset="windows-1252"/>é</book>', "utf8"],
])("%j is read from %s", (text, encoding) => {
  expect(read(Buffer.from(text, encoding))).toBe(text.replace("\uFEFF", ""));
});

test("bytes that do not fit, and an unknown encoding, are refused", () => {
  expect(() => read(Buffer.from("<a>\né</a>", "latin1"))).toThrow("a.xml line 2 is not valid UTF-8");
  expect(() => read(Buffer.from('<?xml encoding="klingon"?>'))).toThrow("a.xml: its encoding, klingon, is not known");
});
