import { t } from "@/i18n";
import { TextField } from "@/ui/Form";
import type { Platform } from "./api";

const SECRETS = {
  slack: {
    api_secret: [t("Bot token"), t("Under OAuth & Permissions. It starts with xoxb-.")],
    signing_secret: [t("Signing Secret"), t("Under Basic Information.")],
  },
  feishu: {
    api_secret: [t("App Secret"), t("Under Credentials & Basic Info.")],
    signing_secret: [t("Encrypt Key"), t("Under Events & Callbacks. Set one if there is none.")],
  },
} as const;

interface SecretFieldProps {
  name: "api_secret" | "signing_secret";
  platform: Platform;
  stored?: boolean;
}

export function SecretField({ name, platform, stored }: SecretFieldProps) {
  const [label, where] = SECRETS[platform][name];
  return (
    <TextField
      name={name}
      type="password"
      autoComplete="new-password"
      label={label}
      hint={stored ? t("Left empty, the stored one stays.") : where}
      required={!stored}
    />
  );
}
