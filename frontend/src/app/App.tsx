import {
  MutationCache,
  notifyManager,
  QueryCache,
  QueryClient,
  QueryClientProvider,
} from "@tanstack/react-query";
import { RouterProvider } from "react-router/dom";
import { Toaster } from "sonner";
import { hasStatus, Problem } from "@/api/problem";
import { meQuery } from "@/features/auth/api";
import { useTheme } from "@/ui/theme";
import { askAhead } from "./askAhead";
import { router } from "./router";

function noticeExpiredLogin(error: Error) {
  if (hasStatus(error, 401)) queries.setQueryData(meQuery.queryKey, null);
}

function worthRetrying(failures: number, error: Error): boolean {
  return failures < 2 && error instanceof Problem && (error.status === 0 || error.status >= 500);
}

const queries = new QueryClient({
  queryCache: new QueryCache({ onError: noticeExpiredLogin }),
  mutationCache: new MutationCache({ onError: noticeExpiredLogin }),
  defaultOptions: {
    // The server is often on this machine, where "offline" says nothing about reaching it.
    queries: { networkMode: "always", refetchOnReconnect: true, retry: worthRetrying },
    mutations: { networkMode: "always" },
  },
});

// By default a timer tells React, which puts a decision a frame behind the key that made it.
notifyManager.setScheduler(queueMicrotask);
askAhead(queries);

const CLEAR_OF_COMMIT_BAR = { bottom: 112 };

export function App() {
  return (
    <QueryClientProvider client={queries}>
      <RouterProvider router={router} />
      <Toaster
        theme={useTheme()}
        position="bottom-right"
        offset={CLEAR_OF_COMMIT_BAR}
        mobileOffset={CLEAR_OF_COMMIT_BAR}
        closeButton
        className="font-sans!"
      />
    </QueryClientProvider>
  );
}
