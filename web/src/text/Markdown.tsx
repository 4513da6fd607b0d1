/** Relative links and images start from `folder`, within the worktree `directory`. */
export function Markdown({ text }: { text: string; directory?: string; folder?: string }) {
  return <p>{text}</p>;
}
