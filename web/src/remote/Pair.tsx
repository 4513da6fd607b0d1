import { useAction } from "../api/client";
import { Button } from "../ui/Button";
import { Form } from "../ui/Form";
import { switchTo } from "./computers";
import { parseLink } from "./invitation";
import { pair } from "./pairing";

export function Pair() {
  const action = useAction(async () => switchTo(await pair(parseLink(location.href), "Phone")));
  return (
    <Form action={action}>
      <Button type="submit" kind="primary">
        Pair
      </Button>
    </Form>
  );
}
