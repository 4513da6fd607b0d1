import { useId } from "react";
import type { AnswerType, Question } from "../api/generated";
import { Input } from "../ui/Field";
import { chosenIn, fromLocalTime, toLocalTime, withChoice } from "./fields";
import styles from "./Requests.module.css";

const inputTypes: Partial<Record<AnswerType, string>> = {
  ANSWER_TYPE_EMAIL: "email",
  ANSWER_TYPE_URI: "url",
  ANSWER_TYPE_DATE: "date",
  ANSWER_TYPE_DATE_TIME: "datetime-local",
  ANSWER_TYPE_NUMBER: "number",
  ANSWER_TYPE_INTEGER: "number",
};

interface Props {
  question: Question;
  answer: string;
  onChange(answer: string): void;
}

/** One field of an MCP server's form. */
export function FormField(props: Props) {
  const { text, description, optional, hint, choices, minimum, maximum } = props.question;
  const nameId = useId();
  return (
    <fieldset className={styles.question}>
      <legend>
        <span id={nameId}>{text}</span>
        {optional && <span className={styles.optional}> (optional)</span>}
        {description && <small>{description}</small>}
        {/* Without bounds, the control itself shows what it takes. */}
        {(minimum !== null || maximum !== null) && <small className={styles.hint}>{hint}</small>}
      </legend>
      {choices.length ? <Choices {...props} /> : <Typed {...props} nameId={nameId} />}
    </fieldset>
  );
}

function Choices({ question, answer, onChange }: Props) {
  const { choices, multiple, optional } = question;
  const group = useId();
  const chosen = chosenIn(answer, question);
  const labels = choices.map(({ label }) => label);
  // A radio button cannot be unchecked.
  if (optional && !multiple) labels.push("");
  return labels.map((label) => (
    <label key={label}>
      <input
        type={multiple ? "checkbox" : "radio"}
        name={group}
        checked={chosen.includes(label)}
        onChange={({ target }) => onChange(withChoice(answer, question, label, target.checked))}
      />
      <span>{label || <span className={styles.optional}>No answer</span>}</span>
    </label>
  ));
}

/** The input keeps its own text, since it reports a half-written date or number as empty. */
function Typed({ question: { type, defaultAnswer, optional }, nameId, onChange }: Props & { nameId: string }) {
  const isTime = type === "ANSWER_TYPE_DATE_TIME";
  return (
    <Input
      type={inputTypes[type] ?? "text"}
      step={inputTypes[type] === "number" ? "any" : undefined}
      aria-labelledby={nameId}
      aria-required={!optional}
      defaultValue={isTime ? toLocalTime(defaultAnswer) : defaultAnswer}
      onChange={({ target }) => onChange(isTime ? fromLocalTime(target.value) : target.value)}
    />
  );
}
