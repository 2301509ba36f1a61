import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { sum } from 'd3-array';
import { InputError } from '../base/error.js';
import { checkNesting, LIMITS } from '../base/limits.js';
import { asArray, isObject, type JsonObject } from '../base/values.js';
import { componentsOf, type Observation, observe } from './observation.js';

export const LOOPBACK = '127.0.0.1';
const REPLY_TEXT = 'toolsim listen measured this request. No model saw it.';

/** A stand-in Messages endpoint. It forwards nothing, and passes on only each request's tools and sizes. */
export async function listen(port: number, onRequest: (observation: Observation) => void): Promise<Server> {
  const server = createServer((request, response) => {
    answer(request, response).then(
      (observation) => observation && onRequest(observation),
      () => sendError(response, 400, 'invalid_request_error', 'The body is not a Messages request.'),
    );
  });
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    throw new InputError(
      '--port',
      `cannot listen on ${port} (${(error as NodeJS.ErrnoException).code})`,
      'Choose another port, or 0 for any free one.',
    );
  }
  return server;
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<Observation | undefined> {
  const route = request.method === 'POST' ? /\/v1\/messages(\/count_tokens)?(\?|$)/.exec(request.url ?? '') : null;
  if (request.method === 'HEAD') return void response.end();
  if (!route) return sendError(response, 404, 'not_found_error', 'This endpoint takes POST /v1/messages only.');
  // A web page can post to loopback, and always says where it is from.
  if (request.headers.origin)
    return sendError(response, 403, 'permission_error', 'Requests from web pages are refused.');

  const body = await json(withinLimit(request));
  if (!isObject(body) || asArray(body.messages).length === 0) throw new TypeError();
  checkNesting(body, 'request');
  const observation = observe(body, request.headers['user-agent']);
  const inputTokens = sum(Object.values(componentsOf(observation, 'claude')));
  if (route[1]) return sendJson(response, 200, { input_tokens: inputTokens });
  sendMessage(response, body, inputTokens);
  await once(response, 'close');
  return observation;
}

async function* withinLimit(request: IncomingMessage): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes > LIMITS.fileBytes) throw new RangeError();
    yield chunk;
  }
}

function sendJson(response: ServerResponse, status: number, body: object): undefined {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendError(response: ServerResponse, status: number, type: string, message: string): undefined {
  return sendJson(response, status, { type: 'error', error: { type, message } });
}

/** One short answer with no tool call, so that the client's turn ends. */
function sendMessage(response: ServerResponse, { model, stream }: JsonObject, inputTokens: number): void {
  const usage = { input_tokens: inputTokens, output_tokens: 1 };
  const stop = { stop_reason: 'end_turn', stop_sequence: null };
  const message = { id: `msg_toolsim_${process.hrtime.bigint()}`, type: 'message', role: 'assistant', model, usage };
  if (stream !== true) {
    sendJson(response, 200, { ...message, content: [{ type: 'text', text: REPLY_TEXT }], ...stop });
    return;
  }
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: REPLY_TEXT } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: stop, usage },
    { type: 'message_stop' },
  ];
  response
    .writeHead(200, { 'content-type': 'text/event-stream' })
    .end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
