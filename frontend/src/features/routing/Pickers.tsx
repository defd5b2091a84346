import { Brain, Cpu, Route } from "lucide-react";
import type { Session } from "@/api/types";
import { describeFigures } from "@/features/models/figures";
import { t } from "@/i18n";
import { ScriptedBadge } from "@/ui/Badge";
import { type Choice, Picker } from "@/ui/Menu";
import type { Option } from "./options";

interface ModelPickerProps {
  options: Option[];
  value: string | undefined;
  onChange(option: Option): void;
}

export function ModelPicker({ options, value, onChange }: ModelPickerProps) {
  const choices = options.map(({ id, name, model, line, barred }) => ({
    value: id,
    label: name,
    badge: model?.scripted && <ScriptedBadge quiet />,
    hint: barred
      ? t("This repository's code may not be sent there")
      : line
        ? t("Route: {models}", { models: line.join(" → ") })
        : model?.scripted === false
          ? describeFigures(model)
          : undefined,
    disabled: barred,
  }));
  const find = (wanted?: string) => options.find(({ id }) => id === wanted);
  return (
    <Picker
      label={t("Model")}
      icon={find(value)?.line ? Route : Cpu}
      choices={choices}
      value={value}
      onChange={(id) => onChange(find(id) as Option)}
    />
  );
}

export type Effort = Session["reasoning_effort"];

export const EFFORTS: Choice<NonNullable<Effort> | "auto">[] = [
  { value: "auto", label: t("Auto"), hint: t("As the model is set up") },
  { value: "none", label: t("No reasoning") },
  { value: "low", label: t("Low") },
  { value: "medium", label: t("Medium") },
  { value: "high", label: t("High") },
  { value: "max", label: t("Highest"), hint: t("The slowest and dearest") },
];

export function EffortPicker(props: { value: Effort; onChange(effort: Effort): void }) {
  return (
    <Picker
      label={t("Reasoning effort")}
      icon={Brain}
      choices={EFFORTS}
      value={props.value ?? "auto"}
      onChange={(effort) => props.onChange(effort === "auto" ? null : effort)}
    />
  );
}
