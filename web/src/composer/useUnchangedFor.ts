import { useEffect, useState } from "react";

/** Reports whether an id has stayed the same for `ms` milliseconds. */
export function useUnchangedFor(id: string | undefined, ms: number): boolean {
  const [unchanged, setUnchanged] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setUnchanged(id), ms);
    return () => clearTimeout(timer);
  }, [id, ms]);
  return id !== undefined && id === unchanged;
}
