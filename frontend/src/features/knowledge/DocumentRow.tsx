import { FileText, FileUp, Users } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useSubjectName } from "@/features/repos/subjects";
import { t } from "@/i18n";
import { Badge } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { FilePicker } from "@/ui/FilePicker";
import { day, fileSize } from "@/ui/format";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Row } from "@/ui/Page";
import { RemoveButton } from "@/ui/RemoveButton";
import { type Document, useDeleteDocument, useReplaceDocument } from "./api";
import { ShareDialog } from "./ShareDialog";

export function DocumentRow({ document }: { document: Document }) {
  const { id, name, owner_id, size, updated_at, warning } = document;
  const [sharing, setSharing] = useState(false);
  const replace = useReplaceDocument(id);
  const remove = useDeleteDocument(id);
  const owner = useSubjectName()({ member_id: owner_id });
  const actions = (
    <>
      <IconButton
        label={t("Share {name}", { name })}
        icon={Users}
        onClick={() => setSharing(true)}
      />
      <FilePicker onPick={([file]) => file && replace.mutate(file)}>
        {(open) => (
          <IconButton
            label={t("Replace {name}", { name })}
            icon={FileUp}
            busy={replace.isPending}
            onClick={open}
          />
        )}
      </FilePicker>
      <RemoveButton
        verb={t("Delete")}
        name={name}
        consequence={t(
          "Sessions that have read it can run no more. To update it, replace it instead.",
        )}
        action={remove}
      />
    </>
  );
  return (
    <Row
      icon={FileText}
      title={
        <Link to={`?tab=knowledge&document=${id}`} className="hover:underline">
          {name}
        </Link>
      }
      badges={<Audience {...document} />}
      detail={[owner, fileSize(size), day(new Date(updated_at))].join(" · ")}
      actions={document.can_edit && actions}
    >
      {warning && (
        <Notice tone="warn" title={t("Not all of it could be read")}>
          {warning}
        </Notice>
      )}
      <ErrorNotice error={replace.error} />
      {sharing && <ShareDialog document={document} onClose={() => setSharing(false)} />}
    </Row>
  );
}

function Audience({ all_members, member_ids, team_ids }: Document) {
  if (all_members) return <Badge tone="accent">{t("Everyone")}</Badge>;
  if (member_ids.length + team_ids.length > 0) return <Badge tone="accent">{t("Shared")}</Badge>;
  return <Badge>{t("Private")}</Badge>;
}
