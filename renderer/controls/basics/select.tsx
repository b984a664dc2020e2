import { RadioGroup } from "radix-ui";
import type { ComponentProps } from "react";
import { Icon } from "./icon.tsx";

export interface Option<Value extends string = string> {
  value: Value;
  label: string;
  disabled?: boolean;
}

interface ChoiceProps<Value extends string> {
  /** The accessible name. */
  label?: string;
  value: Value | undefined;
  options: readonly Option<Value>[];
  onChange(value: Value): void;
}

type SelectProps<Value extends string> = ChoiceProps<Value> & { placeholder?: string } & Omit<
    ComponentProps<"select">,
    "value" | "onChange"
  >;

/** A value that is not among the options is still shown. */
export function Select<Value extends string>(props: SelectProps<Value>) {
  const { label, value = "", options, onChange, placeholder, className = "", ...rest } = props;
  return (
    <span className={`select ${className}`}>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)} {...rest}>
        {!options.some((option) => option.value === value) && (
          <option value={value} disabled>
            {value || placeholder}
          </option>
        )}
        {options.map((option) => (
          <option key={option.value} value={option.value} disabled={option.disabled}>
            {option.label}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </span>
  );
}

interface SegmentedProps<Value extends string> extends ChoiceProps<Value> {
  /** Passing over a choice would do harm, so the arrow keys only move the focus, and Space chooses. */
  deliberate?: boolean;
}

export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
  deliberate,
}: SegmentedProps<Value>) {
  return (
    <RadioGroup.Root className="segmented" aria-label={label} value={value ?? ""} onValueChange={onChange}>
      {options.map((option) => (
        <RadioGroup.Item
          key={option.value}
          value={option.value}
          disabled={option.disabled}
          onFocus={(event) => deliberate && event.preventDefault()}
        >
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
