import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileSpreadsheet, Upload as UploadIcon } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { EmptyState } from "@/ui/EmptyState";
import { CARD, Page } from "@/ui/Page";
import { Waiting } from "@/ui/Spinner";
import { comparisonQuery, type Reading, type Upload } from "./api";
import { Differences } from "./Differences";
import { ModelNames } from "./ModelNames";
import { Question, ReadingFields } from "./Questions";

export function ComparisonPage() {
  const [upload, setUpload] = useState<Upload>();
  const picker = useRef<HTMLInputElement>(null);
  const choose = (
    <Button
      variant={upload ? "secondary" : "primary"}
      icon={UploadIcon}
      onClick={() => picker.current?.click()}
    >
      {upload ? t("Choose another file") : t("Choose a CSV file")}
    </Button>
  );
  return (
    <Page
      wide
      title={t("Compare with a gateway")}
      description={
        upload?.file.name ?? t("See where a gateway's or a vendor's figures differ from ours.")
      }
      action={upload && choose}
    >
      <input
        ref={picker}
        hidden
        type="file"
        accept=".csv,.tsv,.txt"
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) setUpload({ id: Date.now(), file });
          target.value = ""; // so that the same file, once mended, can be chosen again
        }}
      />
      {upload ? (
        <Compared key={upload.id} upload={upload} />
      ) : (
        <div className={CARD}>
          <EmptyState icon={FileSpreadsheet} title={t("Upload its usage export")} action={choose}>
            {t("It needs a column of dates, and one of tokens or cost. The file is not kept.")}
          </EmptyState>
        </div>
      )}
    </Page>
  );
}

function Compared({ upload }: { upload: Upload }) {
  const [reading, setReading] = useState<Reading>({});
  const query = useQuery({ ...comparisonQuery(upload, reading), placeholderData: (last) => last });
  const answer = (answers: Reading) => setReading({ ...reading, ...answers });
  const asking = { upload, reading, answer };
  return (
    <>
      {query.isPending && <Waiting />}
      <Question error={query.error} {...asking} />
      {query.data && (
        <div className={clsx("flex flex-col gap-3", query.isPlaceholderData && "opacity-60")}>
          <Differences comparison={query.data} />
          <ModelNames comparison={query.data} {...asking} />
        </div>
      )}
      <Disclosure summary={t("How the file is read")}>
        <ReadingFields {...asking} />
      </Disclosure>
    </>
  );
}
