import { expect, test } from 'vitest';
import { simulate } from '../../src/index.js';
import { call, MODEL, SHOP, TOY, turn } from '../support/toy.js';

test('a gateway sends its two tools, resends a repeated match and wraps each call, on any model', () => {
  const searches = [{ matches: ['shop/sell'] }];
  const script = { turns: [turn([call('shop/sell', 0, { searches }), call('shop/sell', 0, { searches })])] };
  const model = { ...MODEL, supportsToolSearch: false };
  const { requests } = simulate(SHOP, {
    ...TOY,
    model,
    script,
    policy: 'gateway',
    gatewayTokens: 300,
    wrapperTokens: 10,
  });
  // The system text is 2,000 and the prompt 75. A search adds 20 and the tool's 1,000, and a call 50 and its wrapper.
  expect(requests.map(({ contextTokens }) => contextTokens)).toEqual([2375, 3395, 3455, 4475, 4535]);
});
