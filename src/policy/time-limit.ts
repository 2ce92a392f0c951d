import { createContext, Script } from 'node:vm';

const context = createContext({ work: undefined });
const script = new Script('work()');

/**
 * Runs synchronous work whose cost an agent's input could blow up, and gives undefined if it takes
 * too long or runs out of stack. The vm module is no sandbox here: it is Node's one way to interrupt running code.
 */
export function withinTime<T>(milliseconds: number, work: () => T): T | undefined {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: milliseconds });
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (timedOut || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
