import { loadRasterizer, resolveFile } from '../base/runtime.js';

const FONTS = ['DejaVuSans.ttf', 'DejaVuSans-Bold.ttf'];
const PIXELS_PER_POINT = 2;

/** Renders a chart off the main thread, in a font that comes with the package so that every machine draws it alike. */
export async function renderPng(svg: string): Promise<Uint8Array> {
  const { renderAsync } = loadRasterizer();
  const fontFiles = FONTS.map((font) => resolveFile(`dejavu-fonts-ttf/ttf/${font}`));
  const image = await renderAsync(svg, {
    font: { fontFiles, loadSystemFonts: false },
    fitTo: { mode: 'zoom', value: PIXELS_PER_POINT },
    logLevel: 'off',
  });
  return image.asPng();
}
