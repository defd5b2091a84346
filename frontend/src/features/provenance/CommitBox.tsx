import { GitCommitHorizontal } from "lucide-react";
import { useNavigate } from "react-router";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Form";

export function CommitBox() {
  const navigate = useNavigate();
  return (
    <form
      className="flex min-w-0 gap-2 max-sm:w-full"
      onSubmit={(event) => {
        event.preventDefault();
        navigate(`/commits/${String(new FormData(event.currentTarget).get("commit")).trim()}`);
      }}
    >
      <Input
        required
        name="commit"
        aria-label={t("Commit ID")}
        placeholder={t("Commit ID")}
        pattern="\s*[0-9a-fA-F]{7,40}\s*"
        title={t("A commit's id, or at least its first 7 characters")}
        className="font-mono text-sm placeholder:font-sans placeholder:text-base sm:w-56"
      />
      <Button type="submit" icon={GitCommitHorizontal}>
        {t("Trace it")}
      </Button>
    </form>
  );
}
