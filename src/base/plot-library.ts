// The parts of Observable Plot that the charts use.
export { areaY, cell, dot, gridY, line, plot, rect, ruleX, ruleY, text } from '@observablehq/plot';
