import type { SettingPath } from "../../shared/settings.ts";
import { messageOf, SettingError } from "../base/errors.ts";
import { centuries } from "../data/short-years.ts";
import { setting } from "./settings.ts";

const advanced = true;

const spelling = {
  mask: setting
    .mask("Mask", { description: "How the value is spelt as text: `#,##0.00`, `dd/MM/yyyy` or `Y;N`." })
    .optional(),
  decimalSymbol: setting
    .text("Decimal symbol", {
      advanced,
      inline: true,
      placeholder: ".",
      description: "The character before the decimals, as the comma in `1.204,50`.",
    })
    .optional(),
  groupingSymbol: setting
    .text("Grouping symbol", {
      advanced,
      inline: true,
      placeholder: ",",
      description: "The character between groups of digits, as the point in `1.204,50`.",
    })
    .optional(),
  currencySymbol: setting
    .text("Currency symbol", { advanced, inline: true, placeholder: "$", description: "Stands for `¤` in the mask." })
    .optional(),
  rounding: setting
    .choice(
      "Rounding",
      {
        "half-even": "Halves to even",
        "half-away": "Halves away from zero",
        "half-up": "Halves upwards",
        "half-truncate": "Halves towards zero",
        floor: "Downwards",
        ceiling: "Upwards",
        away: "Away from zero",
        truncate: "Towards zero",
      },
      {
        advanced,
        description:
          "A mask rounds halves to even unless this says otherwise. An integer takes a fraction only if this is set.",
      },
    )
    .optional(),
  locale: setting
    .text("Language", { advanced, inline: true, placeholder: "en-US", description: "Of month and day names." })
    .optional(),
  zone: setting
    .text("Time zone of the text", {
      advanced,
      inline: true,
      placeholder: "The flow's",
      description: "Where the clock stood that a time without an offset was read from, as in `Europe/Lisbon`.",
    })
    .optional(),
  century: setting
    .choice("Years of two digits", centuries, {
      advanced,
      description: "Whether the mask `yy` reads 45 as 1945 or as 2045.",
    })
    .optional(),
  lenient: setting
    .flag("Lenient dates", { advanced, description: "February 30 is read as a day in March." })
    .optional(),
  ignoreSpaces: setting
    .flag("Ignore spaces around it", {
      advanced,
      importedOnly: true,
      description: "Needed only where the flow's rules refuse them.",
    })
    .optional(),
  ignoreTrailing: setting
    .flag("Ignore text after a number", { advanced, importedOnly: true, description: "`3.5 kg` is read as 3.5." })
    .optional(),
};

/** How a field is spelt, and its size. Spread it into a field's settings; with a name and type they make a `Field`. */
export const fieldFormatSettings = {
  ...spelling,
  length: setting
    .count("Length", {
      advanced,
      inline: true,
      description:
        "The size that the field states, in characters or digits. A column that is created for it is sized by that.",
    })
    .optional(),
  scale: setting
    .count("Decimals", { advanced, inline: true, description: "How many digits follow the decimal mark." })
    .optional(),
  alsoAccept: setting
    .list("Also accept", setting.object(spelling), {
      advanced,
      description: "Spellings that are tried in turn when text does not fit the field's own.",
    })
    .optional(),
};

export const dropScaleSetting = setting
  .flag("Forget its decimals", {
    advanced: true,
    importedOnly: true,
    description: "The field no longer states how many it has, so nothing rounds it to them.",
  })
  .optional();

/** A whole `Field`. */
export const fieldSettings = {
  name: setting.newField(),
  type: setting.type("Type", { description: "The kind of value that the field holds." }).default("text"),
  ...fieldFormatSettings,
};

/** Shows what `make` throws, such as a fault in a mask or a value, on a setting. */
export function onSetting<Made>(path: SettingPath | string, make: () => Made, before = ""): Made {
  try {
    return make();
  } catch (error) {
    throw error instanceof SettingError ? error : new SettingError(path, before + messageOf(error));
  }
}

/** A field that another flow sends. */
export const receivedFieldSettings = {
  ...fieldSettings,
  name: setting.newField("Name", { whyNoRename: "is sent the field under that name by another flow" }),
};
