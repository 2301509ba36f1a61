import { unique } from '../base/collections.js';
import { plural } from '../base/format.js';
import { safeText } from '../report/safe-text.js';
import { byId, make } from './dom.js';
import type { PageData } from './html.js';
import { CONTROLS, MENUS, SLIDERS, type State } from './state.js';

const serverBoxes = (): HTMLInputElement[] => [...byId('servers').querySelectorAll('input')];

export function buildControls({ sources }: PageData, { values }: State): void {
  const sliders = Object.entries(SLIDERS).map(([id, { label }]) =>
    make(
      'label',
      { htmlFor: id },
      make('span', {}, label),
      make('output', { id: `${id}-value` }),
      make('input', { id, type: 'range' }),
    ),
  );
  const menus = Object.entries(MENUS).map(([id, { label, choices }]) => {
    const options = unique([...choices, values[id as keyof typeof MENUS]]).map((value) =>
      make('option', { value }, value || "the client's own"),
    );
    return make('label', {}, make('span', {}, label), make('select', { id }, ...options));
  });
  byId('settings').append(...sliders, ...menus);
  for (const { servers, isOwn } of sources) {
    for (const { name, tools } of servers) {
      const size = make('small', {}, `${isOwn ? 'yours, ' : ''}${plural(tools.length, 'tool')}`);
      byId('servers').append(
        make('label', {}, make('input', { type: 'checkbox', value: name }), make('span', {}, safeText(name)), size),
      );
    }
  }
}

export function showState({ servers, values }: State): void {
  // A slider would round or clamp a value from a flag or the URL, so it is made to fit.
  for (const [id, { min, max, step }] of Object.entries(SLIDERS)) {
    const value = Number(values[id as keyof typeof SLIDERS]);
    const decimals = String(value).split('.')[1]?.length ?? 0;
    Object.assign(byId(id), { min, max: Math.max(max, value), step: value % step === 0 ? step : `1e-${decimals}` });
  }
  for (const name of CONTROLS) byId<HTMLInputElement>(name).value = values[name];
  for (const box of serverBoxes()) box.checked = servers.includes(box.value);
}

/** Servers keep the order in which they were ticked. */
export function readState(earlier: State): State {
  const ticked = serverBoxes()
    .filter(({ checked }) => checked)
    .map(({ value }) => value);
  const values = Object.fromEntries(
    CONTROLS.map((name) => [name, byId<HTMLInputElement>(name).value]),
  ) as State['values'];
  for (const name of Object.keys(SLIDERS) as (keyof typeof SLIDERS)[]) byId(`${name}-value`).textContent = values[name];
  return { servers: unique([...earlier.servers.filter((name) => ticked.includes(name)), ...ticked]), values };
}
