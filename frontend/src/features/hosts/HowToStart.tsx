import { Link } from "react-router";
import { rich } from "@/i18n";

export function HowToStart({ account, label }: { account: string; label?: string }) {
  return (
    <p className="text-sm text-muted wrap-anywhere">
      {rich(
        "A member who has <link>linked their account</link> starts a run by mentioning <code>@{account}</code>, or with the label <code>{label}</code>.",
        {
          account,
          label,
          code: (words) => <code className="text-ink">{words}</code>,
          link: (words) => (
            <Link to="/settings/account" className="link underline">
              {words}
            </Link>
          ),
        },
      )}
    </p>
  );
}
