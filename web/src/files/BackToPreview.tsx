import { ArrowLeft } from "lucide-react";
import { Button } from "../ui/Button";
import { cameFromPreview } from "./useFrameHistory";

/** Stands in for a preview's Back in a file that one of its links has opened. */
export function BackToPreview() {
  return cameFromPreview() ? <Button icon={ArrowLeft} label="Back to the page" onClick={() => history.back()} /> : null;
}
