import { Check, Copy, Share, SquarePlus } from "lucide-react";
import { useAction } from "../api/client";
import { Button } from "../ui/Button";
import { isIos, isIosApp } from "../ui/ios";
import { Failure } from "../ui/State";
import styles from "./Remote.module.css";
import { Screen } from "./Screen";

/** Reports whether this is a browser on iOS, whose storage an installed app does not get. */
export function shouldInstallFirst(): boolean {
  return isIos() && !isIosApp();
}

export function Install({ link, onSkip }: { link: string; onSkip(): void }) {
  const copy = useAction(() => navigator.clipboard.writeText(link));
  return (
    <Screen
      icon={SquarePlus}
      title="Install Homebase first"
      lead="Only the installed app gets notifications, and it pairs apart from this browser. The link works once, and is not spent yet."
    >
      <ol className={styles.steps}>
        <li>Copy the link with the button below.</li>
        <li>
          Tap <Share aria-hidden /> <strong>Share</strong>, then <strong>Add to Home Screen</strong>.
        </li>
        <li>Open Homebase from there, and paste the link or scan the code again.</li>
      </ol>
      <Button kind="primary" icon={copy.isSuccess ? Check : Copy} onClick={() => copy.mutate()}>
        {copy.isSuccess ? "Copied" : "Copy the link"}
      </Button>
      <Failure error={copy.error} />
      <Button kind="quiet" onClick={onSkip}>
        Go on in the browser
      </Button>
    </Screen>
  );
}
