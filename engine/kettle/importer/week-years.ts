import type { XmlNode } from "../mapping/xml.ts";

const MASK = /YY+[-./ ]?M+[-./ ]?d+|[dM]+[-./ ]?[dM]+[-./ ]?YY+/;

/** Reading by a mask such as `YYYY-MM-dd`, Kettle ignores the month and the day. Writing by one is the same in both. */
export function weekYearDifference(step: XmlNode, type: string): string | undefined {
  if (/output|writer/i.test(type)) return undefined;
  let mask: string | undefined;
  step.forEachText(({ name, content }) => {
    const mayRead = /format|mask/.test(name) || (/script/.test(name) && /str2date|\.parse\(/.test(content));
    if (mayRead) mask ??= MASK.exec(content)?.[0];
  });
  return mask && `Text that is read by the mask ${mask} keeps its day, where Kettle gives the start of the year's first week`;
}
