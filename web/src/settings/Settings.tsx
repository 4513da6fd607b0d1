import { Page, Section } from "../app/Page";
import { type Option, Select } from "../ui/Field";
import { type Theme, useTheme } from "../ui/theme";
import { Health } from "./Health";
import { Profiles } from "./Profiles";
import { Projects } from "./Projects";
import { Storage } from "./Storage";
import { Usage } from "./Usage";

const themes: Option<Theme>[] = [
  { value: "system", label: "As the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export default function Settings() {
  const { theme } = useTheme();
  return (
    <Page title="Settings">
      <Profiles />
      <Usage />
      <Projects />
      <Storage />
      <Health />
      <Section title="Theme">
        <Select aria-label="Theme" value={theme} options={themes} onChange={(theme) => useTheme.setState({ theme })} />
      </Section>
    </Page>
  );
}
