import { main } from './main.js';

/** The build wraps this bundle in a function, which gives it the command line. */
declare const commandLine: readonly string[];

void main(commandLine);
