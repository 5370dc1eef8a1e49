import { setTimeout as sleep } from 'node:timers/promises';

/** Only a failing test waits this long, so the timeout can suit a very busy machine. */
export const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;

/**
 * Calls `check` until it stops throwing, and returns its result. It must not act, because retried actions hide bugs.
 */
export async function eventually(check) {
  const start = Date.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - start > PATIENCE_MS) throw error;
      await sleep(100);
    }
  }
}
