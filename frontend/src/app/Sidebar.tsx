import { useInfiniteQuery } from "@tanstack/react-query";
import clsx from "clsx";
import {
  Bell,
  BellOff,
  BookOpen,
  ChevronRight,
  GitFork,
  Search,
  Settings as SettingsIcon,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { NavLink, useMatch } from "react-router";
import { AccountMenu, TenantMenu } from "@/features/auth/Menus";
import { type Destination, useDestinations } from "@/features/palette/destinations";
import { PALETTE_KEYS } from "@/features/palette/usePalette";
import { sessionsQuery } from "@/features/sessions/api";
import { useNotificationSwitch } from "@/features/sessions/notifications";
import { SessionStatusIcon, titleOf } from "@/features/sessions/status";
import { t } from "@/i18n";
import { ScriptedBadge } from "@/ui/Badge";

const RECENT_SESSIONS = 8;

const LINK = clsx(
  "flex h-7.5 shrink-0 items-center gap-2 rounded-md px-2 text-muted -outline-offset-2",
  "hover:bg-hover hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink",
);

export function Sidebar({ onSearch }: { onSearch(): void }) {
  const { work, settings } = useDestinations();
  const notifications = useNotificationSwitch();
  const BellIcon = notifications.on ? Bell : BellOff;
  return (
    <nav aria-label={t("Main")} className="flex w-56 shrink-0 flex-col gap-2 p-2">
      <TenantMenu />
      <div className="flex min-h-0 flex-1 flex-col gap-4 overflow-y-auto">
        <Group>
          <button
            type="button"
            aria-keyshortcuts="Control+K Meta+K"
            className={LINK}
            onClick={onSearch}
          >
            <Search aria-hidden className="size-4" />
            {t("Search")}
            <kbd aria-hidden className="ml-auto font-sans text-xs pointer-coarse:hidden">
              {PALETTE_KEYS}
            </kbd>
          </button>
          <Destinations list={work} />
        </Group>
        <Settings list={settings} />
        <RecentSessions />
      </div>
      <Group>
        <button
          type="button"
          role="switch"
          aria-checked={notifications.on}
          className={LINK}
          onClick={notifications.toggle}
        >
          <BellIcon aria-hidden className="size-4" />
          {t("Notifications")}
          <span aria-hidden className="ml-auto text-sm">
            {notifications.on ? t("On") : t("Off")}
          </span>
        </button>
        <a href="/api/docs" target="_blank" rel="noopener" className={LINK}>
          <BookOpen aria-hidden className="size-4" />
          {t("API reference")}
        </a>
        <AccountMenu />
      </Group>
    </nav>
  );
}

function Group({ title, children }: { title?: string; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-px">
      {title && <p className="px-2 pb-1 text-sm font-medium text-faint">{title}</p>}
      {children}
    </div>
  );
}

function Destinations({ list }: { list: Destination[] }) {
  return list.map(({ to, label, icon: Icon, Count }) => (
    <NavLink key={to} to={to} className={LINK}>
      <Icon aria-hidden className="size-4" />
      <span className="flex-1">{label}</span>
      {Count && <Count />}
    </NavLink>
  ));
}

/** Folded, so that the recent sessions stay in view. It opens by itself on any of its pages. */
function Settings({ list }: { list: Destination[] }) {
  const inside = useMatch("/settings/*") !== null;
  const [choice, setChoice] = useState({ inside, open: inside });
  if (choice.inside !== inside) setChoice({ inside, open: inside });
  return (
    <Group>
      <button
        type="button"
        aria-expanded={choice.open}
        className={LINK}
        onClick={() => setChoice({ inside, open: !choice.open })}
      >
        <SettingsIcon aria-hidden className="size-4" />
        {t("Settings")}
        <ChevronRight
          aria-hidden
          className={clsx("ml-auto size-3.5", choice.open && "rotate-90")}
        />
      </button>
      {choice.open && (
        <div className="ml-4 flex flex-col gap-px border-l pl-1.5">
          <Destinations list={list} />
        </div>
      )}
    </Group>
  );
}

function RecentSessions() {
  const { data: sessions } = useInfiniteQuery(sessionsQuery("mine"));
  if (!sessions?.length) return null;
  return (
    <Group title={t("Recent")}>
      {sessions.slice(0, RECENT_SESSIONS).map((session) => (
        <NavLink
          key={session.id}
          to={`/sessions/${session.id}`}
          title={titleOf(session)}
          className={LINK}
        >
          <SessionStatusIcon session={session} />
          <span className="flex-1 truncate">{titleOf(session)}</span>
          {session.forked_from_id && (
            <GitFork role="img" aria-label={t("Fork")} className="size-3 shrink-0" />
          )}
          {session.scripted && <ScriptedBadge quiet />}
        </NavLink>
      ))}
    </Group>
  );
}
