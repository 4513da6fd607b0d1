import { ExternalLink, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { useCall } from "../api/client";
import { hasReason } from "../api/transport";
import { PaneBar } from "../app/PaneBar";
import { Document } from "../text/Document";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/State";
import styles from "./Files.module.css";

/** A web page's article. */
export default function ReadPane({ url }: { url: string }) {
  const address = url.replace(/#.*/, ""); // A link within the page fetches nothing.
  const [allowed, setAllowed] = useState<string>();
  const allowPrivateAddress = allowed === address;
  const page = useCall("preview.readWebPage", { url: address, allowPrivateAddress }, { staleTime: Infinity });
  return (
    <>
      <PaneBar title={page.data?.title || "Web page"} subtitle={page.data?.url ?? url}>
        {/^https?:\/\//i.test(url) && (
          <Button icon={ExternalLink} label="Open the original" onClick={() => open(url, "_blank", "noreferrer")} />
        )}
      </PaneBar>
      {hasReason(page.error, "PRIVATE_ADDRESS") && !allowPrivateAddress ? (
        <Empty icon={ShieldQuestion} title="A private address">
          <code className={styles.address}>{url}</code>
          <p>It leads to the computer that Homebase runs on, or into its network.</p>
          <Button onClick={() => setAllowed(address)}>Read it</Button>
        </Empty>
      ) : (
        <Loaded query={page}>{(read) => <Document key={address} text={read.markdown} url={read.url} />}</Loaded>
      )}
    </>
  );
}
