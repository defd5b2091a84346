const CJK = /\p{sc=Han}|\p{sc=Hiragana}|\p{sc=Katakana}|\p{sc=Hangul}/u;
const FILLER = /^(does|from|that|this|what|when|where|which|with)$/;

/** The stems of a question that are worth marking. Short ones would match inside most others. */
export function wordsOf(question: string): string[] {
  return [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(question)]
    .map(({ segment }) => segment.toLowerCase())
    .filter((word) => word.trim().length >= (CJK.test(word) ? 2 : 4) && !FILLER.test(word))
    .map((word) => word.replace(/(?<=[a-z]{4})(ies|ing|ed|s)$/, ""));
}

/** The text in parts, of which every second is one of the words. Case counts if one has a capital. */
export function splitAtMatches(text: string, words: string[]): string[] {
  if (words.length === 0) return [text];
  const literals = words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const cased = words.some((word) => word !== word.toLowerCase());
  return text.split(new RegExp(`(${literals.join("|")})`, cased ? "" : "i"));
}
