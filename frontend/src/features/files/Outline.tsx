import { useQuery } from "@tanstack/react-query";
import { Box, ListTree, type LucideIcon, SquareFunction, Variable } from "lucide-react";
import { useRef } from "react";
import { usePlace } from "@/features/sessions/place";
import { t } from "@/i18n";
import { IconButton } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { outlineQuery } from "./searching";

const MOST_SHOWN = 500;
const ICONS: Record<string, LucideIcon> = {
  function: SquareFunction,
  method: SquareFunction,
  macro: SquareFunction,
  variable: Variable,
};

/** A menu of what the saved file defines. A file that defines nothing has none. */
export function Outline(props: { changeId: string; path: string; blob: string }) {
  const { go } = usePlace();
  const { data: symbols } = useQuery(outlineQuery(props.changeId, props.path, props.blob));
  const chosen = useRef<number>(undefined);
  if (!symbols?.length) return null;

  /** Only once the menu has closed can the editor take the focus. */
  function onClosed(event: Event) {
    if (!chosen.current) return;
    event.preventDefault();
    go({ line: chosen.current });
    chosen.current = undefined;
  }
  return (
    <Menu trigger={<IconButton label={t("Outline")} icon={ListTree} />} onClosed={onClosed}>
      {symbols.slice(0, MOST_SHOWN).map(({ name, kind, line, depth }) => (
        <MenuItem
          key={`${line}:${name}`}
          icon={ICONS[kind] ?? Box}
          onSelect={() => {
            chosen.current = line;
          }}
        >
          <span
            className="min-w-0 flex-1 truncate font-mono text-sm"
            style={{ paddingLeft: `${Math.min(depth, 6) * 0.75}rem` }}
          >
            {name}
          </span>
          <span className="text-sm text-muted">{line}</span>
        </MenuItem>
      ))}
    </Menu>
  );
}
