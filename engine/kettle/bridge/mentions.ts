import type { XmlNode } from "../mapping/xml.ts";

/** Whether some XML names a connection: as a setting, or in quotes in code. */
export function mentions(node: XmlNode, name: string, expand = (text: string) => text): boolean {
  const wanted = name.toLowerCase();
  let found = false;
  node.forEachText(({ content, name: tag }) => {
    const text = (/connection|database/.test(tag) ? expand(content) : content).trim().toLowerCase();
    found ||= (text === wanted && tag !== "name") || text.includes(`"${wanted}"`) || text.includes(`'${wanted}'`);
  });
  return found;
}
