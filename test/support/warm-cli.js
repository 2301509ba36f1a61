// Runs one command line after another for a test worker. Most take far less time here than in a process of their own.
import { main } from '../../src/cli/main.js';

process.on('message', async ({ args, cwd, env }) => {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    process[name].removeAllListeners('error').write = (text) => {
      output[name] += text;
    };
  }
  process.chdir(cwd);
  Object.assign(process.env, env);
  process.exitCode = 0;
  await main(args);
  process.send({ code: process.exitCode, signal: null, ...output });
});
