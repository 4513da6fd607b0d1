import { stored } from "../ui/stored";

/** Whether the user wants notifications on this device, and the endpoint that was last given to the computer. */
export const usePush = stored<{ wanted: boolean; endpoint: string }>("push", { wanted: false, endpoint: "" });
