/** Whether there is room beside the table. The style sheets break at the same size. */
export const wide = matchMedia("(width >= 900px) and (height >= 480px)");
