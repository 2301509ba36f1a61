import { fork } from 'node:child_process';
import { inject, onTestFailed } from 'vitest';

let child = null;
let last = Promise.resolve();

function send(request) {
  if (!child?.connected)
    child = fork(inject('warmCli'), { env: {}, execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  const running = child;
  return new Promise((resolve) => {
    const finish = (result) => {
      running.removeAllListeners('message').removeAllListeners('exit');
      resolve(result);
    };
    running.on('message', finish).on('exit', (code, signal) => finish({ code, signal, stdout: '', stderr: 'crashed' }));
    running.send(request);
  });
}

/** Runs a command line in this worker's long-lived process, after any that came before it. */
export function runWarm(request) {
  // A failed test may have left its command running.
  onTestFailed(() => {
    child?.kill('SIGKILL');
    child = null;
  });
  last = last.then(() => send(request));
  return last;
}
