import { hasText } from '../../catalog/catalog.js';
import { billedNamespace } from '../../providers/openai/typescript.js';
import { countTokens, tokensIn } from '../../tokens/size.js';
import { asBilledByOpenAi, BARE, type Rendering, withTexts } from '../rendering.js';

/**
 * OpenAI's Responses API. Each server is a namespace, of which the model sees the name and the description while its
 * tools are deferred. Of a lone function it sees the same two.
 */
export const RESPONSES: Rendering = asBilledByOpenAi(
  'responses',
  withTexts(
    {
      ...BARE,
      listTokens({ server, tool, sentName }, encoding) {
        if (!server.isUngrouped) return 0;
        const described = hasText(tool)
          ? countTokens(tool.description, encoding)
          : tokensIn(tool.parts.description, encoding);
        return countTokens(`- ${sentName}: \n`, encoding) + described;
      },
    },
    {
      server: (name, instructions = '') => [
        billedNamespace(name, instructions),
        '',
        '',
        billedNamespace(name, instructions),
      ],
    },
  ),
);
