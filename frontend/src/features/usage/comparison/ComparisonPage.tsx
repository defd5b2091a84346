import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FileSpreadsheet, Upload as UploadIcon } from "lucide-react";
import { useState } from "react";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { Disclosure } from "@/ui/Disclosure";
import { EmptyState } from "@/ui/EmptyState";
import { FilePicker } from "@/ui/FilePicker";
import { CARD, Page } from "@/ui/Page";
import { Waiting } from "@/ui/Spinner";
import { comparisonQuery, type Reading, type Upload } from "./api";
import { Differences } from "./Differences";
import { ModelNames } from "./ModelNames";
import { Question, ReadingFields } from "./Questions";

export function ComparisonPage() {
  const [upload, setUpload] = useState<Upload>();
  const choose = (
    <FilePicker
      accept=".csv,.tsv,.txt"
      onPick={([file]) => file && setUpload({ id: Date.now(), file })}
    >
      {(open) => (
        <Button variant={upload ? "secondary" : "primary"} icon={UploadIcon} onClick={open}>
          {upload ? t("Choose another file") : t("Choose a CSV file")}
        </Button>
      )}
    </FilePicker>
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
