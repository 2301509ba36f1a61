import { loadRasterizer, resolveFile } from '../base/runtime.js';

const FONTS = ['DejaVuSans.ttf', 'DejaVuSans-Bold.ttf'];
const PIXELS_PER_POINT = 2;
/** A PNG text chunk that says "Software: toolsim", by which a later run knows the file as its own. It follows the header. */
const SIGNATURE = Buffer.from('0000001074455874536f66747761726500746f6f6c73696def92438c', 'hex');
const HEADER_BYTES = 33;

/** Renders a chart off the main thread, in a font that comes with the package so that every machine draws it alike. */
export async function renderPng(svg: string): Promise<Uint8Array> {
  const { renderAsync } = loadRasterizer();
  const fontFiles = FONTS.map((font) => resolveFile(`dejavu-fonts-ttf/ttf/${font}`));
  const image = await renderAsync(svg, {
    font: { fontFiles, loadSystemFonts: false },
    fitTo: { mode: 'zoom', value: PIXELS_PER_POINT },
    logLevel: 'off',
  });
  const png = image.asPng();
  return Buffer.concat([png.subarray(0, HEADER_BYTES), SIGNATURE, png.subarray(HEADER_BYTES)]);
}
