import { useMutation } from "@tanstack/react-query";
import { ChevronsUpDown, CircleUserRound, LogOut } from "lucide-react";
import { t } from "@/i18n";
import { Logo } from "@/ui/Logo";
import { type Choice, Menu, MenuChoices, MenuItem, MenuSeparator } from "@/ui/Menu";
import { Spinner } from "@/ui/Spinner";
import { setTheme, type Theme, useTheme } from "@/ui/theme";
import { toastError } from "@/ui/toastError";
import { logOut, switchTenant } from "./api";
import { LanguageChoices } from "./LanguagePicker";
import { useMe } from "./me";
import { ROLE_NAMES } from "./roles";

const TRIGGER =
  "flex h-9 shrink-0 items-center gap-2 rounded-md px-1.5 hover:bg-hover data-[state=open]:bg-hover";

const THEMES: Choice<Theme>[] = [
  { value: "system", label: t("System") },
  { value: "light", label: t("Light") },
  { value: "dark", label: t("Dark") },
];

export function TenantMenu() {
  const { tenant, tenants } = useMe();
  const change = useMutation({ mutationFn: switchTenant, onError: toastError });
  const trigger = (
    <button
      type="button"
      aria-label={t("Tenant: {name}", { name: tenant.name })}
      className={`${TRIGGER} mt-1.5`}
    >
      <Logo className="size-5" />
      <span className="truncate font-semibold">{tenant.name}</span>
      {change.isPending ? (
        <Spinner />
      ) : (
        <ChevronsUpDown aria-hidden className="size-3.5 shrink-0 text-faint" />
      )}
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices
        label={t("Your tenants")}
        value={tenant.id}
        choices={tenants.map(({ id, name }) => ({ value: id, label: name }))}
        onChange={(id) => {
          const chosen = tenants.find((each) => each.id === id);
          if (chosen && id !== tenant.id) change.mutate(chosen);
        }}
      />
    </Menu>
  );
}

export function AccountMenu() {
  const { member } = useMe();
  const leave = useMutation({ mutationFn: logOut, onError: toastError });
  const trigger = (
    <button
      type="button"
      aria-label={t("Account: {name}", { name: member.username })}
      className={TRIGGER}
    >
      {leave.isPending ? (
        <Spinner className="m-0.75" />
      ) : (
        <CircleUserRound aria-hidden className="m-0.5 size-4 shrink-0 text-muted" />
      )}
      <span className="truncate font-medium">{member.username}</span>
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <p className="truncate px-2 py-1.5 text-muted">
        {member.username} · {ROLE_NAMES[member.role]}
      </p>
      <MenuSeparator />
      <MenuChoices label={t("Theme")} value={useTheme()} choices={THEMES} onChange={setTheme} />
      <MenuSeparator />
      <LanguageChoices />
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => leave.mutate()}>
        {t("Log out")}
      </MenuItem>
    </Menu>
  );
}
