import { type Changes, merge } from '../../rules/changes.ts';
import type { Standing } from '../../rules/standing.ts';
import { applyChanges, StaleWrite } from '../../store/apply.ts';
import { type Db, isUnavailable } from '../../store/database/index.ts';
import { raiseEpochs, type Scope, takeFence } from '../../store/fence.ts';
import type { Core } from './core.ts';
import { readAgent } from './facts.ts';
import { redrawHeldCalls } from './held-calls.ts';
import { complete, publish } from './publish.ts';

/** A transaction in which nobody else writes for these agents. No network call belongs in one. */
export interface Turn {
  tx: Db;
  now: number;
  /** As it was when the turn began. */
  standing(agent: string): Promise<Standing>;
  /** Written when the turn ends, so reads within it do not see them. */
  write(changes: Changes): void;
  /** Declares that nothing here bears on how any other call is judged, so the epochs need not go up. */
  quiet(): void;
}

const MOST_TRIES = 3;

/** Once this returns, no write that was decided before it can commit, in any process. */
export async function fenced<T>(core: Core, scope: Scope, work: (turn: Turn) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      const { answer, changes, raised } = await core.store.database.transaction((tx) =>
        takeTurn(core, tx, scope, work),
      );
      if (raised)
        for (const agent of scope === 'all' ? [...core.known.agents.keys()] : scope)
          core.known.agents.delete(agent);
      publish(core, changes);
      return answer;
    } catch (error) {
      if (!(error instanceof StaleWrite) || tries === MOST_TRIES) throw error;
    }
  }
}

/**
 * The same for what an agent itself asks for, which waits its turn in this process. So a busy agent
 * holds one connection at most, and a control is never behind more than one of its transactions.
 */
export function fencedInLine<T>(core: Core, agent: string, work: (turn: Turn) => Promise<T>): Promise<T> {
  const { lines } = core.known;
  const take = () => fenced(core, [agent], work);
  // An outage that failed the turn ahead fails the whole line at once.
  const turn = (lines.get(agent) ?? Promise.resolve()).then(take, (error) =>
    isUnavailable(error) ? Promise.reject(error) : take(),
  );
  lines.set(agent, turn);
  return turn.finally(() => lines.get(agent) === turn && lines.delete(agent));
}

async function takeTurn<T>(core: Core, tx: Db, scope: Scope, work: (turn: Turn) => Promise<T>) {
  const now = await takeFence(tx, scope);
  const written: Changes[] = [];
  const standings = new Map<string, Standing>();
  let quiet = false;

  const answer = await work({
    tx,
    now,
    async standing(agent) {
      const standing = standings.get(agent) ?? (await readAgent(core, tx, agent)).standing;
      standings.set(agent, standing);
      return standing;
    },
    write: (changes) => written.push(changes),
    quiet() {
      quiet = true;
    },
  });

  const decided = merge(written);
  const changes = complete(core, merge([decided, await redrawHeldCalls(tx, decided)]));
  const raised = !quiet || changes.tainted !== undefined;
  if (raised) await raiseEpochs(tx, scope);
  await applyChanges(tx, changes, core.store.processId);
  return { answer, changes, raised };
}
