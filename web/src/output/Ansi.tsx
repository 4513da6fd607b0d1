export function Ansi({ text }: { text: string }) {
  return text;
}
