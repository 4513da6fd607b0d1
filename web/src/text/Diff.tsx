import type { FileDiff } from "../api/generated";
export function Diff({ file }: { file: FileDiff }) {
  return <pre>{file.diff}</pre>;
}
