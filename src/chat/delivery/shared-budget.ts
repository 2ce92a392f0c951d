import { randomUUID } from 'node:crypto';
import { topics } from '../../operations/core/signals.ts';
import type { Chat } from '../feature.ts';
import type { Usage } from './budget.ts';

/** Counts are added up for this long, so that a busy process sends few hints. */
const GATHER_MS = 500;

/**
 * A platform limits the app, whichever replica asks. So each tells the others what it has used, and of any
 * refusal. A hint that is lost costs at most another refusal.
 */
export function shareBudgets({ core: { signals }, platforms }: Chat): void {
  for (const { name, budget } of Object.values(platforms)) {
    const prefix = topics.budget(name);
    const gathered = new Map<string, Extract<Usage, { count: number }>>();
    // Hints that read the same are sent as one, so each gets a mark of its own.
    const tell = (usage: Usage) => signals.send(prefix + JSON.stringify([usage, randomUUID().slice(0, 4)]));
    const flush = () => {
      for (const usage of gathered.values()) tell(usage);
      gathered.clear();
    };

    budget.on('used', (usage) => {
      if (!('count' in usage)) return tell(usage);
      if (gathered.size === 0) setTimeout(flush, GATHER_MS).unref();
      const key = `${usage.request} ${usage.conversation} ${usage.party}`;
      gathered.set(key, { ...usage, count: usage.count + (gathered.get(key)?.count ?? 0) });
    });
    signals.observe((topic) => {
      if (topic.startsWith(prefix)) budget.count(JSON.parse(topic.slice(prefix.length))[0]);
    });
  }
}
