/** Whether there is room beside the table. The style sheets break at the same width. */
export const wide = matchMedia("(width >= 900px)");
