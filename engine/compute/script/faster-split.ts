/** V8 splits by plain text outside compiled code, which takes twice as long as this. Scripts split a lot. */
export const FASTER_SPLIT = `{
  const usual = String.prototype.split;
  String.prototype.split = function split(separator, limit) {
    "use strict";
    const plain = typeof this === "string" && typeof separator === "string" && separator !== "" && limit === undefined;
    if (!plain) return usual.call(this, separator, limit);
    const parts = [];
    let at = 0;
    for (let found; (found = this.indexOf(separator, at)) >= 0; at = found + separator.length) parts.push(this.slice(at, found));
    parts.push(this.slice(at));
    return parts;
  };
}`;
