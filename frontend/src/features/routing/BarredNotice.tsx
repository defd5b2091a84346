import { Link } from "react-router";
import { useCan } from "@/features/auth/me";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { useOptions } from "./options";

/** Says before a prompt is sent that the repository's limit on models would refuse it. */
export function BarredNotice({ repoId, chosen }: { repoId: string; chosen?: string | null }) {
  const options = useOptions(repoId);
  const administers = useCan("administer");
  const barred = options.find(({ id, barred }) => id === chosen && barred);
  const allBarred = options.length > 0 && options.every(({ barred }) => barred);
  if (!barred && !allBarred) return null;
  const settings = administers && (
    <Link to={`/settings/repos/${repoId}?tab=models`} className={buttonClass({ size: "sm" })}>
      {t("Allowed models")}
    </Link>
  );
  return (
    <Notice tone="warn" action={settings}>
      {barred && !allBarred
        ? t("This repository's code may not be sent to {name}. Choose another model.", {
            name: barred.name,
          })
        : t("This repository's code may not be sent to any model. An admin must allow one.")}
    </Notice>
  );
}
