import type { Question } from "../api/generated";
import { Input } from "../ui/Field";
import styles from "./Requests.module.css";

interface Draft {
  chosen: string[];
  typed: string;
}

/** By question id. */
export type Drafts = Partial<Record<string, Draft>>;

const blank: Draft = { chosen: [], typed: "" };

/** Gives an empty answer for a question that has none yet. */
export function answersOf(questions: Question[], drafts: Drafts): Record<string, string> {
  return Object.fromEntries(
    questions.map(({ id, secret }) => {
      const { chosen, typed } = drafts[id] ?? blank;
      return [id, [...chosen, secret ? typed : typed.trim()].filter(Boolean).join(", ")];
    }),
  );
}

export function Questions({
  questions,
  drafts,
  onChange,
}: {
  questions: Question[];
  drafts: Drafts;
  onChange(drafts: Drafts): void;
}) {
  return questions.map((question) => (
    <Answer
      key={question.id}
      question={question}
      draft={drafts[question.id] ?? blank}
      onChange={(draft) => onChange({ ...drafts, [question.id]: draft })}
    />
  ));
}

function Answer({ question, draft, onChange }: { question: Question; draft: Draft; onChange(draft: Draft): void }) {
  const { id, text, choices, multiple, secret } = question;
  const { chosen, typed } = draft;
  const choose = (label: string, checked: boolean) =>
    onChange(
      multiple
        ? { typed, chosen: checked ? [...chosen, label] : chosen.filter((other) => other !== label) }
        : { ...blank, chosen: [label] },
    );
  const prompt = choices.length ? "Another answer" : "Your answer";
  return (
    <fieldset className={styles.question}>
      <legend>{text}</legend>
      {choices.map(({ label, description }) => (
        <label key={label}>
          <input
            type={multiple ? "checkbox" : "radio"}
            name={id}
            checked={chosen.includes(label)}
            onChange={({ target }) => choose(label, target.checked)}
          />
          <span>
            {label}
            {description && <small>{description}</small>}
          </span>
        </label>
      ))}
      <Input
        type={secret ? "password" : "text"}
        aria-label={prompt}
        placeholder={prompt}
        value={typed}
        onChange={({ target }) => onChange({ chosen: multiple ? chosen : [], typed: target.value })}
      />
    </fieldset>
  );
}
