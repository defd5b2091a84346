import {
  CheckCheck,
  Columns2,
  Download,
  Ellipsis,
  Keyboard,
  PanelLeft,
  Pilcrow,
  Undo2,
  X,
} from "lucide-react";
import { download } from "@/api/download";
import type { ChangedFile } from "@/api/types";
import { useCommands } from "@/features/palette/commands";
import { t } from "@/i18n";
import { Button, IconButton } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { patchAddress } from "./api";
import { useReview } from "./context";
import { hunksOf } from "./hunks";
import { LineCounts } from "./LineCounts";
import type { View } from "./useView";

const TOGGLE = "aria-pressed:bg-accent/10 aria-pressed:text-accent-ink";

export function Toolbar({
  files,
  view,
  onHelp,
}: {
  files: ChangedFile[];
  view: View;
  onHelp(): void;
}) {
  const { change, canDecide, decide, look } = useReview();
  const hunks = hunksOf(files);
  const pending = hunksOf(files, "pending");
  const accepted = hunksOf(files, "accepted");
  const rest = pending.length < hunks.length;
  const canDecideAll = canDecide && !change.more_files;

  // Deciding in bulk takes only pending hunks, so it never overturns a decision.
  const bulk = [
    {
      id: "reject",
      icon: X,
      label: rest ? t("Reject the rest") : t("Reject all"),
      run: () => decide(pending, "rejected"),
    },
    {
      id: "accept",
      icon: CheckCheck,
      label: rest ? t("Accept the rest") : t("Accept all"),
      run: () => decide(pending, "accepted"),
    },
  ].filter(() => canDecideAll && pending.length > 0);
  const downloadPatch = (onlyAccepted: boolean) => () =>
    download(patchAddress(change.id, onlyAccepted));
  const more = [
    {
      id: "back",
      icon: Undo2,
      label: t("Put all back"),
      run: () => decide(hunks, "pending"),
      offered: canDecideAll && rest,
    },
    {
      id: "patch",
      icon: Download,
      label: t("Download the draft as a patch"),
      run: downloadPatch(false),
      offered: pending.length + accepted.length > 0,
    },
    {
      id: "accepted",
      icon: Download,
      label: t("Download the accepted hunks as a patch"),
      run: downloadPatch(true),
      offered: accepted.length > 0,
    },
  ].filter(({ offered }) => offered);
  useCommands(view.showing ? [...bulk, ...more] : []);

  return (
    <div className="flex h-10 shrink-0 items-center gap-1 bg-surface px-2">
      <IconButton
        label={t("File tree")}
        icon={PanelLeft}
        aria-pressed={view.tree}
        className={TOGGLE}
        onClick={() => view.setTree(!view.tree)}
      />
      <p className="mr-auto flex min-w-0 items-center gap-2 overflow-hidden pl-1 whitespace-nowrap text-muted">
        {t("{count, plural, one {# file} other {# files}}", {
          count: files.length + change.more_files,
        })}
        <span hidden={change.more_files > 0} className="flex items-center gap-2 @max-xl:hidden">
          <LineCounts hunks={hunks} />
          <span className="text-sm">
            {t("{count} viewed", { count: files.filter(look.isViewed).length })}
          </span>
        </span>
      </p>
      {view.canSplit && (
        <IconButton
          label={t("Split view")}
          icon={Columns2}
          aria-pressed={view.split}
          className={TOGGLE}
          onClick={() => view.setSplit(!view.split)}
        />
      )}
      <IconButton
        label={t("Hide whitespace changes")}
        icon={Pilcrow}
        aria-pressed={view.ignoreSpace}
        className={TOGGLE}
        onClick={() => view.setIgnoreSpace(!view.ignoreSpace)}
      />
      <Menu trigger={<IconButton label={t("More for this change")} icon={Ellipsis} />}>
        {more.map(({ id, icon, label, run }) => (
          <MenuItem key={id} icon={icon} onSelect={run}>
            {label}
          </MenuItem>
        ))}
        <MenuItem icon={Keyboard} onSelect={onHelp}>
          {t("Show the keys")}
        </MenuItem>
      </Menu>
      {bulk.map(({ id, icon, label, run }) => (
        <Button key={id} size="sm" icon={icon} className="@max-md:[&>svg]:hidden" onClick={run}>
          {label}
        </Button>
      ))}
    </div>
  );
}
