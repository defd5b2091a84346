import { expect, test } from "vitest";
import { splitAtMatches, wordsOf } from "./matches";

test("every match is marked, and a query's signs are text", () => {
  expect(splitAtMatches("İ Total(x) + total(", ["total("])).toEqual([
    "İ ",
    "Total(",
    "x) + ",
    "total(",
    "",
  ]);
  expect(splitAtMatches("cart: Cart", ["Cart"])).toEqual(["cart: ", "Cart", ""]);
  expect(splitAtMatches("a", wordsOf("is it"))).toEqual(["a"]);
});

test("a question is marked by its longer words, also in Chinese", () => {
  expect(wordsOf("Where are Refunds approved? 订单的价格")).toEqual([
    "refund",
    "approv",
    "订单",
    "价格",
  ]);
});
