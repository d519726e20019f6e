// The measures of writing style.
import { figure } from "../lib/format.js";

export const FACTORS = {
  opinion: ["Opinion", "The chance that a sentence gives the writer's own view."],
  bias: ["Biased wording", "The chance that a sentence's wording is loaded or one-sided."],
  separation: [
    "Separation",
    "1 where facts and opinions keep to passages of their own, and 0 where they mix.",
  ],
  positivity: ["Positivity", "How positive the words of its sentences are, from 0 to 1."],
  negativity: ["Negativity", "How negative the words of its sentences are, from 0 to 1."],
  objectivity: ["Neutral words", "How far the words of its sentences are free of sentiment, from 0 to 1."],
  tagged: ["Emotive sentences", "The share of its sentences that are strongly positive or negative."],
  bias_share: ["Share of bias words", "The share of its words that are on the list of bias words."],
  bias_words: ["Bias words an article", "How many listed bias words an article has. It grows with length."],
  so_pmi: [
    "Semantic orientation",
    "How much more often its phrases occur near positive words than near negative ones. It grows with length.",
  ],
};

export const INTERVAL = "The range in which the true mean very likely lies. More articles make it narrower.";

export const BIAS_CLASSES = {
  loaded: "words that the model finds loaded",
  lemma: "words often found in biased writing",
  hedge: "hedges, such as “possibly”",
  factive: "verbs that take a claim as true, such as “reveal”",
  implicative: "verbs that imply an outcome, such as “manage”",
  report: "verbs of saying, such as “claim”",
};

export const factorFigure = (factor, value) =>
  figure(value, ["bias_words", "so_pmi"].includes(factor) ? 1 : 3);
