import { startTransition, useEffect, useState } from "react";

/** Resolves once the browser has drawn what is in the page now. A hidden tab draws nothing. */
export function afterPaint(): Promise<void> {
  return new Promise((resolve) => {
    if (document.hidden) resolve();
    else requestAnimationFrame(() => setTimeout(resolve));
  });
}

/** False until the caller has been on screen, so that what the first screen lacks can wait. */
export function usePainted(): boolean {
  const [painted, setPainted] = useState(false);
  useEffect(() => {
    afterPaint().then(() => startTransition(() => setPainted(true)));
  }, []);
  return painted;
}
