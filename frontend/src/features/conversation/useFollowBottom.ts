import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_BOTTOM_PX = 24;

/** Keeps a scroller at its bottom as its content grows, until the reader scrolls up. */
export function useFollowBottom() {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const pinned = useRef(true);
  const [following, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !content.current) return;
    let lastTop = view.scrollTop;

    const noticeReader = () => {
      const atBottom = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_BOTTOM_PX;
      // Content that grows also leaves the bottom behind; only a move upward is the reader's.
      if (atBottom || view.scrollTop < lastTop) pinned.current = atBottom;
      lastTop = view.scrollTop;
      setFollowing(pinned.current);
    };
    // Opening a tool call is reading: what it unfolds must not be scrolled away.
    const noticeUnfolding = ({ target }: Event) => {
      if (target instanceof Element && target.closest("summary")) pinned.current = false;
    };
    const growth = new ResizeObserver(() => {
      if (pinned.current) view.scrollTop = view.scrollHeight;
      noticeReader();
    });

    growth.observe(content.current);
    growth.observe(view);
    view.addEventListener("scroll", noticeReader, { passive: true });
    view.addEventListener("click", noticeUnfolding);
    return () => {
      growth.disconnect();
      view.removeEventListener("scroll", noticeReader);
      view.removeEventListener("click", noticeUnfolding);
    };
  }, []);

  function follow() {
    pinned.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  const release = useCallback(() => {
    pinned.current = false;
    setFollowing(false);
  }, []);

  return { scroller, content, following, follow, release };
}
