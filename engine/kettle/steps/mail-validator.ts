import { quoteField, quoteTemplate } from "../../compute/expression/references.ts";
import { added, formulaStep } from "../expressions/formulas.ts";
import type { Mappings } from "../mapping/mapping.ts";

export default {
  MailValidator(node, context) {
    if (node.flag("smtpCheck")) context.unsupported("Mail servers are not asked whether an address exists");
    node.ignore("timeout", "defaultSMTP", "emailSender", "defaultSMTPField", "isdynamicDefaultSMTP");
    const [field, result] = [node.text("emailfield"), node.text("resultfieldname")];
    if (!field || !result) throw new Error("It names no field for the address or the result");
    const address = `coalesce(to_text(${quoteField(field)}), '')`;
    const isValid = `is_email(${address})`;
    const [yes, no] = ["emailValideMsg", "emailNotValideMsg"].map((tag) => quoteTemplate(node.text(tag) ?? ""));
    const cause = `if(${address} = '', 'Email address is empty!', 'Malformed address ' || ${address} || '!')`;
    const errorField = node.text("errorsFieldName");
    return formulaStep([
      node.flag("ResultAsString")
        ? added(result, `if(${isValid}, ${yes}, ${no})`, { length: 100 })
        : added(result, isValid),
      ...(errorField ? [added(errorField, `if(${isValid}, null, ${cause})`, { length: 100 })] : []),
    ]);
  },
} satisfies Mappings;
