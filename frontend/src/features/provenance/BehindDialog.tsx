import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { t } from "@/i18n";
import { buttonClass } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { dateAndMinute, joinList, shortHash } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { type Blamed, provenanceQuery } from "./api";
import { Runs } from "./Runs";

/** What lies behind a blamed line, without leaving the file. */
export function BehindDialog(props: { commit: Blamed; path: string; onClose(): void }) {
  const { commit, subject, author, time } = props.commit;
  const query = useQuery(provenanceQuery(commit, props.path));
  return (
    <Dialog
      wide
      title={subject}
      description={[shortHash(commit), author, dateAndMinute(new Date(time))].join(" · ")}
      onClose={props.onClose}
    >
      <Loaded query={query}>
        {(told) => (
          <>
            <Runs {...told} />
            <div className="mt-4 flex flex-wrap items-center justify-between gap-3">
              <p className="text-muted">
                {told.reviewers.length > 0 &&
                  t("Requested by {requester}, and reviewed by {reviewers}.", {
                    requester: told.requester.username,
                    reviewers: joinList(told.reviewers.map(({ username }) => username)),
                  })}
              </p>
              <Link to={`/commits/${commit}`} className={buttonClass()}>
                {t("The whole story")}
              </Link>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
