import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import styles from "./Field.module.css";

/** Labels the control that its child makes for an id. */
export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: (id: string) => ReactNode }) {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {children(id)}
      {hint && <p className={styles.hint}>{hint}</p>}
    </div>
  );
}

export function Input(props: Omit<ComponentProps<"input">, "className">) {
  return <input autoComplete="off" autoCapitalize="off" {...props} className={styles.control} />;
}

export function TextArea(props: Omit<ComponentProps<"textarea">, "className">) {
  return <textarea {...props} className={`${styles.control} ${styles.area}`} />;
}

export interface Option<Value extends string = string> {
  value: Value;
  label: string;
}

interface SelectProps<Value extends string> extends Omit<ComponentProps<"select">, "className" | "onChange" | "value"> {
  value: Value;
  options: Option<Value>[];
  onChange(value: Value): void;
  /** For a toolbar, without a frame. */
  quiet?: boolean;
}

export function Select<Value extends string>({ options, onChange, quiet, ...rest }: SelectProps<Value>) {
  const select = (
    <select {...rest} className={quiet ? undefined : styles.control} onChange={(event) => onChange(event.target.value as Value)}>
      {options.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  if (!quiet) return select;
  const chosen = options.find(({ value }) => value === rest.value) ?? options[0];
  return (
    <span className={styles.quiet}>
      <span aria-hidden className={styles.chosen} data-label={chosen?.label} />
      <ChevronDown aria-hidden />
      {select}
    </span>
  );
}
