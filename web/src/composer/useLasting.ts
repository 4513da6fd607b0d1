import { useEffect, useState } from "react";

/** Reports whether an id has stayed the same for a while. */
export function useLasting(id: string | undefined, ms: number): boolean {
  const [lasted, setLasted] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setLasted(id), ms);
    return () => clearTimeout(timer);
  }, [id, ms]);
  return id !== undefined && id === lasted;
}
