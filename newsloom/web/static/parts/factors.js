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
  so_pmi: ["Semantic orientation", "How far its phrases keep positive company. It grows with length."],
};

export const factorFigure = (factor, value) =>
  figure(value, ["bias_words", "so_pmi"].includes(factor) ? 1 : 3);
