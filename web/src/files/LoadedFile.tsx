import type { UseQueryResult } from "@tanstack/react-query";
import { Binary, FileLock, FileQuestion, FileText, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { RpcError } from "../api/transport";
import { Empty, Loaded } from "../ui/State";

const explanations: Partial<Record<string, [icon: LucideIcon, title: string, advice: string]>> = {
  FILE_IS_BINARY: [Binary, "This file is not text", "Download it to open it in another program."],
  TEXT_TOO_LARGE: [FileText, "Too large to show", "Text is shown up to 2 MiB. Download it to open it in another program."],
  SECRET_FILE: [FileLock, "This file is secret", "Homebase never serves its own secrets or an agent's credentials."],
  FILE_NOT_FOUND: [FileQuestion, "There is no such file", "It may have been moved or deleted. If it appears, it shows here."],
};

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** What the reader can do instead, shown under the explanation. */
  remedy?: ReactNode;
  children(data: Data): ReactNode;
}

/** Like Loaded, but explains, with no alarm, the ordinary reasons that a file cannot be shown. */
export function LoadedFile<Data>({ query, remedy, children }: Props<Data>) {
  const explanation = query.error instanceof RpcError && explanations[query.error.reason];
  if (!explanation) return <Loaded query={query}>{children}</Loaded>;
  const [icon, title, advice] = explanation;
  return (
    <Empty icon={icon} title={title}>
      <p>{advice}</p>
      {remedy}
    </Empty>
  );
}
