import { LIMITS } from '../base/limits.js';

/** Counts what one server sends, and aborts its signal once that passes the limit. */
export class ByteBudget {
  private readonly controller = new AbortController();
  private bytes = 0;
  readonly signal = this.controller.signal;

  /** Whether these further bytes are within the limit. */
  spend(bytes: number): boolean {
    this.bytes += bytes;
    if (this.bytes > LIMITS.listingBytes) this.controller.abort();
    return !this.signal.aborted;
  }

  /** The same response, with a body that ends in an error at the limit. */
  watch(response: Response): Response {
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, stream) => (this.spend(chunk.length) ? stream.enqueue(chunk) : stream.error(new RangeError())),
    });
    return response.body ? new Response(response.body.pipeThrough(meter), response) : response;
  }
}
