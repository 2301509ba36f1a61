// The size and colours of a chart. The library's types reach this file, so it must not import Plot's.

export interface Canvas {
  readonly width: number;
  /** Of each panel. */
  readonly height?: number;
  readonly paper: string;
  readonly ink: string;
  readonly muted: string;
  readonly grid: string;
}

export const LIGHT: Canvas = { width: 900, paper: '#ffffff', ink: '#1a1a1a', muted: '#5c5c5c', grid: '#e4e4e4' };
export const DARK: Canvas = { width: 900, paper: '#17191c', ink: '#ededed', muted: '#a9adb3', grid: '#34383e' };
