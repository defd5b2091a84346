import { useQueryClient } from "@tanstack/react-query";
import { Menu as MenuIcon, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { useEffect, useState } from "react";
import { Outlet, useLocation, useNavigation } from "react-router";
import { toast } from "sonner";
import { useAlertToasts } from "@/features/alerts/Unseen";
import { useApprovalNotices } from "@/features/approvals/notices";
import { WaitingLink } from "@/features/approvals/WaitingCount";
import { meQuery } from "@/features/auth/api";
import { useMe } from "@/features/auth/me";
import { usePalette } from "@/features/palette/usePalette";
import { useRunNotifications } from "@/features/sessions/notifications";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { useMediaQuery } from "@/ui/useMediaQuery";
import { usePainted } from "@/ui/usePainted";
import { Sidebar } from "./Sidebar";

export function Shell() {
  const roomy = useMediaQuery("(min-width: 64rem)");
  const navigating = useNavigation().state !== "idle";
  const { palette, openPalette } = usePalette();
  // Someone who follows a link to a change or a session gets it first, and the menu a moment later.
  const painted = usePainted();
  const [linked] = useState(() => /^\/(changes|sessions)\//.test(location.pathname));
  const ready = painted || !linked;
  const sidebar = ready ? <Sidebar onSearch={openPalette} /> : <div className="w-56 shrink-0" />;
  useExpiryNotice();
  return (
    <div className="flex h-dvh flex-col lg:flex-row">
      {navigating && (
        <div
          role="progressbar"
          aria-label={t("Loading the page")}
          className="fixed inset-x-0 top-0 z-50 h-0.5 animate-pulse bg-accent"
        />
      )}
      {roomy ? sidebar : <TopBar onSearch={openPalette} />}
      <main className="flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden border-t bg-surface lg:my-2 lg:mr-2 lg:rounded-xl lg:border lg:shadow-card">
        <Outlet />
      </main>
      {palette}
      {ready && <News />}
    </div>
  );
}

/** Tells of what happens elsewhere. */
function News() {
  useRunNotifications();
  useApprovalNotices();
  useAlertToasts();
  return null;
}

/** The shell gives way to the login page without warning when the login expires. */
function useExpiryNotice() {
  const queries = useQueryClient();
  useEffect(
    () => () => {
      if (queries.getQueryData(meQuery.queryKey) !== null) return;
      const notice = t("Your login has expired. Log in again: what you typed is kept.");
      toast.warning(notice, { id: "expired", duration: Number.POSITIVE_INFINITY });
    },
    [queries],
  );
}

/** On a narrow screen the sidebar is a drawer, which any navigation closes. */
function TopBar({ onSearch }: { onSearch(): void }) {
  const { key } = useLocation();
  const [openedAt, setOpenedAt] = useState<string>();
  return (
    <header className="flex h-11 shrink-0 items-center gap-1 px-2">
      <Dialog.Root open={openedAt === key} onOpenChange={(to) => setOpenedAt(to ? key : undefined)}>
        <Dialog.Trigger asChild>
          <IconButton label={t("Open the menu")} icon={MenuIcon} size="md" />
        </Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
          <Dialog.Content
            aria-describedby={undefined}
            className="fixed inset-y-0 left-0 z-40 flex bg-canvas shadow-float outline-none"
          >
            <Dialog.Title className="sr-only">{t("Menu")}</Dialog.Title>
            <Sidebar onSearch={onSearch} />
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
      <span className="flex-1 truncate font-semibold">{useMe().tenant.name}</span>
      <WaitingLink />
      <IconButton label={t("Search")} icon={Search} size="md" onClick={onSearch} />
    </header>
  );
}
