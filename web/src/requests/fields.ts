import type { Question } from "../api/generated";

/** The answers that the user has changed, by question id. A server chooses the ids, so this is no plain object. */
export type Edits = ReadonlyMap<string, string>;

export function filledIn(questions: Question[], edits: Edits): Record<string, string> {
  return Object.fromEntries(questions.map(({ id, defaultAnswer }) => [id, edits.get(id) ?? defaultAnswer]));
}

/** Reads an answer that lists choices in their own order. A label may hold a comma, but none begins with another and a comma. */
export function chosenIn(answer: string, { choices, multiple }: Question): string[] {
  if (!multiple) return [answer];
  const chosen = [];
  let rest = `${answer}, `;
  for (const { label } of choices) {
    if (!rest.startsWith(`${label}, `)) continue;
    chosen.push(label);
    rest = rest.slice(`${label}, `.length);
  }
  return chosen;
}

export function withChoice(answer: string, question: Question, label: string, checked: boolean): string {
  if (!question.multiple) return label;
  const chosen = chosenIn(answer, question);
  return question.choices
    .map((choice) => choice.label)
    .filter((other) => (other === label ? checked : chosen.includes(other)))
    .join(", ");
}

/** Gives what a `datetime-local` input shows for an answer. */
export function toLocalTime(answer: string): string {
  const time = new Date(answer);
  if (Number.isNaN(time.getTime())) return "";
  time.setUTCMinutes(time.getUTCMinutes() - time.getTimezoneOffset());
  return time.toISOString().slice(0, "2030-12-31T18:00".length);
}

/** Adds this device's offset on that day. */
export function fromLocalTime(local: string): string {
  if (!local) return "";
  const minutes = -new Date(local).getTimezoneOffset();
  const pad = (part: number) => String(Math.trunc(Math.abs(part))).padStart(2, "0");
  return `${local}:00${minutes < 0 ? "-" : "+"}${pad(minutes / 60)}:${pad(minutes % 60)}`;
}
