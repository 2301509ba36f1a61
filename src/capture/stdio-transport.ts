import { type ChildProcess, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import spawn from 'cross-spawn';
import { LIMITS } from '../base/limits.js';
import type { ByteBudget } from './byte-budget.js';
import type { Program } from './launch.js';

const STDERR_CHARS_KEPT = 8000;
/** How long a server has to go by itself. `docker run` needs that moment to pass the signal on to its container. */
const GRACE_MILLISECONDS = 500;
const IS_WINDOWS = process.platform === 'win32';

/**
 * The SDK's own transport stops only the process that it started, so a server run through npx or a shell would
 * outlive a timeout. This one gives each server a process group, and stops the group.
 */
export class GroupTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the server wrote to stderr, and how it ended if it did so by itself. */
  stderrTail = '';
  ending: string | undefined;
  private child: ChildProcess | undefined;
  private closing: Promise<void> | undefined;
  private readonly killGroup = (): void => this.signal('SIGKILL');

  constructor(
    private readonly program: Program,
    private readonly budget: ByteBudget,
  ) {}

  // The SDK knows a stdio transport by these two.
  get pid(): number | null {
    return this.child?.pid ?? null;
  }

  get stderr(): null {
    return null;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.program;
    const child = spawn(command, [...args], { env, cwd, detached: !IS_WINDOWS, windowsHide: true });
    const buffer = new ReadBuffer({ maxBufferSize: LIMITS.listingBytes });
    this.child = child;
    process.on('exit', this.killGroup);
    child.stdin?.on('error', () => {});
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      const all = this.stderrTail + text;
      // Whole lines only, since half of a secret would not be recognised.
      this.stderrTail = all.length > STDERR_CHARS_KEPT ? all.slice(-STDERR_CHARS_KEPT).replace(/^.*/, '') : all;
    });
    child.stdout?.on('data', (chunk: Buffer) => this.receive(buffer, chunk));
    child.on('error', (error) => this.onerror?.(error));
    child.on('exit', (code, signal) => {
      if (!this.closing) this.ending = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      this.killGroup();
    });
    child.on('close', () => this.onclose?.());
    await once(child, 'spawn');
  }

  private receive(buffer: ReadBuffer, chunk: Buffer): void {
    if (!this.budget.spend(chunk.length)) return;
    buffer.append(chunk);
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // A banner or a log line on stdout is not a message.
      }
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin?.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.closing ??= this.stop();
    return this.closing;
  }

  private async stop(): Promise<void> {
    const { child } = this;
    if (child?.pid && child.exitCode === null && child.signalCode === null) {
      child.stdin?.end();
      this.signal('SIGTERM');
      await once(child, 'exit', { signal: AbortSignal.timeout(GRACE_MILLISECONDS) }).catch(this.killGroup);
    }
    for (const stream of child?.stdio ?? []) stream?.destroy();
    process.off('exit', this.killGroup);
  }

  private signal(signal: NodeJS.Signals): void {
    const pid = this.child?.pid;
    if (pid === undefined) return;
    try {
      if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
      else process.kill(-pid, signal);
    } catch {
      // The group has already gone.
    }
  }
}
