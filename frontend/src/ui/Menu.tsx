import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { t } from "@/i18n";

const ITEM = clsx(
  "flex min-h-8 cursor-default items-center gap-2 rounded-md px-2 py-1.5 outline-none",
  "data-highlighted:bg-hover data-disabled:opacity-50",
);

interface MenuProps {
  trigger: ReactNode;
  children: ReactNode;
  /** Its default is to give the focus back to the trigger. */
  onClosed?(event: Event): void;
}

export function Menu({ trigger, children, onClosed }: MenuProps) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          onCloseAutoFocus={onClosed}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={clsx(
            "z-50 max-h-[min(26rem,var(--radix-dropdown-menu-content-available-height))]",
            "max-w-80 min-w-52 overflow-y-auto rounded-lg border bg-raised p-1",
            "shadow-float outline-none motion-safe:animate-appear",
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function MenuItem(props: { icon: LucideIcon; onSelect(): void; children: ReactNode }) {
  return (
    <Radix.Item className={ITEM} onSelect={props.onSelect}>
      <props.icon aria-hidden className="size-3.5 text-faint" />
      {props.children}
    </Radix.Item>
  );
}

export function MenuSeparator() {
  return <Radix.Separator className="-mx-1 my-1 h-px bg-line" />;
}

export interface Choice<Value extends string> {
  value: Value;
  label: string;
  badge?: ReactNode;
  hint?: string;
  disabled?: boolean;
}

interface ChoicesProps<Value extends string> {
  label: string;
  value: Value | undefined;
  choices: Choice<Value>[];
  onChange(value: NoInfer<Value>): void;
}

export function MenuChoices<Value extends string>(props: ChoicesProps<Value>) {
  return (
    <Radix.RadioGroup value={props.value}>
      <Radix.Label className="px-2 pt-1.5 pb-1 text-sm text-faint">{props.label}</Radix.Label>
      {props.choices.map((choice) => (
        <Radix.RadioItem
          key={choice.value}
          value={choice.value}
          disabled={choice.disabled}
          onSelect={() => props.onChange(choice.value)}
          className={ITEM}
        >
          <span className="min-w-0 flex-1">
            <span className="flex items-center gap-2">
              <span className="truncate">{choice.label}</span>
              {choice.badge}
            </span>
            {choice.hint && <span className="block text-sm text-faint">{choice.hint}</span>}
          </span>
          <span className="size-3.5">
            <Radix.ItemIndicator>
              <Check aria-hidden className="size-3.5" />
            </Radix.ItemIndicator>
          </span>
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}

/** A compact choice for a toolbar. */
export function Picker<Value extends string>(props: ChoicesProps<Value> & { icon: LucideIcon }) {
  const chosen = props.choices.find((choice) => choice.value === props.value);
  const trigger = (
    <button
      type="button"
      aria-label={`${props.label}: ${chosen?.label ?? t("none")}`}
      className={clsx(
        "flex h-7 max-w-64 min-w-0 items-center gap-1.5 rounded-md px-2 text-sm text-muted",
        "hover:bg-hover hover:text-ink data-[state=open]:bg-hover",
      )}
    >
      <props.icon aria-hidden className="size-3.5 shrink-0" />
      <span className="truncate">{chosen?.label ?? props.label}</span>
      {chosen?.badge}
      <ChevronDown aria-hidden className="size-3 shrink-0 text-faint" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuChoices {...props} />
    </Menu>
  );
}
